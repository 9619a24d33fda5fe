import type { Static, TObject, TSchema } from '@sinclair/typebox';
import { Failure } from '../core/failure.js';

export class BadParameter extends Failure {}

export type RawQuery = Record<string, string | string[] | undefined>;

/**
 * Reads a query string by its schema. General validators would take `1e1`, `0x10` or ` 5` for a number.
 * Unknown and empty parameters are ignored.
 */
export function readQuery<Schema extends TObject>(schema: Schema, query: RawQuery | undefined): Static<Schema> {
  const values: Record<string, unknown> = {};
  for (const name in schema.properties) {
    const field = schema.properties[name] as TSchema;
    const given = query?.[name];
    const [text, again] = Array.isArray(given) ? given.filter(Boolean) : [given];
    if (again) throw new BadParameter(`${name} is given more than once; give it once`);
    values[name] = text ? readParameter(name, field, text) : field.default;
    if (values[name] === undefined && schema.required?.includes(name)) throw new BadParameter(`${name} is required`);
  }
  return values as Static<Schema>;
}

function readParameter(name: string, field: TSchema, text: string): string | number {
  if (field.enum && !field.enum.includes(text)) {
    throw new BadParameter(`${name} must be ${field.enum.length > 1 ? 'one of ' : ''}${field.enum.join(', ')}`);
  }
  if (field.type === 'string') return text;

  const whole = field.type === 'integer';
  const number = (whole ? /^\d+$/ : /^\d*\.?\d+$/).test(text) ? Number(text) : Number.NaN;
  if (number >= field.minimum && number <= (field.maximum ?? Number.MAX_VALUE)) return number;
  const range =
    field.maximum === undefined ? `, ${field.minimum} or more` : ` from ${field.minimum} to ${field.maximum}`;
  throw new BadParameter(`${name} must be a ${whole ? 'whole ' : ''}number${range}`);
}
