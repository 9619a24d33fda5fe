import model from './model.json' with { type: 'json' };
import { COST_UNIT, LETTERS, letterAt } from './name-parts.js';

const CHANCES = Float32Array.from(Buffer.from(model.letters, 'base64'), (cost) => Math.exp(-cost * COST_UNIT));
const SUFFIXES = new Map<string, number>(Object.entries(model.suffixes));
/** The least chance for any suffix. It is generous, because many suffixes are newer than the model's training lists. */
const RARE_SUFFIX = 0.001;
/** The share of innocent names that are as good as random letters. It bounds what odd spelling alone can prove. */
const RANDOM_SHARE = Math.log(0.002);
const FOREIGN_SHARE = 0.15;

/** The chance of a label's next letter, in an ordinary name. */
export function letterChance(label: string, index: number): number {
  return (
    CHANCES[(letterAt(label, index - 2) * LETTERS + letterAt(label, index - 1)) * LETTERS + letterAt(label, index)] ?? 0
  );
}

export function lengthChance(length: number): number {
  return model.lengths[length] ?? 0;
}

export function suffixChance(suffix: string): number {
  return Math.max(SUFFIXES.get(suffix) ?? 0, RARE_SUFFIX);
}

export function shapeChance(shape: number): number {
  return model.shapes[shape] ?? 0;
}

/**
 * Returns the logarithm of the chance that an ordinary name has this label. Most ordinary names are made of words, some
 * of them foreign, but a few are random letters. The likelier of the two explanations is used.
 */
export function spellingChance(label: string): number {
  return Math.max(chanceAsWords(label), chanceAsRandom(label) + RANDOM_SHARE);
}

/**
 * Compares a label's chance as random letters with its chance as an ordinary name, and returns the logarithm of the
 * ratio. A label with a result above 0 looks random.
 */
export function oddnessOf(label: string): number {
  return chanceAsRandom(label) - spellingChance(label);
}

function chanceAsWords(label: string): number {
  let wordLike = 1;
  let foreign = 1;
  for (let index = 0; index < label.length; index++) {
    const chance = letterChance(label, index);
    wordLike *= chance;
    foreign *= 0.8 * chance + 0.2 / 30;
  }
  return Math.log(Math.max(wordLike, foreign * FOREIGN_SHARE));
}

function chanceAsRandom(label: string): number {
  return -label.length * Math.log(/\d/.test(label) ? 36 : 26);
}

/** The negative natural logarithm of the chance that an ordinary name starts with a text. A higher figure means that fewer innocent names have the text. */
export function surpriseOf(text: string): number {
  let surprise = 0;
  for (let index = 0; index < text.length; index++) surprise -= Math.log(letterChance(text, index) || 1e-4);
  return surprise;
}
