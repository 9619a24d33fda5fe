import { type Static, Type } from '@sinclair/typebox';
import { THREAT_TYPES } from '../core/threat.js';
import { choice, orNull, ThreatContext, ThreatRecord, time } from './common.js';

export const SearchQuery = Type.Object({
  q: Type.Optional(Type.String({ description: 'Part of a name.' })),
  family: Type.Optional(Type.String({ description: 'A malware family, in any of its spellings.' })),
  tag: Type.Optional(Type.String({ description: 'A whole tag.' })),
  type: Type.Optional(choice(THREAT_TYPES, { description: 'Only this type.' })),
  since: Type.Optional(time('Only threats listed at or after this time or date.')),
  after: Type.Optional(Type.String({ description: "The last answer's `next`." })),
  limit: Type.Integer({ minimum: 1, maximum: 1000, default: 100, description: 'Threats on a page.' }),
});
export type SearchQuery = Static<typeof SearchQuery>;

export const ThreatWithContext = Type.Object({ ...ThreatRecord.properties, context: ThreatContext });
export type ThreatWithContext = Static<typeof ThreatWithContext>;

export const SearchPage = Type.Object({
  data: Type.Array(ThreatWithContext),
  next: orNull(Type.String({ description: 'What to give as `after` for the next page; null after the last.' })),
  more: Type.Boolean(),
});
export type SearchPage = Static<typeof SearchPage>;
