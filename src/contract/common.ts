import { type Static, type TSchema, type TString, type TUnsafe, Type } from '@sinclair/typebox';
import { THREAT_TYPES } from '../core/threat.js';

export type { ThreatType } from '../core/threat.js';

export function choice<const Value extends string>(values: readonly Value[], options: object = {}): TUnsafe<Value> {
  return Type.Unsafe<Value>({ type: 'string', enum: values, ...options });
}

export function time(description: string): TString {
  return Type.String({ format: 'date-time', description });
}

export function orNull<Schema extends TSchema>(schema: Schema) {
  return Type.Union([schema, Type.Null()], { description: schema.description });
}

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
