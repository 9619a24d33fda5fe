import { type Static, Type } from '@sinclair/typebox';
import { THREAT_TYPES } from '../core/threat.js';
import { AnyThreat, choice, KindQuery, orNull, ThreatContext, type ThreatRecord, time } from './common.js';

export const SearchQuery = Type.Object({
  q: Type.Optional(Type.String({ description: 'Part of a name, a URL or an address.' })),
  ip: Type.Optional(
    Type.String({
      description: 'An address or a range. It finds addresses in it, URLs on them, and domains linked to them.',
    }),
  ),
  asn: Type.Optional(Type.String({ description: 'The same for an autonomous system, such as `64496` or `AS64496`.' })),
  ...KindQuery.properties,
  family: Type.Optional(Type.String({ description: 'A malware family, in any of its spellings.' })),
  tag: Type.Optional(Type.String({ description: 'A whole tag.' })),
  campaign: Type.Optional(
    Type.String({ description: "A campaign's id. It finds the listed names that fit the campaign's pattern." }),
  ),
  type: Type.Optional(choice(THREAT_TYPES, { description: 'Only this type.' })),
  since: Type.Optional(time('Only threats listed at or after this time or date.')),
  after: Type.Optional(Type.String({ description: "The last answer's `next`." })),
  limit: Type.Integer({ minimum: 1, maximum: 1000, default: 100, description: 'Threats on a page.' }),
});
export type SearchQuery = Static<typeof SearchQuery>;

export const ThreatWithContext = Type.Object({ ...AnyThreat.properties, context: ThreatContext });
export type ThreatWithContext<Threat = ThreatRecord> = Threat & { context: ThreatContext };

export const SearchPage = Type.Object({
  data: Type.Array(ThreatWithContext),
  next: orNull(Type.String({ description: 'What to give as `after` for the next page; null after the last.' })),
  more: Type.Boolean(),
});
export type SearchPage<Threat = ThreatRecord> = Omit<Static<typeof SearchPage>, 'data'> & {
  data: ThreatWithContext<Threat>[];
};
