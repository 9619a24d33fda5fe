import fc from 'fast-check';

const LONG = process.env.REEFBELL_FUZZ === 'long';

/** Brief and with a fixed seed, unless `npm run fuzz` asks for more. A failure prints its seed. */
export function fuzz(runs, property, options = {}) {
  const seed = Number(process.env.REEFBELL_SEED ?? (LONG ? Date.now() : 8));
  return fc.assert(property, { ...options, seed, numRuns: LONG ? runs * 20 : runs });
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
