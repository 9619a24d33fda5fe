import { addTo } from '../../core/collections.js';
import type { NameParts } from '../../core/spelling/name-parts.js';
import { spellingChance } from '../../core/spelling/ordinary.js';
import { isOneTypoApart } from '../../core/spelling/skeleton.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { Outline } from './outline.js';
import { Spelling } from './spelling.js';

const MOST_FAILURES = 96;
const MEMORY: number = 60 * MINUTE;
/** The make of a burst is judged by its latest failures, so that an hour of typos before it doesn't hide it. */
const LATEST = 16;
/** In nats: how much likelier among the earlier failures a failure must be, in all and by its spelling alone. */
const KINDRED = 3;
const SPELLED_ALIKE = 2;
/** The fewest failures that can show a make. */
const FEWEST = 3;
/** Failures are a fresh start after a quiet this many times as long as they took. */
const QUIET = 4;
/** No longer a pause than this leaves a run unbroken. */
const RUN_PAUSE: number = 10 * SECOND;

/** Generators draw letters at random, or join pieces such as words. */
const MAKES = ['letters', 'pieces'] as const;
export type Make = (typeof MAKES)[number];
/** Shared by all failures, since an array of its own would be the larger part of one. */
const MAKE_SETS: readonly (readonly Make[])[] = [[], ['letters'], ['pieces'], MAKES];

interface FailedLookup extends NameParts {
  time: number;
  /** The ways in which it is like the failures before it. */
  makes: readonly Make[];
  /** Its likeness in spelling, in whole nats, which take no memory of their own. */
  letters: number;
  pieces: number;
}

/** How much better a burst explains a name than ordinary names do, in nats. */
export interface Likeness {
  /** By its suffix and length. */
  outline: number;
  letters: number;
  pieces: number;
}

/** When some failures ended, and their usual pause. */
export interface Pace {
  last: number;
  pause: number;
}

function paceOf(failures: readonly FailedLookup[]): Pace {
  const pauses = failures
    .slice(1)
    .map(({ time }, index) => time - (failures[index]?.time ?? time))
    .sort((a, b) => a - b);
  // Logs count whole seconds.
  return { last: failures.at(-1)?.time ?? 0, pause: Math.max(SECOND, pauses[pauses.length >> 1] ?? 0) };
}

/** One client's recent failed names, as a model of whatever made them. */
export class Burst {
  private readonly failures: FailedLookup[] = [];
  /** How often each label has failed, under any suffix. */
  private readonly labels = new Map<string, number>();
  private readonly spelling = new Spelling();
  readonly outline = new Outline();
  /** How many failures were like those before them. */
  kindred: number = 0;
  /** What most of the latest failures have in common, if anything. */
  makes: Make[] = [];
  /** How many names have just failed, one close behind another, and since when. */
  run: number = 0;
  runStart: number = 0;

  has({ label, suffix }: NameParts): boolean {
    return (
      this.labels.has(label) && this.failures.some((failure) => failure.label === label && failure.suffix === suffix)
    );
  }

  /** Tells whether it is like the failures before it. */
  add(parts: NameParts, time: number): boolean {
    if (time - (this.failures.at(-1)?.time ?? 0) > RUN_PAUSE) this.run = 0;
    if (this.run++ === 0) this.runStart = time;
    if (this.isFreshStart(time)) {
      const first = this.failures.slice(1 - FEWEST);
      while (this.failures.length > 0) this.dropOldest();
      for (const failure of first) this.push(failure, failure.time);
    }
    const isKindred = this.push(parts, time);
    if (this.failures.length > MOST_FAILURES) this.dropOldest();

    const latest = Math.min(LATEST, this.failures.length);
    // The first failure has none before it to be like.
    const enough = Math.max(Math.min(FEWEST, latest - 1), latest / 3);
    const isShown = (make: Make): boolean => this.countLatest(({ makes }) => makes.includes(make)) >= enough;
    this.makes = latest < FEWEST ? [] : MAKES.filter(isShown);
    return isKindred;
  }

