import { type TArray, type TProperties, type TSchema, Type } from '@sinclair/typebox';
import { ADDRESS_LABELS } from '../../core/address-labels.js';
import { choice, orNull, time } from '../common.js';

export function text(description: string, maxLength: number = 200, minLength: number = 1) {
  return Type.String({ minLength, maxLength, description });
}

export function whole(description: string, minimum: number = 0, maximum: number = 1_000_000_000) {
  return Type.Integer({ minimum, maximum, description });
}

export function share(description: string) {
  return Type.Number({ minimum: 0, maximum: 1, description });
}

export function flag(description: string) {
  return Type.Boolean({ description });
}

export function duration(description: string) {
  return Type.String({ format: 'duration-text', maxLength: 50, description });
}

export function listOf<Item extends TSchema>(item: Item, description: string, maxItems: number = 100): TArray<Item> {
  return Type.Array(item, { maxItems, description });
}

/** Makes every one of the given fields optional. */
export function optional<Fields extends TProperties>(fields: Fields) {
  return Type.Partial(Type.Object(fields)).properties;
}

export const TEXT = Type.String();
export const TEXTS = Type.Array(TEXT);
export const NUMBER = Type.Number();
export const FLAG = Type.Boolean();
export const TIME = time('In UTC.');
export const TEXT_OR_NULL = orNull(TEXT);
export const NUMBER_OR_NULL = orNull(NUMBER);
export const TIME_OR_NULL = orNull(TIME);

export const PAGING = optional({
  after: text('the "next" of the page before', 2500),
  limit: whole('how many, 50 by default', 1, 1000),
});

export function pageOf<Row extends TSchema>(row: Row) {
  return Type.Object({ data: Type.Array(row), next: TEXT_OR_NULL, more: FLAG });
}

/** Defines an operation's input and output. Its route's parameters, such as `:id`, are among the input's fields. */
export function operation<Input extends TProperties, Output extends TSchema>(
  summary: string,
  input: Input,
  output: Output,
) {
  return { summary, input: Type.Object(input), output };
}

export const addressLabel = choice(ADDRESS_LABELS, {
  description:
    'what to call its addresses; cdn, resolver and search-engine keep them off the list, and cloud, scanner and tor do not',
});
