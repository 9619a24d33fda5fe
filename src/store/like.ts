import { type RawBuilder, sql } from 'kysely';

function like(column: string | RawBuilder<unknown>, text: string, end: string): RawBuilder<boolean> {
  // PostgreSQL takes no NUL, and no stored text has one.
  return sql`${typeof column === 'string' ? sql.ref(column) : column} like ${`%${text.replace(/[!%_]/g, '!$&').replaceAll('\0', '\n')}${end}`} escape '!'`;
}

export function containing(column: string | RawBuilder<unknown>, text: string): RawBuilder<boolean> {
  return like(column, text, '%');
}

export function endingIn(column: string, text: string): RawBuilder<boolean> {
  return like(column, text, '');
}
