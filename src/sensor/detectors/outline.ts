import { addTo } from '../../core/collections.js';
import { LONGEST_LABEL, type NameParts, SHAPES, shapeOf } from '../../core/spelling/name-parts.js';
import { lengthChance, shapeChance, suffixChance } from '../../core/spelling/ordinary.js';

/** A generator that keeps using new suffixes is taken to draw from about this many. */
const SUFFIX_POOL = 100;
/** Any set of dead names has about this many suffixes, so only further ones suggest a generator. */
const USUAL_SUFFIXES = 2;
/** The share of a burst's names that are assumed to be ordinary names and not the generator's. */
const STRAYS = 0.05;
const NEAR = 4;

/**
 * Counts the suffixes, lengths and shapes of a set of names. Each `likeness` method returns the logarithm of how much
 * likelier a feature is in this set than among ordinary names.
 */
export class Outline {
  private size: number = 0;
  private readonly suffixes = new Map<string, number>();
  private suffixesSeenOnce: number = 0;
  private readonly lengths = new Uint8Array(LONGEST_LABEL + 1);
  private distinctLengths: number = 0;
  private lengthSum: number = 0;
  private lengthSquares: number = 0;
  private readonly shapes = new Uint8Array(SHAPES);

  count({ label, suffix }: NameParts, amount: 1 | -1): void {
    this.size += amount;
    const before = this.suffixes.get(suffix) ?? 0;
    this.suffixesSeenOnce += Number(before + amount === 1) - Number(before === 1);
    if (before + amount === 0) this.suffixes.delete(suffix);
    else addTo(this.suffixes, suffix, amount);

    const { length } = label;
    const asLong = this.lengths[length] ?? 0;
    this.lengths[length] = asLong + amount;
    this.distinctLengths += Number(asLong === 0) - Number(asLong + amount === 0);
    this.lengthSum += amount * length;
    this.lengthSquares += amount * length ** 2;

    const shape = shapeOf(label);
    this.shapes[shape] = (this.shapes[shape] ?? 0) + amount;
  }

  get meanLength(): number {
    return this.lengthSum / this.size;
  }

  suffixLikeness(suffix: string): number {
    const { size, suffixes } = this;
    if (size === 0) return 0;
    const ordinary = suffixChance(suffix);
    // The Good-Turing estimate: the chance that the next suffix is new is about the share that were seen only once.
    const novelty = Math.max(STRAYS, (this.suffixesSeenOnce + 0.5) / (size + 2));
    const roaming = Math.max(0, suffixes.size - USUAL_SUFFIXES) / (suffixes.size + 1);
    const asNew = roaming / SUFFIX_POOL + (1 - roaming) * ordinary;
    return Math.log((((1 - novelty) * (suffixes.get(suffix) ?? 0)) / size + novelty * asNew) / ordinary);
  }

  /** A generator keeps to a few lengths, or draws them from a range. */
  lengthLikeness(length: number): number {
    const { size } = this;
    if (size === 0) return 0;
    // Without this cut-off, a length far from the burst's could score well just by being rarer among ordinary names.
    if (!this.hasLengthNear(length)) return Math.log(STRAYS);
    const mean = this.meanLength;
    const variance = (this.lengthSquares - size * mean ** 2 + 6) / Math.max(1, size - 1);
    const inRange = Math.exp(-((length - mean) ** 2) / (2 * variance)) / Math.sqrt(2 * Math.PI * variance);
    const repeating = ((size - this.distinctLengths) / size) ** 2;
    const chance = (repeating * (this.lengths[length] ?? 0)) / size + (1 - repeating) * inRange;
    return Math.log(((1 - STRAYS) * chance) / lengthChance(length) + STRAYS);
  }

  shapeLikeness(label: string): number {
    const shape = shapeOf(label);
    return Math.log(((this.shapes[shape] ?? 0) / shapeChance(shape) + 1) / (this.size + 1));
  }

  private hasLengthNear(length: number): boolean {
    for (let other = Math.max(0, length - NEAR); other <= length + NEAR; other++) if (this.lengths[other]) return true;
    return false;
  }
}
