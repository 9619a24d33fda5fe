import { type Static, Type } from '@sinclair/typebox';
import { THREAT_TYPES } from '../core/threat.js';
import { AnyThreat, choice, KindQuery, type ThreatRecord } from './common.js';

export const RecentQuery = Type.Object({
  limit: Type.Integer({ minimum: 1, maximum: 100, default: 20, description: 'Threats on a page.' }),
  offset: Type.Integer({ minimum: 0, default: 0, description: 'Threats to pass over.' }),
  type: Type.Optional(choice(THREAT_TYPES, { description: 'Only this type.' })),
  ...KindQuery.properties,
});
export type RecentQuery = Static<typeof RecentQuery>;

export const RecentPage = Type.Object({
  data: Type.Array(AnyThreat),
  pagination: Type.Object({
    limit: Type.Integer(),
    offset: Type.Integer(),
    total: Type.Integer({ description: 'All that match the filter.' }),
  }),
});
export type RecentPage<Threat = ThreatRecord> = Omit<Static<typeof RecentPage>, 'data'> & { data: Threat[] };
