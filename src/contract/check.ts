import { FormatRegistry, type Static, type TObject, type TSchema, Type, TypeRegistry } from '@sinclair/typebox';
import { type TypeCheck, TypeCompiler } from '@sinclair/typebox/compiler';
import { momentOf } from '../core/dates.js';
import { parseDuration } from '../core/time.js';
import { BadParameter } from './query.js';

interface Field {
  key: string;
  schema: TSchema;
  required: boolean;
  /** A field that is an object has no checker, because its own fields are checked one by one. */
  checker: TypeCheck<TSchema> | undefined;
}

TypeRegistry.Set<{ enum: unknown[] }>('Choice', (schema, value) => schema.enum.includes(value));
FormatRegistry.Set('date-time', (text) => parseTime(text) !== undefined);

FormatRegistry.Set('duration-text', (text) => parseDuration(text) !== undefined);

const compiled = new WeakMap<TObject, Field[]>();

/**
 * Checks a JSON object by its schema, and says which field is wrong in the API's own words.
 * Null counts as left out, and unknown fields are dropped.
 */
export function checkObject<Schema extends TObject>(schema: Schema, value: unknown, name: string): Static<Schema> {
  return checkFields(schema, value, name, '') as Static<Schema>;
}

function checkFields(object: TObject, value: unknown, name: string, path: string): Record<string, unknown> {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw new BadParameter(`${name} must be a JSON object`);
  const checked: Record<string, unknown> = {};
  for (const { key, schema, required, checker } of fieldsOf(object)) {
    const given = (value as Record<string, unknown>)[key] ?? undefined;
    if (given === undefined && !required) continue;
    if (!checker) checked[key] = checkFields(schema as TObject, given, path + key, `${path}${key}.`);
    else if (checker.Check(given)) checked[key] = given;
    else throw new BadParameter(`${path}${key} must be ${describe(schema)}`);
  }
  return checked;
}

/** Each field is compiled separately, so that an error can name the wrong field without a second pass. */
function fieldsOf(object: TObject): Field[] {
  let fields = compiled.get(object);
  if (!fields) {
    fields = Object.entries(object.properties).map(([key, schema]) => ({
      key,
      schema,
      required: object.required?.includes(key) ?? false,
      checker: schema.type === 'object' && schema.properties ? undefined : TypeCompiler.Compile(asEnforced(schema)),
    }));
    compiled.set(object, fields);
  }
  return fields;
}

/** Adjusts a schema in the places where the API's rules differ from JSON Schema's. */
function asEnforced(schema: TSchema): TSchema {
  if (schema.type === 'array') {
    // The caller checks the objects in an array, so that one bad item doesn't make the whole request fail.
    return { ...schema, items: schema.items.type === 'object' ? Type.Unknown() : asEnforced(schema.items) };
  }
  if (!schema.minLength) return schema;
  // White space at either end doesn't count towards the minimum length.
  const pattern = schema.minLength === 1 ? '\\S' : `\\S[^]{${schema.minLength - 2},}\\S`;
  return Type.Intersect([schema, Type.String({ pattern })]);
}

function describe(field: TSchema): string {
  if (field.enum) return `one of ${field.enum.join(', ')}`;
  if (field.anyOf) return field.anyOf.map(describe).join(' or ');
  if (field.format === 'date-time') return 'a time such as 2026-12-25T09:15:02Z';
  if (field.format === 'duration-text') return 'a duration such as 90s, 15m, 12h or 7d';
  if (field.type === 'array')
    return `a list${field.maxItems ? ` of at most ${field.maxItems} ${field.items.type}s` : ''}`;
  if (field.type === 'string') {
    const length = field.maxLength ? ` of ${field.minLength ?? 0} to ${field.maxLength} characters` : '';
    return `a string${length}${field.pattern ? ` that matches ${field.pattern}` : ''}`;
  }
  if (field.type === 'boolean') return 'true or false';
  if (field.type === 'object') return 'a JSON object';
  if (field.type === 'null') return 'null';
  const range = field.maximum === undefined ? '' : ` from ${field.minimum} to ${field.maximum}`;
  return `a ${field.type === 'integer' ? 'whole ' : ''}number${range}`;
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::([0-5]\d)(?:\.(\d+))?)?(Z|[+-]\d\d:?\d\d)?$/i;

/** Parses an ISO 8601 time. A time with no zone is taken as UTC. */
export function parseTime(text: string): number | undefined {
  const [, day, clock = '', seconds, fraction, zone = 'Z'] = ISO_TIME.exec(text) ?? [];
  const time = day ? momentOf({ day, clock, seconds, fraction, zone }) : undefined;
  return time !== undefined && time >= 0 ? time : undefined;
}
