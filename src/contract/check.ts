import type { Static, TObject, TSchema } from '@sinclair/typebox';
import { BadParameter } from './query.js';

/**
 * Checks a JSON object by its schema, and says which field is wrong in the API's own words.
 * Null counts as left out, and unknown fields are dropped.
 */
export function checkObject<Schema extends TObject>(schema: Schema, value: unknown, name: string): Static<Schema> {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw new BadParameter(`${name} must be a JSON object`);
  const checked: Record<string, unknown> = {};
  for (const key in schema.properties) {
    const field = schema.properties[key] as TSchema;
    const given = (value as Record<string, unknown>)[key] ?? undefined;
    if (given === undefined ? schema.required?.includes(key) : !fits(field, given)) {
      throw new BadParameter(`${key} must be ${describe(field)}`);
    }
    if (given !== undefined) checked[key] = given;
  }
  return checked as Static<Schema>;
}

/** The objects in an array are left to the caller, so that one bad item needn't sink the rest. */
function fits(field: TSchema, value: unknown): boolean {
  if (field.enum) return field.enum.includes(value);
  if (field.type === 'array') {
    if (!Array.isArray(value) || value.length > (field.maxItems ?? value.length)) return false;
    return field.items.type === 'object' || value.every((item) => fits(field.items, item));
  }
  if (field.type === 'string') {
    if (
      typeof value !== 'string' ||
      value.trim().length < (field.minLength ?? 0) ||
      value.length > (field.maxLength ?? value.length)
    )
      return false;
    return field.format !== 'date-time' || parseTime(value) !== undefined;
  }
  if (field.type === 'boolean') return typeof value === 'boolean';
  return (
    typeof value === 'number' &&
    (field.type === 'number' || Number.isInteger(value)) &&
    value >= field.minimum &&
    value <= field.maximum
  );
}

function describe(field: TSchema): string {
  if (field.enum) return `one of ${field.enum.join(', ')}`;
  if (field.format === 'date-time') return 'a time such as 2026-12-25T09:15:02Z';
  if (field.type === 'array')
    return `a list${field.maxItems ? ` of at most ${field.maxItems} ${field.items.type}s` : ''}`;
  if (field.type === 'string') return `a string of ${field.minLength ?? 0} to ${field.maxLength} characters`;
  if (field.type === 'boolean') return 'true or false';
  return `a ${field.type === 'integer' ? 'whole ' : ''}number from ${field.minimum} to ${field.maximum}`;
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/i;

/** ISO 8601. With no zone it is UTC. */
export function parseTime(text: string): number | undefined {
  const [, day = '', zone] = ISO_TIME.exec(text) ?? [];
  const time = Date.parse(zone ? text : `${text}Z`);
  // Date.parse takes 30 February for 2 March.
  return day && time >= 0 && new Date(day).toJSON()?.startsWith(day) ? time : undefined;
}
