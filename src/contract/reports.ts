import { type Static, Type } from '@sinclair/typebox';
import { OUTCOMES } from '../core/alert.js';
import { CONTEXT_LIMITS } from '../core/context.js';
import { THREAT_TYPES } from '../core/threat.js';
import { choice, ThreatTypeName, time } from './common.js';

export const MOST_ITEMS: number = 5000;
export const LARGEST_BODY: number = 2 * 2 ** 20;
const MOST_ADDRESSES: number = 100;
export const LONGEST_CLIENT_NAME: number = 253;

const domain = Type.String({ maxLength: 8192, description: 'A name. Of a URL, only the host counts here.' });
const addresses = (description: string) =>
  Type.Array(Type.String({ maxLength: 100 }), { maxItems: MOST_ADDRESSES, description });
const seen_at = Type.Optional(time('When it happened. The default, and the latest, is now.'));

export const WireReport = Type.Object({
  domain: Type.Optional(domain),
  url: Type.Optional(
    Type.String({
      maxLength: 8192,
      description: 'In place of `domain`. It is evidence about the URL and about its host.',
    }),
  ),
  ips: Type.Optional(addresses('Linked to the domain; with no domain, they are the subject.')),
  type: ThreatTypeName,
  confidence: Type.Optional(
    Type.Number({ minimum: 0, maximum: 1, description: '0.8 by default. 0.3 or less is a hint.' }),
  ),
  seen_at,
  reason: Type.Optional(Type.String({ maxLength: 1000, description: 'For the operator. Never public.' })),
  family: Type.Optional(
    Type.String({ maxLength: CONTEXT_LIMITS.families.longest, description: 'The malware family.' }),
  ),
  tags: Type.Optional(
    Type.Array(Type.String({ maxLength: CONTEXT_LIMITS.tags.longest }), { maxItems: CONTEXT_LIMITS.tags.most }),
  ),
  reference: Type.Optional(
    Type.String({ maxLength: CONTEXT_LIMITS.references.longest, description: 'An http or https link to a report.' }),
  ),
  valid_until: Type.Optional(time("When it stops being true. It also shortens this sensor's earlier reports.")),
});
export type WireReport = Static<typeof WireReport>;

export const WireBlock = Type.Object({
  domain,
  count: Type.Optional(Type.Integer({ minimum: 1, maximum: 1_000_000, description: '1 by default.' })),
  seen_at,
});
export type WireBlock = Static<typeof WireBlock>;

export const WireAnswer = Type.Object({ domain, ips: addresses('Private ones are dropped.'), seen_at });
export type WireAnswer = Static<typeof WireAnswer>;

export const WireHit = Type.Object({
  domain,
  outcome: choice(OUTCOMES),
  type: Type.Optional(choice(THREAT_TYPES, { description: 'For `detected`: what the detector took it for.' })),
  count: Type.Integer({ minimum: 1, maximum: 1_000_000_000 }),
  client_numbers: Type.Optional(
    Type.Array(Type.Integer({ minimum: 1, maximum: 1_000_000_000 }), {
      maxItems: MOST_ADDRESSES,
      description: "1 for the site's first client to ask for this name, 2 for the next, and so on.",
    }),
  ),
  clients: Type.Optional(addresses('Only where the site shares them.')),
  client_names: Type.Optional(
    Type.Array(Type.String({ maxLength: LONGEST_CLIENT_NAME }), {
      maxItems: MOST_ADDRESSES,
      description: 'The host name of each of `clients`, in the same order. It is empty where there is none.',
    }),
  ),
  by_address: Type.Optional(
    Type.Boolean({
      description: 'For `blocked`: the name is not listed, and resolved to an address that is listed as `type`.',
    }),
  ),
  first_seen: seen_at,
  last_seen: seen_at,
});
export type WireHit = Static<typeof WireHit>;

const amount = (description: string) => Type.Integer({ minimum: 0, maximum: 1_000_000_000, description });

export const WireWithheld = Type.Object(
  {
    count: amount('Lookups.'),
    domain_count: amount('Names.'),
    client_count: amount('Clients.'),
    first_seen: seen_at,
    last_seen: seen_at,
  },
  { description: 'Lookups of listed names that the site does not name. They raise a `withheld` alert.' },
);
export type WireWithheld = Static<typeof WireWithheld>;

export const Batch = Type.Object({
  batch_id: Type.String({ minLength: 1, maxLength: 200, description: 'Never used by this sensor for other content.' }),
  reports: Type.Optional(Type.Array(WireReport)),
  blocks: Type.Optional(Type.Array(WireBlock, { description: 'Blocked queries for listed names.' })),
  answers: Type.Optional(Type.Array(WireAnswer, { description: 'What listed names resolved to.' })),
  hits: Type.Optional(
    Type.Array(WireHit, { description: 'They raise alerts. In a batch without this list, blocks and answers do.' }),
  ),
  withheld: Type.Optional(WireWithheld),
});
export type Batch = Static<typeof Batch>;

export const Receipt = Type.Object({
  accepted: Type.Integer({ description: 'Valid items, listed or not.' }),
  rejected: Type.Array(
    Type.Object({
      list: choice(['reports', 'blocks', 'answers', 'hits']),
      index: Type.Integer(),
      reason: Type.String(),
    }),
  ),
});
export type Receipt = Static<typeof Receipt>;
