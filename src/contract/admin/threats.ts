import { Type } from '@sinclair/typebox';
import { KIND_NAMES, perKind } from '../../core/kinds/names.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { AnyThreat, AudienceName, choice, KindChoice, orNull, ThreatContext, ThreatTypeName, time } from '../common.js';
import { AddressReputation, CampaignRecord } from '../lookups.js';
import { REVIEW_CAUSES } from '../review.js';
import {
  addressLabel,
  duration,
  FLAG,
  flag,
  listOf,
  NUMBER,
  NUMBER_OR_NULL,
  operation,
  optional,
  PAGING,
  pageOf,
  TEXT,
  TEXT_OR_NULL,
  TEXTS,
  TIME,
  TIME_OR_NULL,
  text,
} from './fields.js';

/** Programs written for earlier releases call this field `domain`, so it keeps that name for URLs and addresses too. */
const value = text('a domain, a URL, an address or a range', 8192);
const domains = listOf(value, 'domains, URLs, addresses or ranges', 1000);
const kind = text(`any of ${KIND_NAMES.join(', ')}, separated by commas; over HTTP, domain by default`);

const Evidence = Type.Object({
  source: TEXT,
  type: ThreatTypeName,
  confidence: NUMBER,
  weight: NUMBER,
  first_seen: TIME,
  expires_at: TIME_OR_NULL,
  reason: TEXT_OR_NULL,
  audience: AudienceName,
  tlp: TEXT_OR_NULL,
  valid_until: TIME_OR_NULL,
  over_limit: FLAG,
  context: ThreatContext,
  context_awaits_approval: FLAG,
});

const ValueExplanation = Type.Object({
  /**
   * `listed`, `held`, `weak` or `unknown`, or `skipped` for input that can never be listed. For a single IP address,
   * this is the address's reputation instead.
   */
  verdict: TEXT,
  listed: FLAG,
  score: NUMBER,
  threshold: NUMBER,
  evidence: Type.Array(Evidence),
  ...optional({
    reason: TEXT,
    /** `listed`, `held`, `weak` or `unknown`. Unlike `verdict`, this has the same values for a single IP address. */
    outcome: TEXT,
    kind: KindChoice,
    value: TEXT,
    domain: TEXT,
    audience: orNull(AudienceName),
    context: ThreatContext,
    guard: orNull(Type.Object({ reason: TEXT, because: TEXT, rank: Type.Optional(NUMBER) })),
    /** Describes the guard's rule that covers the value, whether or not that rule keeps the value off the list. */
    guard_says: TEXT_OR_NULL,
    rank: NUMBER_OR_NULL,
    would_list: TEXT_OR_NULL,
    addresses: TEXTS,
    campaign: orNull(CampaignRecord),
    threat: orNull(AnyThreat),
    ip: TEXT,
    network: AddressReputation.properties.network,
    labels: TEXTS,
    reputation: TEXT,
    threat_count: NUMBER,
    last_seen: TIME_OR_NULL,
    domains: Type.Array(Type.Object({ domain: TEXT, type: ThreatTypeName, first_seen: TIME })),
  }),
});

/** For a URL, the top-level fields explain its host, and `url` explains the URL itself. */
const Explanation = Type.Object({ input: TEXT, ...ValueExplanation.properties, url: Type.Optional(ValueExplanation) });

const Allow = Type.Object({ domain: TEXT, created_at: TIME, expires_at: TIME_OR_NULL, note: TEXT });
/** Over HTTP, `retracted` and `listed` are cut off at 1,000 names. The counts are always complete. */
const Swept = { retracted: TEXTS, listed: TEXTS, retracted_count: NUMBER, listed_count: NUMBER };

const REVIEW_REASONS = [
  'doubted',
  'was listed',
  'protected',
  'popular site',
  'ranked site',
  'institution',
  'embedded site',
  'own page',
  'doubtful page',
  'sensor limit',
  'campaign',
  'weak',
] as const;

