import type { Context } from '../../core/context.js';
import { isThreatType } from '../../core/threat.js';
import { contextFrom } from '../context.js';
import type { Layout } from './headings.js';

/** A place's values: a cell's text, or the items of a JSON array. */
export type ValuesAt<Place> = (place: Place) => string[];

/** With #tags a space separates too. A MISP tag may have anything between its quotes. */
const ITEM = /(?:="[^"]{0,200}"|(?!\s#)[^,;|\n]){1,1000}/g;

/** Our export puts a bar between items, and an apostrophe before what would be a formula. */
function ownItemsIn(text: string): string[] {
  return text.replace(/^'(?=[=+\-@＝＋－＠])/, '').split('|');
}

function itemsIn(text: string): string[] {
  const parts = text.match(ITEM) ?? [];
  return parts.map((part) => part.trim().replace(/^\[?['"]|^\[|(?<!="[^"]{0,200})['"]\]?$|\]$/g, ''));
}

/** The family, tags and references of a row or record about `threats`. */
export function rowContext<Place>(
  layout: Layout<Place>,
  valuesAt: ValuesAt<Place>,
  threats: readonly string[],
): Context | undefined {
  const { family, tags, classification, reference } = layout;
  if (family.length + tags.length + classification.length + reference.length === 0) return undefined;
  const items = (place: Place): string[] => valuesAt(place).flatMap(layout.ownTags.length > 0 ? ownItemsIn : itemsIn);
  // Several columns spell one family, and the best comes first.
  const named = family.find((place) => valuesAt(place).some((text) => !/^(?:|none|null)$/i.test(text)));
  const classes = classification
    .flatMap(items)
    .filter((text) => !/^malicious$/i.test(text) && !isThreatType(text.toLowerCase()));
  return contextFrom(
    {
      families: named === undefined ? [] : items(named),
      tags: [...tags.flatMap(items), ...classes],
      references: reference.flatMap(valuesAt).flatMap((text) => text.split(/[\s,;|]{1,9}(?=https?:)|\s+/)),
    },
    threats,
  );
}
