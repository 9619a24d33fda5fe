import { addTo } from '../../core/collections.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { LETTERS, LONGEST_LABEL, letterAt, type NameParts } from './name-parts.js';
import { lengthChance, letterChance, spellingChance, suffixChance } from './ordinary.js';
import { isOneTypoApart } from './skeleton.js';

const MOST_FAILURES = 96;
const MEMORY: number = 60 * MINUTE;
/** The make of a burst is judged by its latest failures, so that an hour of typos before it doesn't hide it. */
const LATEST = 16;
/** In nats: how much likelier among the earlier failures a failure must be, in all and by its spelling alone. */
const KINDRED = 3;
const SPELLED_ALIKE = 2;
/** A generator that has used many suffixes once is taken to draw from about this many. */
const SUFFIX_POOL = 150;

/** Generators draw letters at random, or join pieces such as words. */
const MAKES = ['letters', 'pieces'] as const;
export type Make = (typeof MAKES)[number];
/** Shared by all failures, since an array of its own would be the larger part of one. */
const MAKE_SETS: readonly (readonly Make[])[] = [[], ['letters'], ['pieces'], MAKES];

interface Failure extends NameParts {
  time: number;
  /** The ways in which it is like the failures before it. */
  makes: readonly Make[];
}

/** How much better a burst explains a name than ordinary names do, in nats, by each thing that a generator fixes. */
export interface Likeness {
  suffix: number;
  length: number;
  /** By which letters follow which: for generators that draw letters. */
  letters: number;
  /** By longer pieces in common: for generators that join words. */
  pieces: number;
}

export function totalOf(likeness: Likeness, make: Make): number {
  return likeness.suffix + likeness.length + likeness[make];
}

function pairAt(label: string, index: number): number {
  return letterAt(label, index - 1) * LETTERS + letterAt(label, index);
}

/** The chance that a piece follows its start, leaning on a simpler `chance` while the start is rare. */
function follow(pieces: number, starts: number, weight: number, chance: number): number {
  return (pieces + weight * chance) / (starts + weight);
}

/** One client's recent failed names, as a model of whatever made them. */
export class Burst {
  private failures: Failure[] = [];
  /** The labels with spaces between, to count pieces in. Tables of the longer ones would take too much memory. */
  private text: string = '';
  private readonly letters = new Uint16Array(LETTERS);
  private readonly pairs = new Uint16Array(LETTERS * LETTERS);
  private readonly lengths = new Uint8Array(LONGEST_LABEL + 1);
  private readonly names = new Set<string>();
  private readonly suffixes = new Map<string, number>();
  /** How many failures were like those before them. */
  kindred: number = 0;
  /** What most of the latest failures have in common, if anything. */
  makes: Make[] = [];

  get size(): number {
    return this.failures.length;
  }

  has(name: string): boolean {
    return this.names.has(name);
  }

  /** Tells whether it is like the failures before it. */
  add(parts: NameParts, time: number): boolean {
    const likeness = this.likeness(parts);
    const fits = (make: Make): boolean => likeness[make] >= SPELLED_ALIKE && totalOf(likeness, make) >= KINDRED;
    const makes = MAKE_SETS[Number(fits('letters')) + 2 * Number(fits('pieces'))] ?? [];
    const { name, label, suffix } = parts;
    // Spelled out, since a spread would make an object that is slow to read.
    const failure: Failure = { name, label, suffix, time, makes };
    this.failures.push(failure);
    this.text += ` ${label}`;
    this.names.add(name);
    this.count(failure, 1);
    if (this.size > MOST_FAILURES) this.dropOldest();

    const latest = this.failures.slice(-LATEST);
    const enough = Math.max(3, latest.length / 3);
    this.makes = MAKES.filter((make) => latest.filter((one) => one.makes.includes(make)).length >= enough);
    return failure.makes.length > 0;
  }

  /** Someone mistyped this name and then got it right. */
  hasTypoOf(label: string): boolean {
    const near = this.failures.filter((failure) => isOneTypoApart(failure.label, label));
    return near.length > 0 && near.every(({ makes }) => makes.length === 0);
  }

  get lastFailureAt(): number {
    return this.failures.findLast(({ makes }) => makes.length > 0)?.time ?? 0;
  }

