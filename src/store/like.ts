import { type RawBuilder, sql } from 'kysely';

function like(column: string, text: string, end: string): RawBuilder<boolean> {
  // PostgreSQL takes no NUL, and no stored text has one.
  return sql`${sql.ref(column)} like ${`%${text.replace(/[!%_]/g, '!$&').replaceAll('\0', '\n')}${end}`} escape '!'`;
}

export function containing(column: string, text: string): RawBuilder<boolean> {
  return like(column, text, '%');
}

export function endingIn(column: string, text: string): RawBuilder<boolean> {
  return like(column, text, '');
}
