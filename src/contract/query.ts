import type { Static, TObject, TSchema } from '@sinclair/typebox';
import { Failure } from '../core/failure.js';
import type { KindName } from '../core/kinds/names.js';
import { KIND_NAMES } from '../core/kinds/names.js';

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
    const texts = Array.isArray(given) ? given.filter(Boolean) : undefined;
    if (field.type === 'array') {
      values[name] = texts ?? (given ? [given] : undefined);
      continue;
    }
    if (texts && texts.length > 1 && !field['x-repeatable'])
      throw new BadParameter(`${name} is given more than once; give it once`);
    const text = texts?.join() ?? (given as string | undefined);
    values[name] = text ? readParameter(name, field, text) : field.default;
    if (values[name] === undefined && schema.required?.includes(name)) throw new BadParameter(`${name} is required`);
  }
  return values as Static<Schema>;
}

function readParameter(name: string, field: TSchema, text: string): string | number | boolean {
  if (field.enum && !field.enum.includes(text)) {
    throw new BadParameter(`${name} must be ${field.enum.length > 1 ? 'one of ' : ''}${field.enum.join(', ')}`);
  }
  if (field.type === 'string') return text;
  if (field.type === 'boolean') {
    if (text === 'true' || text === 'false') return text === 'true';
    throw new BadParameter(`${name} must be true or false`);
  }

  const whole = field.type === 'integer';
  const number = (whole ? /^\d+$/ : /^\d*\.?\d+$/).test(text) ? Number(text) : Number.NaN;
  if (number >= field.minimum && number <= (field.maximum ?? Number.MAX_VALUE)) return number;
  const range =
    field.maximum === undefined ? `, ${field.minimum} or more` : ` from ${field.minimum} to ${field.maximum}`;
  throw new BadParameter(`${name} must be a ${whole ? 'whole ' : ''}number${range}`);
}

/**
 * Reads a list separated by commas, and returns each choice once, in the order of `choices`. Returns undefined if no
 * list was given.
 */
export function readChoices<Choice extends string>(
  name: string,
  text: string | undefined,
  choices: readonly Choice[],
): Choice[] | undefined {
  const given = text?.split(',').map((each) => each.trim());
  if (given?.some((each) => !choices.includes(each as Choice)))
    throw new BadParameter(`${name} must be some of ${choices.join(', ')}, separated by commas`);
  return given && choices.filter((choice) => given.includes(choice));
}

export function readKinds({ kind }: { kind?: string }): KindName[] | undefined {
  return readChoices('kind', kind, KIND_NAMES);
}
