import { Kind, type Static, type TSchema, type TString, type TUnsafe, Type } from '@sinclair/typebox';
import { AUDIENCES } from '../core/audience.js';
import { KIND_NAMES } from '../core/kinds/names.js';
import { THREAT_TYPES } from '../core/threat.js';

export type { KindName } from '../core/kinds/names.js';
export type { ThreatType } from '../core/threat.js';

/** A string enum, which OpenAPI shows as a plain `enum`. The `Kind` symbol is only for TypeBox's checker. */
export function choice<const Value extends string>(values: readonly Value[], options: object = {}): TUnsafe<Value> {
  return Type.Unsafe<Value>({ [Kind]: 'Choice', type: 'string', enum: values, ...options });
}

export function time(description: string): TString {
  return Type.String({ format: 'date-time', description });
}

export function orNull<Schema extends TSchema>(schema: Schema) {
  return Type.Union([schema, Type.Null()], { description: schema.description });
}

export const AudienceName = choice(AUDIENCES);
export const ThreatTypeName = choice(THREAT_TYPES);

export const ThreatRecord = Type.Object(
  {
    id: Type.String({ pattern: '^thr_', description: 'Opaque, and never used again.' }),
    timestamp: time('When this service listed the domain.'),
    domain: Type.String({ description: 'Lower-case ASCII (punycode), with no final dot.' }),
    type: choice(THREAT_TYPES, { description: 'Fixed when the domain is listed.' }),
    confidence: Type.Number({ minimum: 0, maximum: 1, description: 'Its score, to two decimals.' }),
    first_seen: time('The earliest date that any evidence gives.'),
    blocked_by: Type.Integer({ description: 'Blocked queries that sensors put down to this threat.' }),
    status: choice(['active', 'expired', 'retracted'], { description: 'The last two are final.' }),
  },
  { additionalProperties: false, description: 'One listing of one domain.' },
);
export type ThreatRecord = Static<typeof ThreatRecord>;

export const KindChoice = choice(KIND_NAMES);

export const AnyThreat = Type.Object(
  {
    ...ThreatRecord.properties,
    domain: orNull(
      Type.String({ description: "The domain, or a URL's host name. Null for an address, or a URL on one." }),
    ),
    kind: Type.Optional(
      choice(KIND_NAMES, { description: 'Only where a kind was asked for, and in lookups of URLs and addresses.' }),
    ),
    value: Type.Optional(
      Type.String({ description: 'With `kind`: the domain, the canonical URL, or the address or range.' }),
    ),
  },
  { additionalProperties: false, description: 'One listing of a domain, a URL or an address.' },
);
export type AnyThreat = Static<typeof AnyThreat>;
/** The record that is returned when the request has a `kind` parameter. It always has `kind` and `value`. */
export type ThreatOfKind = Required<AnyThreat>;

export const KindQuery = Type.Object({
  kind: Type.Optional(
    Type.String({
      description:
        'Any of `domain`, `url` and `address`, separated by commas. Each record then has `kind` and `value`.',
      'x-repeatable': true,
    }),
  ),
});

export const ThreatContext = Type.Object(
  {
    families: Type.Array(Type.String(), { description: 'Malware families, as their sources spell them.' }),
    tags: Type.Array(Type.String()),
    references: Type.Array(Type.String(), { description: 'http or https links to reports.' }),
  },
  { description: 'What the sources say beyond the type.' },
);
export type ThreatContext = Static<typeof ThreatContext>;

export const ErrorBody = Type.Object({
  error: Type.String({ description: "The status's name." }),
  message: Type.String({ description: 'What to change.' }),
  status: Type.Integer(),
});
export type ErrorBody = Static<typeof ErrorBody>;

export const NoQuery = Type.Object({});

export const Health = Type.Object({
  status: choice(['ok']),
  degraded: Type.Optional(
    Type.Array(choice(['writes', 'redis']), { description: 'What is failing while reads go on.' }),
  ),
});
