import { lineageOf } from '../core/domain.js';
import { farParentsOf } from '../core/holes.js';
import { type Lines, splicesFor } from './patch.js';
import { spliced } from './splices.js';

const WILDCARD: RegExp = /^\*\.(\S+)/;
/** Only a name of four or more labels can have an unlisted name between itself and a listed parent. */
const DEEP_WILDCARDS: RegExp = /^\*\.((?:[^.\s]+\.){3,}[^.\s]+) /gm;

/**
 * Whether changing these lines of an RPZ file could change which filler entries the zone needs (see core/holes.ts). The
 * file doesn't say which of its entries are fillers, so in that case the whole list must come from the server.
 */
export async function touchesNesting(path: string, lines: Lines): Promise<boolean> {
  const changed = new Set([...lines.keys()].flatMap((line) => WILDCARD.exec(line)?.[1] ?? []));
  if (changed.size === 0) return false;
  const parents = [...changed].flatMap(farParentsOf);
  if (parents.some((parent) => changed.has(parent))) return true;
  const parentLines = new Map(parents.map((parent) => [`*.${parent} CNAME .\n`, false]));
  if ((await splicesFor(path, parentLines)).length > 0) return true;

  let rest = '';
  for await (const piece of spliced(path, [])) {
    const text = rest + piece.toString('latin1');
    rest = text.slice(text.lastIndexOf('\n') + 1);
    for (const [, name = ''] of text.matchAll(DEEP_WILDCARDS))
      if (lineageOf(name).some((parent) => parent !== name && changed.has(parent))) return true;
  }
  return false;
}
