import { type Static, Type } from '@sinclair/typebox';
import { ADDRESS_LABELS } from '../core/address-labels.js';
import { KIND_NAMES } from '../core/kinds/names.js';
import type { ThreatOfKind } from './common.js';
import { AnyThreat, choice, orNull, ThreatContext, ThreatRecord, ThreatTypeName, time } from './common.js';

export const AddressQuery = Type.Object({
  domains: Type.Optional(choice(['names'], { description: 'Give `domains` as plain strings.' })),
});

const LinkedDomain = Type.Object({ domain: Type.String(), type: ThreatTypeName, first_seen: time("The threat's.") });
export type LinkedDomain = Static<typeof LinkedDomain>;

const Evidence = Type.Object({
  source: Type.String({ description: "A catalogue feed's name, `sensor` or `operator`." }),
  type: ThreatTypeName,
  first_seen: time('The earliest date that this source gives.'),
});

export const AddressReputation = Type.Object({
  ip: Type.String({ description: 'In canonical form.' }),
  reputation: choice(['shared', 'dangerous', 'suspicious', 'unknown'], { description: 'Unknown does not mean safe.' }),
  threat_count: Type.Integer({ description: 'Active threats that resolved to it, plus one if it is listed itself.' }),
  last_seen: orNull(time('The latest evidence about it.')),
  domains: Type.Array(Type.Union([LinkedDomain, Type.String()]), { description: 'Newest first, 1,000 at most.' }),
  listed: Type.Boolean({ description: 'Whether the address, or a range that holds it, is listed.' }),
  threat: orNull(AnyThreat),
  score: Type.Number({ minimum: 0, maximum: 1, description: 'More independent sources and newer evidence give more.' }),
  evidence: Type.Array(
    Type.Object({ ...Evidence.properties, last_seen: time("The source's own date, where it gives one.") }),
    {
      description: 'Empty unless the address is listed.',
    },
  ),
  context: ThreatContext,
  network: orNull(
    Type.Object(
      {
        range: Type.String({ description: 'A CIDR block of this network that holds the address.' }),
        asn: Type.Integer(),
        name: Type.String(),
        country: orNull(Type.String({ description: 'Two letters.' })),
      },
      { description: 'Whose network it is, from the catalogue feed `iptoasn`.' },
    ),
  ),
  labels: Type.Array(choice(ADDRESS_LABELS)),
});
export type AddressReputation<Domain = LinkedDomain> = Omit<Static<typeof AddressReputation>, 'domains' | 'threat'> & {
  domains: Domain[];
  threat: ThreatOfKind | null;
};

export const CampaignRecord = Type.Object(
  {
    id: Type.String({ pattern: '^cmp_' }),
    pattern: Type.String({
      description: 'Such as `info-monex.*.cn`. `*` stands for any characters, and `#` for digits.',
    }),
    size: Type.Integer({ description: 'How many different sites were listed with this pattern in the last 90 days.' }),
  },
  {
    description:
      'For paid keys: the pattern of listed names that this name fits. It is a hint, and never lists a name.',
  },
);
export type CampaignRecord = Static<typeof CampaignRecord>;

export const RelatedQuery = Type.Object({
  limit: Type.Integer({ minimum: 1, maximum: 1000, default: 100, description: 'How many threats at most.' }),
});
export const RelatedThreats = Type.Object({
  data: Type.Array(
    Type.Object({
      threat: ThreatRecord,
      because: Type.String({ description: 'The address, campaign or family that it shares.' }),
    }),
  ),
});
export type RelatedThreats = Static<typeof RelatedThreats>;

export const DomainLookup = Type.Object({
  domain: Type.String(),
  listed: Type.Boolean({ description: 'A listed parent counts.' }),
  threat: orNull(ThreatRecord),
  evidence: Type.Array(Evidence, { description: 'Empty unless the name is listed.' }),
  context: ThreatContext,
  ips: Type.Optional(
    Type.Array(Type.String(), {
      description: "For paid keys: the threat's addresses, the latest first, 1,000 at most.",
    }),
  ),
  campaign: Type.Optional(orNull(CampaignRecord)),
  history: Type.Optional(
    Type.Array(Type.Object({ ...ThreatRecord.properties, ended_at: time('When it came off the list.') }), {
      description: "For paid keys: the name's own listings that ended in the last 90 days, the latest first.",
    }),
  ),
});
export type DomainLookup = Static<typeof DomainLookup>;

export const LONGEST_ITEM: number = 8192;

export const UrlQuery = Type.Object({
  url: Type.String({ maxLength: LONGEST_ITEM, description: 'The URL, percent-encoded. It is never stored or logged.' }),
});

export const UrlLookup = Type.Object({
  url: Type.String({ description: 'In canonical form, which always starts with `http://`.' }),
  domain: orNull(Type.String({ description: 'Its host name. Null where the host is an address.' })),
  listed: Type.Boolean(),
  match: orNull(choice(KIND_NAMES, { description: 'What is listed: the URL, its host name or its address.' })),
  threat: orNull(AnyThreat),
  evidence: Type.Array(Evidence, { description: 'Empty unless the URL is listed.' }),
  context: ThreatContext,
});
export type UrlLookup = Omit<Static<typeof UrlLookup>, 'threat'> & { threat: ThreatOfKind | null };

export const BulkLookup = Type.Object({
  items: Type.Array(Type.String({ maxLength: LONGEST_ITEM }), {
    maxItems: 1000,
    description: 'Names, URLs or addresses.',
  }),
  partial: Type.Optional(
    Type.Boolean({ description: 'A bad item gets an error in its place, and the rest are answered.' }),
  ),
});

export const BadItem = Type.Object({ item: Type.Unknown(), error: Type.String() });
export type BadItem = Static<typeof BadItem>;

export const BulkAnswer = Type.Object({
  data: Type.Array(Type.Union([DomainLookup, UrlLookup, AddressReputation, BadItem])),
});
