import { Type } from '@sinclair/typebox';
import { choice } from './common.js';

export const BlocklistQuery = Type.Object({
  token: Type.Optional(Type.String({ description: 'A list token, for sinkholes that cannot send a header.' })),
});

export const ListQuery = Type.Object({
  type: Type.Optional(
    Type.String({ description: 'Only these types, separated by commas or repeated.', 'x-repeatable': true }),
  ),
  min_confidence: Type.Optional(
    Type.Number({ minimum: 0, maximum: 1, description: 'Only threats with this confidence or more.' }),
  ),
  limit: Type.Optional(
    Type.Integer({ minimum: 1, description: 'Only this many: the most confident, and among equals the newest.' }),
  ),
  only: Type.Optional(
    choice(['allows'], {
      description: "With the format `adblock`, only the profile's allowed names, for an allowlist in Pi-hole.",
    }),
  ),
  ...BlocklistQuery.properties,
});

export type { ListFormat, ValueListFormat } from '../core/list-formats.js';

/** The query parameters that the lists of URLs and addresses accept. */
export const ValueListQuery = Type.Omit(ListQuery, ['limit', 'only']);
