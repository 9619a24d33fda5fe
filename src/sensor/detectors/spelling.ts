import { LETTERS, letterAt } from '../../core/spelling/name-parts.js';
import { letterChance } from '../../core/spelling/ordinary.js';

/** Letters fall into kinds: none (before the start), vowels, consonants, and the rest. */
const KINDS = 4;
const KIND_OF = Uint8Array.from(' abcdefghijklmnopqrstuvwxyz0123456789-', (letter) => {
  if (letter === ' ') return 0;
  if ('aeiouy'.includes(letter)) return 1;
  return letter >= 'a' ? 2 : 3;
});
const KIND_SIZES: readonly number[] = [0, 6, 20, 10];

function pairAt(label: string, index: number): number {
  return letterAt(label, index - 1) * LETTERS + letterAt(label, index);
}

/**
 * A rhythm is the kinds of the last two letters, encoded as an offset into the table that counts which kind follows
 * them. The count at the offset itself is the total.
 */
function nextRhythm(rhythm: number, kind: number): number {
  return ((rhythm + kind) * KINDS) % KINDS ** 3;
}

/** Estimates the chance that a piece follows its start. While the start is rare, the result leans towards `chance`. */
function follow(pieces: number, starts: number, weight: number, chance: number): number {
  return (pieces + weight * chance) / (starts + weight);
}

/** The offset of each table of counts. The tables share one array, because each typed array has a memory overhead. */
const PAIRS: number = LETTERS;
const RHYTHMS: number = PAIRS + LETTERS ** 2;
const KIND_TOTALS: number = RHYTHMS + KINDS ** 3;

/** A model of how the labels in a queue are spelled. The `chance` methods return log probabilities. */
export class Spelling {
  /**
   * The labels, joined by spaces. Longer pieces are counted by searching here, since tables would take too much memory.
   */
  private text: string = '';
  private total: number = 0;
  private readonly counts = new Uint16Array(KIND_TOTALS + KINDS);

  push(label: string): void {
    this.text += ` ${label}`;
    this.count(label, 1);
  }

  shift(oldest: string): void {
    this.text = this.text.slice(oldest.length + 1);
    this.count(oldest, -1);
  }

  /**
   * For generators that draw letters. Takes the best of three models: independent letters, letters that depend on the
   * previous one, and a rhythm of vowels and consonants.
   */
  chanceByLetters(label: string): number {
    const alphabet = /\d/.test(label) ? 36 : 26;
    // A label has at most 63 letters, so these products can't underflow a double.
    let single = 1;
    let paired = 1;
    let rhythmic = 1;
    let rhythm = 0;
    let before = 0;
    for (let index = 0; index < label.length; index++) {
      const letter = letterAt(label, index);
      const one = this.at(letter);
      const alone = follow(one, this.total, 200, 1 / alphabet);
      single *= alone;
      paired *= index > 0 ? follow(this.at(PAIRS + pairAt(label, index)), before, 40, alone) : alone;
      const kind = KIND_OF[letter] ?? 0;
      const size = KIND_SIZES[kind] ?? 1;
      rhythmic *=
        follow(this.at(RHYTHMS + rhythm + kind), this.at(RHYTHMS + rhythm), 6, size / alphabet) *
        follow(one, this.at(KIND_TOTALS + kind), 3 * size, 1 / size);
      before = one;
      rhythm = nextRhythm(rhythm, kind);
    }
    return Math.log(Math.max(single, paired, rhythmic / 2));
  }

  /** For generators that join words from a dictionary, so that pieces of earlier labels recur. */
  chanceByPieces(label: string): number {
    const { text } = this;
    let chance = 1;
    /** How often the one, two and three letters before this one occur. */
    let oneBefore = 0;
    let twoBefore = 0;
    let threeBefore = 0;
    for (let index = 0; index < label.length; index++) {
      const two = index > 0 ? this.at(PAIRS + pairAt(label, index)) : 0;
      // A piece can occur only if both its shorter pieces do.
      let three = 0;
      let four = 0;
      if (two && twoBefore) {
        const piece = label.slice(index - 2, index + 1);
        const before = label.charCodeAt(index - 3);
        for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + 1)) {
          three++;
          if (text.charCodeAt(at - 1) === before) four++;
        }
      }
      // A crawler goes through a sorted list, so a label's first two letters get no credit for matching earlier labels.
      const usual = letterChance(label, index);
      const afterTwo = follow(three, twoBefore, 6, follow(two, oneBefore, 100, usual));
      chance *= index < 2 ? usual : follow(four, threeBefore, 1.5, afterTwo);
      oneBefore = this.at(letterAt(label, index));
      twoBefore = two;
      threeBefore = three;
    }
    return Math.log(chance);
  }

  private at(place: number): number {
    return this.counts[place] ?? 0;
  }

  private add(place: number, amount: number): void {
    this.counts[place] = this.at(place) + amount;
  }

  private count(label: string, amount: 1 | -1): void {
    this.total += amount * label.length;
    let before = 0;
    let rhythm = 0;
    for (let index = 0; index < label.length; index++) {
      const letter = letterAt(label, index);
      const kind = KIND_OF[letter] ?? 0;
      this.add(letter, amount);
      this.add(PAIRS + before * LETTERS + letter, amount);
      this.add(RHYTHMS + rhythm, amount);
      this.add(RHYTHMS + rhythm + kind, amount);
      this.add(KIND_TOTALS + kind, amount);
      before = letter;
      rhythm = nextRhythm(rhythm, kind);
    }
  }
}