const Waiting = Type.Object({
  kind: KindChoice,
  domain: TEXT,
  type: ThreatTypeName,
  score: NUMBER,
  reason: TEXT,
  why: TEXT,
  rank: NUMBER_OR_NULL,
  would_list: TEXT,
  sources: TEXTS,
  since: TIME,
  /** Null for a name that needs no decision, which only a search or `all` shows. */
  waits_because: orNull(choice(REVIEW_CAUSES)),
});

const Appeal = Type.Object({
  id: TEXT,
  domain: TEXT,
  status: choice(['open', 'approved', 'rejected']),
  message: TEXT,
  contact: TEXT,
  answer: TEXT,
  created_at: TIME,
  decided_at: TIME_OR_NULL,
});

export const THREAT_OPERATIONS = {
  overview: operation(
    'count what needs attention',
    optional({ kind }),
    Type.Object({
      active: NUMBER,
      public_active: NUMBER,
      by_kind: Type.Object(
        perKind(() => NUMBER),
        { description: 'Active threats of every kind, internal ones included.' },
      ),
      review: Type.Object(
        { appeals: NUMBER, doubted: NUMBER, held: NUMBER, hints: NUMBER },
        { description: 'Only what needs a decision is counted.' },
      ),
      feeds: Type.Object({ all: NUMBER, failing: NUMBER }),
      sensors: Type.Object({ all: NUMBER, pending: NUMBER, unwell: NUMBER }),
      checklist: orNull(
        Type.Object(
          { feeds: FLAG, resolver: FLAG, blocked: FLAG, resolver_address: TEXT_OR_NULL },
          {
            description:
              'The first steps that a new service has done. Null once all are done, or the checklist is hidden.',
          },
        ),
      ),
    }),
  ),
  'checklist hide': operation(
    "hide the overview's checklist of first steps for good",
    {},
    Type.Object({ hidden: FLAG }),
  ),
  threats: operation(
    'search the threats of both audiences, newest first',
    {
      ...optional({
        q: text('part of a name, URL or address', 8192),
        kind,
        source: text("a source's name", 300),
        ip: text('an address, or one that the name or URL was at'),
        family: text('a malware family'),
        tag: text('a whole tag'),
        campaign: text("a campaign's id"),
        type: choice(THREAT_TYPES, { description: 'only this type' }),
        status: choice(['active', 'expired', 'retracted', 'any'], { description: 'active by default' }),
        period: choice(['1h', '6h', '24h', '7d', '30d'], { description: 'listed within this time' }),
        blocked: flag('only those that sensors saw blocked'),
      }),
      ...PAGING,
    },
    pageOf(Type.Object({ ...AnyThreat.properties, context: ThreatContext, audience: AudienceName })),
  ),
  explain: operation(
    "show each stage's verdict on a domain, URL or address",
    { subject: text('a domain, URL or address', 8192, 0) },
    Explanation,
  ),
  effects: operation(
    'show what else an allow or a watch of a domain would change',
    { domain: value },
    Type.Object({
      domain: TEXT,
      listed: FLAG,
      released: Type.Boolean({ description: 'It has a release, which an allow would erase.' }),
      listed_parents: TEXTS,
      listed_subdomains: Type.Array(TEXT, {
        description: 'The first 10 subdomains, URLs or addresses that it takes in.',
      }),
      listed_subdomain_count: NUMBER,
    }),
  ),
  'context approve': operation(
    'show everyone what members have said of a threat',
    { domain: value },
    Type.Object({ domain: TEXT }),
  ),

  'allows list': operation('show the allowlist', {}, Type.Array(Allow)),
  allow: operation(
    'take a name, URL or address off the list, with all that is below and above it, and keep them off',
    {
      domain: value,
      ...optional({
        for: duration('for this long only, such as 12h or 7d'),
        until: time('or until this time'),
        note: text('why', 500, 0),
      }),
    },
    Type.Object({ ...Allow.properties, ...Swept, previous: orNull(Allow), ended_release: FLAG }),
  ),
  'allow --remove': operation(
    'end an allow, so that live evidence lists it again',
    { domain: value },
    Type.Object({ domain: TEXT, ...Swept, previous: Allow }),
  ),

  'held list': operation(
    'show what is held, newest first',
    optional({ kind }),
    Type.Array(
      Type.Object({
        kind: KindChoice,
        domain: TEXT,
        type: ThreatTypeName,
        score: NUMBER,
        reason: TEXT,
        why: TEXT,
        rank: NUMBER_OR_NULL,
        would_list: TEXT,
        held_at: TIME,
      }),
    ),
  ),
  'held release': operation(
    'let a held name or URL past the guard, for as long as the evidence that it has now lasts',
    { domain: value },
    Type.Object({ domain: TEXT, listed: FLAG }),
  ),
  'held releases': operation(
    'show the names that were let past the guard',
    {},
    Type.Array(Type.Object({ domain: TEXT, created_at: TIME, sources: TEXTS })),
  ),
  'held unrelease': operation(
    'put a released name back under the guard',
    { domain: value },
    Type.Object({ domain: TEXT, retracted: FLAG }),
  ),
  'review list': operation(
    'show the names that need a decision, the most urgent first, or search all unlisted names',
    {
      ...optional({
        q: text('part of a name, URL or address', 8192),
        kind,
        reason: choice(REVIEW_REASONS, { description: 'only those that are unlisted or doubted for this reason' }),
        source: text("only this source's", 300),
        dismissed: flag('those that were dismissed instead'),
        all: flag(
          'also the names that need no decision; the default with a search text, a reason, a source or dismissed',
        ),
      }),
      ...PAGING,
    },
    pageOf(Waiting),
  ),
  'review confirm': operation(
    'list held or weak names on your own word',
    {
      domains,
      ...optional({
        protected: flag('the one name given is a top site or a platform, and you mean to block all of it'),
      }),
    },
    Type.Object({
      domains: TEXTS,
      skipped: Type.Array(TEXT, { description: 'Those of several that no longer wait for review.' }),
    }),
  ),
  'review dismiss': operation(
    'leave names unlisted, and take them out of review',
    { domains },
    Type.Object({ domains: TEXTS }),
  ),
  'review restore': operation('put dismissed names back into review', { domains }, Type.Object({ domains: TEXTS })),
  'appeals list': operation(
    'show the 200 oldest open appeals',
    optional({ q: text('part of a name', 8192) }),
    Type.Array(
      Type.Object({
        ...Appeal.properties,
        parents: Type.Array(TEXT, { description: 'Listed parents, which approving takes off too.' }),
      }),
    ),
  ),
  'appeals decide': operation(
    'approve an appeal, which allows its name, or reject it',
    {
      id: text("the appeal's id"),
      status: choice(['approved', 'rejected']),
      ...optional({ answer: text('for the appellant', 2000, 0) }),
    },
    Appeal,
  ),

  'protection list': operation(
    'show the protection lists',
    {},
    Type.Array(Type.Object({ list: TEXT, kind: TEXT, entries: NUMBER })),
  ),
  protect: operation(
    'teach the guard more innocent names or shared addresses, and take them off the list',
    {
      list: text("the protection list's name", 300),
      ...optional({
        as: choice(['sites', 'platforms', 'addresses'], {
          description: 'sites (held with all their hosts), platforms (tenants are judged alone) or addresses',
        }),
        label: addressLabel,
        encoding: text('for a file that is not UTF-8, such as windows-1251'),
      }),
    },
    Type.Object({ list: TEXT, sites: NUMBER, platforms: NUMBER, addresses: NUMBER, skipped: NUMBER, ...Swept }),
  ),
  'protect --remove': operation(
    'forget a protection list',
    { list: text('its name', 300) },
    Type.Object({ list: TEXT, ...Swept }),
  ),
};