  /** Its usual pause between failures. Logs count whole seconds. */
  get pause(): number {
    const times = this.failures
      .slice(-LATEST)
      .filter(({ makes }) => makes.length > 0)
      .map(({ time }) => time);
    const pauses = times
      .slice(1)
      .map((time, index) => time - (times[index] ?? time))
      .sort((a, b) => a - b);
    return Math.max(SECOND, pauses[pauses.length >> 1] ?? 0);
  }

  forgetBefore(now: number): void {
    while ((this.failures[0]?.time ?? now) < now - MEMORY) this.dropOldest();
    if (this.kindred < 3) this.makes = [];
  }

  likeness({ label, suffix }: NameParts): Likeness {
    const { suffixes } = this;
    const sameSuffix = (suffixes.get(suffix) ?? 0) + Math.max(0, suffixes.size - 8) / SUFFIX_POOL;
    const ordinary = spellingChance(label);
    const { letters, pieces } = this.spellingOf(label);
    return {
      suffix: this.gain(sameSuffix, suffixChance(suffix)),
      length: this.lengthLikeness(label.length),
      letters: letters - ordinary,
      pieces: pieces - ordinary,
    };
  }

  /** The part of a likeness that costs nothing to find. */
  lengthLikeness(length: number): number {
    let near = 0;
    for (let other = Math.max(0, length - 2); other <= length + 2; other++) near += this.lengths[other] ?? 0;
    return this.gain(0.7 * (this.lengths[length] ?? 0) + (0.3 * near) / 5, lengthChance(length));
  }

  /** Each chance is the burst's own count, with the ordinary chance standing in for what it hasn't shown yet. */
  private gain(count: number, ordinary: number): number {
    const unseen = 0.5 + 0.05 * this.size;
    return Math.log((count / ordinary + unseen) / (this.size + unseen));
  }

  /** The log of the label's chance under two models of the burst. */
  private spellingOf(label: string): { letters: number; pieces: number } {
    const total = this.text.length - this.size;
    const isMixed = /\d/.test(label);
    let single = 0;
    let letters = 0;
    let pieces = 0;
    /** How often the one, two and three letters before this one occur in the burst. */
    let oneBefore = 0;
    let twoBefore = 0;
    let threeBefore = 0;
    for (let index = 0; index < label.length; index++) {
      const one = this.letters[letterAt(label, index)] ?? 0;
      const two = index > 0 ? (this.pairs[pairAt(label, index)] ?? 0) : 0;
      // A piece can occur only if both its shorter pieces do.
      const three = two && twoBefore ? this.occurrences(label.slice(index - 2, index + 1)) : 0;
      const four = three && threeBefore ? this.occurrences(label.slice(index - 3, index + 1)) : 0;

      const alone = (one + 200 / (isMixed ? 36 : 26)) / (total + 200);
      single += Math.log(alone);
      letters += Math.log(follow(two, oneBefore, 40, alone));
      // A crawler goes through its list in order, so a shared start proves nothing.
      const usual = letterChance(label, index);
      const afterTwo = follow(three, twoBefore, 6, follow(two, oneBefore, 100, usual));
      pieces += Math.log(index < 2 ? usual : follow(four, threeBefore, 1.5, afterTwo));
      oneBefore = one;
      twoBefore = two;
      threeBefore = three;
    }
    return { letters: Math.max(single, letters), pieces };
  }

  private occurrences(piece: string): number {
    let count = 0;
    for (let at = this.text.indexOf(piece); at >= 0; at = this.text.indexOf(piece, at + 1)) count++;
    return count;
  }

  private dropOldest(): void {
    const oldest = this.failures.shift();
    if (!oldest) return;
    this.text = this.text.slice(oldest.label.length + 1);
    this.names.delete(oldest.name);
    this.count(oldest, -1);
  }

  private count({ label, suffix, makes }: Failure, amount: 1 | -1): void {
    for (let index = 0; index < label.length; index++) {
      const letter = letterAt(label, index);
      this.letters[letter] = (this.letters[letter] ?? 0) + amount;
      const pair = pairAt(label, index);
      this.pairs[pair] = (this.pairs[pair] ?? 0) + amount;
    }
    this.lengths[label.length] = (this.lengths[label.length] ?? 0) + amount;
    addTo(this.suffixes, suffix, amount);
    if (this.suffixes.get(suffix) === 0) this.suffixes.delete(suffix);
    if (makes.length > 0) this.kindred += amount;
  }
}