  /** Someone mistyped this name and then got it right. */
  hasTypoOf(label: string): boolean {
    const near = this.failures.filter((failure) => isOneTypoApart(failure.label, label));
    return near.length > 0 && near.every(({ makes }) => makes.length === 0);
  }

  /** Whether most of the latest failures have a word of this label, at many lengths: a search for a name, or a topic. */
  hasThemeOf(label: string): boolean {
    const labels = this.latest.map((failure) => failure.label);
    const isUsual = (test: (other: string) => boolean): boolean => labels.filter(test).length > 0.7 * labels.length;
    // A generator that fills in a template keeps to one length.
    if (isUsual((other) => other.length === label.length)) return false;
    if (isUsual((other) => other.startsWith(label.slice(0, 3)))) return true;
    for (let index = 0; index + 4 <= label.length; index++)
      if (isUsual((other) => other.includes(label.slice(index, index + 4)))) return true;
    return false;
  }

  /** A generator asks for all its names in one way: bare, or with a host in front. */
  isAskedLike({ isBare }: NameParts): boolean {
    return this.countLatest((failure) => failure.isBare === isBare) > Math.min(LATEST, this.failures.length) / 3;
  }

  get latest(): readonly NameParts[] {
    return this.failures.slice(-LATEST);
  }

  get kindredPace(): Pace {
    return paceOf(this.failures.slice(-LATEST).filter(({ makes }) => makes.length > 0));
  }

  get runPace(): Pace {
    return paceOf(this.failures.slice(-Math.min(this.run, LATEST)));
  }

  forgetBefore(now: number): void {
    while ((this.failures[0]?.time ?? now) < now - MEMORY) this.dropOldest();
    if (this.kindred < FEWEST - 1) this.makes = [];
  }

  likeness({ label, suffix }: NameParts): Likeness {
    const outline = this.outline.suffixLikeness(suffix) + this.outline.lengthLikeness(label.length);
    // People try one name under many suffixes too, so a label is no likelier for having been seen.
    const same = this.labels.has(label) && this.failures.find((failure) => failure.label === label);
    if (same) return { outline, letters: same.letters, pieces: same.pieces };
    const ordinary = spellingChance(label);
    return {
      outline,
      letters: this.spelling.chanceByLetters(label) - ordinary,
      pieces: this.spelling.chanceByPieces(label) - ordinary,
    };
  }

  private countLatest(test: (failure: FailedLookup) => boolean): number {
    const { failures } = this;
    let count = 0;
    for (let index = Math.max(0, failures.length - LATEST); index < failures.length; index++)
      if (test(failures[index] as FailedLookup)) count++;
    return count;
  }

  /** A few quick failures would be lost among the stray ones before them. */
  private isFreshStart(time: number): boolean {
    const before = this.failures.at(-FEWEST);
    const first = this.failures.at(1 - FEWEST);
    if (!before || !first || this.makes.length > 0) return false;
    return first.time - before.time > QUIET * Math.max(SECOND, time - first.time);
  }

  private push(parts: NameParts, time: number): boolean {
    const likeness = this.likeness(parts);
    const fits = (make: Make): boolean =>
      likeness[make] >= SPELLED_ALIKE && likeness.outline + likeness[make] >= KINDRED;
    const makes = MAKE_SETS[Number(fits('letters')) + 2 * Number(fits('pieces'))] ?? [];
    const { name, label, suffix, isBare } = parts;
    // Spelled out, since a spread would make an object that is slow to read.
    const letters = Math.round(likeness.letters) | 0;
    const pieces = Math.round(likeness.pieces) | 0;
    this.failures.push({ name, label, suffix, isBare, time, makes, letters, pieces });
    addTo(this.labels, label);
    this.spelling.push(label);
    this.outline.count(parts, 1);
    if (makes.length > 0) this.kindred++;
    return makes.length > 0;
  }

  private dropOldest(): void {
    const oldest = this.failures.shift();
    if (!oldest) return;
    if (this.labels.get(oldest.label) === 1) this.labels.delete(oldest.label);
    else addTo(this.labels, oldest.label, -1);
    this.spelling.shift(oldest.label);
    this.outline.count(oldest, -1);
    if (oldest.makes.length > 0) this.kindred--;
  }
}
