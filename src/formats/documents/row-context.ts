import type { Context } from '../../core/context.js';
import { isKnownFamily } from '../../core/known/families.js';
import { isThreatType } from '../../core/threat.js';
import { contextFrom } from '../context.js';
import type { Layout } from './headings.js';

/** Returns the values at a column or key: a cell's text, or the items of a JSON array. */
export type ValuesAt<Place> = (place: Place) => string | string[];

/**
 * Matches one item of a cell. A space before a #tag separates items. A MISP tag may have anything between its quotes.
 */
const ITEM = /(?:="[^"]{0,200}"|(?!\s#)[^,;|\n]){1,1000}/g;
const ITEM_WITH_BARS = /(?:="[^"]{0,200}"|(?!\s#)[^,;\n]){1,1000}/g;

/**
 * Reefbell's export puts a bar between items, and an apostrophe before text that a spreadsheet would run as a formula.
 */
function ownItemsIn(text: string): string[] {
  return text.replace(/^'(?=[=+\-@＝＋－＠])/, '').split('|');
}

function itemsIn(text: string): string[] {
  // A cell uses only one separator, so if it has commas or semicolons, a bar is part of a tag.
  const parts = text.match(/[,;]/.test(text) ? ITEM_WITH_BARS : ITEM) ?? [];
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
  const items = (place: Place): string[] => {
    const values = valuesAt(place);
    // The items of a JSON array need no splitting.
    return typeof values === 'string' ? (layout.ownTags.length > 0 ? ownItemsIn : itemsIn)(values) : values;
  };
  const texts = (place: Place): string[] => [valuesAt(place)].flat();
  // Several columns may give the same family in different spellings, so only the best filled one is used.
  const named = family.find((place) => texts(place).some((text) => !/^(?:|none|null)$/i.test(text)));
  const classes = classification
    .flatMap(items)
    .filter((text) => !/^malicious$/i.test(text) && !isThreatType(text.toLowerCase()));
  return contextFrom(
    {
      families:
        named === undefined
          ? tags
              .flatMap(items)
              .filter(isKnownFamily)
              .map((tag) => tag.replace('#', ''))
          : items(named),
      tags: [...tags.flatMap(items), ...classes],
      references: reference.flatMap(texts).flatMap((text) => text.split(/[\s,;|]{1,9}(?=https?:)|\s+/)),
    },
    threats,
  );
}
