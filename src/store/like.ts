import { type RawBuilder, sql } from 'kysely';
import type { ValuePattern } from '../core/kinds/kind.js';
import type { KindName } from '../core/kinds/names.js';

function literal(text: string): string {
  // PostgreSQL takes no NUL, and no stored text has one.
  return text.replace(/[!%_]/g, '!$&').replaceAll('\0', '\n');
}

export function containing(column: string | RawBuilder<unknown>, text: string): RawBuilder<boolean> {
  return sql`${typeof column === 'string' ? sql.ref(column) : column} like ${`%${literal(text)}%`} escape '!'`;
}

/** The same for a stored value and a text in lower case. A URL's path may have capitals. */
export function valueContaining(column: string, text: string): RawBuilder<boolean> {
  return containing(sql`lower(${sql.ref(column)})`, text);
}

/** Whether a column's text is a pattern's parts with anything between them. */
export function fitting(column: string, pattern: ValuePattern): RawBuilder<boolean> {
  return sql`${sql.ref(column)} like ${pattern.map(literal).join('%')} escape '!'`;
}

/** The concatenation keeps the planner off the indexes that start with the kind. */
export function ofKinds(kinds: readonly KindName[]): RawBuilder<boolean> {
  return sql`kind || '' in (${sql.join(kinds)})`;
}
