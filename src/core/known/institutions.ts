import { registrySuffixOf } from '../domain.js';

/** The labels under which registries give names only to schools, universities and public bodies. */
const LABELS = new Set(
  'edu ac sch school k12 gov gob gouv govt go gub gv mil int nhs police mod lg ed gc parliament judiciary'.split(' '),
);
/**
 * Suffixes that only look reserved. The first two are a province's and a region's codes, and the registries of the
 * others sell names to the public without checking that the buyer is a school or a public body.
 */
const OPEN = new Set('go.it lg.ua ac.cn ac.nz school.nz edu.pl mil.pl edu.kg'.split(' '));
/** A quick first test, since finding the suffix is slow and few names match. */
const MAY_BE_RESERVED = new RegExp(`\\.(?:${[...LABELS].join('|')})(?:\\.|$)`);

/** Returns the name's suffix if it is reserved for institutions, such as `edu`, `ac.uk` or `gob.mx`. */
export function institutionSuffixOf(name: string): string | undefined {
  if (!MAY_BE_RESERVED.test(name)) return undefined;
  const suffix = registrySuffixOf(name) ?? '';
  const labels = suffix.split('.');
  const isReserved = labels.some((label, at) => LABELS.has(label) && (at < labels.length - 1 || label.length === 3));
  return isReserved && !OPEN.has(suffix) ? suffix : undefined;
}
