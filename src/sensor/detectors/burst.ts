import { addTo } from '../../core/collections.js';
import type { NameParts } from '../../core/spelling/name-parts.js';
import { spellingChance } from '../../core/spelling/ordinary.js';
import { isOneTypoApart } from '../../core/spelling/skeleton.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { Outline } from './outline.js';
import { Spelling } from './spelling.js';

const MOST_FAILURES = 96;
const MEMORY: number = 60 * MINUTE;
/**
 * The detector decides whether a client's failed names are random letters or joined words from this many of the latest
 * failures, so that the client's earlier typos don't affect the decision.
 */
const LATEST = 16;
/**
 * A failed name is "kindred" if the earlier failures explain it this much better than ordinary names do: `KINDRED`
 * overall, and `SPELLED_ALIKE` by spelling alone. The unit is the nat, the natural logarithm of a likelihood ratio.
 */
const KINDRED = 3;
const SPELLED_ALIKE = 2;
/** The fewest failures from which a make can be recognised. */
const FEWEST = 3;
/** Older failures are forgotten if the gap before the newest few is this many times as long as those few took. */
const QUIET = 4;
/** A pause longer than this ends a run of failures. */
const RUN_PAUSE: number = 10 * SECOND;

/** A "make" is how a domain generator builds its names: from random letters, or by joining pieces such as words. */
const MAKES = ['letters', 'pieces'] as const;
export type Make = (typeof MAKES)[number];
/** Every possible set of makes. Failures share these arrays, because an array each would be most of their memory. */
const MAKE_SETS: readonly (readonly Make[])[] = [[], ['letters'], ['pieces'], MAKES];

interface FailedLookup extends NameParts {
  time: number;
  /** The makes under which this name resembles the failures before it. */
  makes: readonly Make[];
  /** The name's likeness in spelling under each make. These are whole nats, because V8 stores small integers inline. */
  letters: number;
  pieces: number;
}

/** How much better a burst explains a name than ordinary names do, in nats. */
export interface Likeness {
  /** The likeness of the name's suffix and length. */
  outline: number;
  letters: number;
  pieces: number;
}

/** The time of the last of some failures, and the median pause between them. */
export interface Pace {
  last: number;
  pause: number;
}

function paceOf(failures: readonly FailedLookup[]): Pace {
  const pauses = failures
    .slice(1)
    .map(({ time }, index) => time - (failures[index]?.time ?? time))
    .sort((a, b) => a - b);
  // The pause is at least a second, because many logs record only whole seconds.
  return { last: failures.at(-1)?.time ?? 0, pause: Math.max(SECOND, pauses[pauses.length >> 1] ?? 0) };
}

/** The names for which one client recently got NXDOMAIN, as a statistical model of whatever generated them. */
export class Burst {
  private readonly failures: FailedLookup[] = [];
  /** How often each label has failed, under any suffix. */
  private readonly labels = new Map<string, number>();
  private readonly spelling = new Spelling();
  readonly outline = new Outline();
  /** How many failures were like those before them. */
  kindred: number = 0;
  /** The makes that enough of the latest failures share. It is empty if they have nothing in common. */
  makes: Make[] = [];
  /**
   * How many names have failed in the current run, which is a series with only short pauses, and when the run began.
   */
  run: number = 0;
  runStart: number = 0;

  has({ label, suffix }: NameParts): boolean {
    return (
      this.labels.has(label) && this.failures.some((failure) => failure.label === label && failure.suffix === suffix)
    );
  }

  /** Adds a failed name, and returns whether it resembles the failures before it. */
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
    // The first failure has no earlier one to resemble, so at most `latest - 1` can be required.
    const enough = Math.max(Math.min(FEWEST, latest - 1), latest / 3);
    const isShown = (make: Make): boolean => this.countLatest(({ makes }) => makes.includes(make)) >= enough;
    this.makes = latest < FEWEST ? [] : MAKES.filter(isShown);
    return isKindred;
  }

  /** Whether a failed name was just a typo of this label, which the user then typed correctly. */
  hasTypoOf(label: string): boolean {
    const near = this.failures.filter((failure) => isOneTypoApart(failure.label, label));
    return near.length > 0 && near.every(({ makes }) => makes.length === 0);
  }

  /**
   * Whether most of the latest failures share a word with this label but vary in length. That suggests a person who is
   * looking for a free name, or for sites on one topic.
   */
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

  /**
   * Whether this name is asked for like the failures. A generator's names all have a host such as `www`, or none does.
   */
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
    // People also try one label under many suffixes, so a repeated label keeps the likeness that it had at first.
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

  /** Whether the newest failures follow a long gap. Older stray failures would hide them, and are then dropped. */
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
    // The fields are written out, because an object made by spreading is slow to read.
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
