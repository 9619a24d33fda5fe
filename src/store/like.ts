import { type RawBuilder, sql } from 'kysely';
import type { ValuePattern } from '../core/kinds/kind.js';
import type { KindName } from '../core/kinds/names.js';

function literal(text: string): string {
  // PostgreSQL refuses a NUL character. No stored text contains one, so a line feed is searched for instead.
  return text.replace(/[!%_]/g, '!$&').replaceAll('\0', '\n');
}

export function containing(column: string | RawBuilder<unknown>, text: string): RawBuilder<boolean> {
  return sql`${typeof column === 'string' ? sql.ref(column) : column} like ${`%${literal(text)}%`} escape '!'`;
}

/**
 * Like `containing`, but ignores the case of the column, as a URL's path may have capitals. `text` must be lower case.
 */
export function valueContaining(column: string, text: string): RawBuilder<boolean> {
  return containing(sql`lower(${sql.ref(column)})`, text);
}

/** An SQL condition that a column consists of a pattern's parts, in order, with any text between them. */
export function fitting(column: string, pattern: ValuePattern): RawBuilder<boolean> {
  return sql`${sql.ref(column)} like ${pattern.map(literal).join('%')} escape '!'`;
}

/** Appending an empty string stops the query planner from using the indexes that start with the kind. */
export function ofKinds(kinds: readonly KindName[]): RawBuilder<boolean> {
  return sql`kind || '' in (${sql.join(kinds)})`;
}
