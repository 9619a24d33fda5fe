import { domainToUnicode } from 'node:url';
import unhomoglyph from 'unhomoglyph';

/** The confusions that matter in plain ASCII, as Unicode's table has them, and the digits that phishers swap in. */
const ASCII: Record<string, string> = { m: 'rn', w: 'vv', i: 'l', 1: 'l', 0: 'o', 3: 'e', 5: 's' };

/** What a label looks like. Labels that a reader could take for one another have the same skeleton. */
export function skeletonOf(label: string): string {
  return inLatinLetters(label).replace(/[mwi1035]/g, (letter) => ASCII[letter] ?? letter);
}

/** A punycode label as it looks, with each accent dropped and each foreign look-alike replaced by the Latin letter that it resembles. */
export function inLatinLetters(label: string): string {
  const plain = label.startsWith('xn--')
    ? unhomoglyph(domainToUnicode(label).normalize('NFD')).normalize('NFD').replace(/\p{M}/gu, '')
    : label;
  return plain.toLowerCase();
}

/** Whether one letter added, dropped, changed or swapped with its neighbour turns one label into the other. */
export function isOneTypoApart(a: string, b: string): boolean {
  if (a === b || Math.abs(a.length - b.length) > 1) return false;
  let same = 0;
  while (a[same] === b[same]) same++;
  const swapped = a[same] === b[same + 1] && a[same + 1] === b[same] && a.slice(same + 2) === b.slice(same + 2);
  return swapped || a.slice(same + (a.length >= b.length ? 1 : 0)) === b.slice(same + (b.length >= a.length ? 1 : 0));
}
