import fc from 'fast-check';
import { Failure } from '../../src/core/failure.js';

const LONG = process.env.REEFBELL_FUZZ === 'long';

/** Brief and with a fixed seed, unless `npm run fuzz` asks for more. A failure prints its seed and its path. */
export function fuzz(runs, property, options = {}) {
  const seed = Number(process.env.REEFBELL_SEED ?? (LONG ? Date.now() : 8));
  const path = process.env.REEFBELL_SEED_PATH;
  const cases = path ? { path, numRuns: 1 } : { numRuns: LONG ? runs * 20 : runs };
  return fc.assert(property, { ...options, ...cases, seed, includeErrorInReport: true });
}

export const PATIENT = { timeout: LONG ? 3_600_000 : 480_000 };

const PIECES = [
  '"',
  "'",
  '\\',
  '\0',
  '\n',
  '\r',
  '\t',
  ',',
  ';',
  '#',
  '%',
  '%00',
  '%ff',
  '{',
  '}',
  '[',
  ']',
  ':',
  '/',
  '..',
  '*',
  '|',
  '^',
  '@',
  'null',
  '-1',
  '1e999',
  '1.5',
  '9'.repeat(30),
  '\ud800',
  '\ufeff',
  'é',
  'xn--',
  '__proto__',
  'constructor',
  'a'.repeat(300),
];

export const piece = fc.constantFrom(...PIECES);

/** A good text with a few stretches cut out, and awkward pieces put in. */
export function mangled(text) {
  const edit = fc.tuple(
    fc.noBias(fc.nat(text.length)),
    fc.constantFrom(0, 0, 1, 3, 20),
    fc.oneof(piece, fc.constant('')),
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 5 })
    .map((edits) => edits.reduce((result, [at, cut, put]) => result.slice(0, at) + put + result.slice(at + cut), text));
}

/** Real bytes with some changed, cut off or added. Changes favour the bytes that mean something in DNS. */
export function damaged(message) {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 10, 12, 32, 41, 46, 63, 64, 192, 255));
  return fc
    .tuple(
      message,
      fc.array(fc.tuple(fc.nat(), byte), { maxLength: 4 }),
      fc.option(fc.nat(), { freq: 2 }),
      fc.uint8Array({ maxLength: 3 }),
    )
    .map(([bytes, changes, cut, more]) => {
      const copy = Buffer.from(bytes);
      for (const [at, value] of changes) copy[at % copy.length] = value;
      return cut === null ? copy : Buffer.concat([copy.subarray(0, cut % (copy.length + 1)), more]);
    });
}

/** Settles as `work` does, but with undefined where that ends in a refusal that was written for the user. */
export async function unlessRefused(work) {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
