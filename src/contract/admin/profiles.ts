import { Type } from '@sinclair/typebox';
import { ROLES } from '../../core/principal.js';
import { DEVICE_TEST_CODE, DEVICE_TEST_ZONE } from '../../core/test-names.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { DeviceRecord } from '../alerts.js';
import { AudienceName, choice, orNull, ThreatContext, ThreatRecord, ThreatTypeName } from '../common.js';
import {
  duration,
  FLAG,
  flag,
  listOf,
  NUMBER,
  NUMBER_OR_NULL,
  operation,
  optional,
  share,
  TEXT,
  TEXT_OR_NULL,
  TEXTS,
  TIME,
  TIME_OR_NULL,
  text,
} from './fields.js';

const id = text("the profile's id");
const domain = text('a domain name', 8192);
export const owner = text('the address of the account that it is for; without it, your own', 254);

export const NO_PARENT = 'none';
const settings = optional({
  type: listOf(choice(THREAT_TYPES), 'only these types, separated by commas'),
  min_confidence: share('only threats with this confidence or more'),
  block_campaigns: flag(
    'have filtering resolvers also block unlisted names that fit a campaign; some of those are innocent',
  ),
  parent: text(`the id of a profile whose filter, allows and blocks this profile takes, or "${NO_PARENT}"`),
  from: listOf(
    text('an address or a range'),
    'addresses or ranges that may transfer the zone without its key, separated by commas',
    50,
  ),
  clients: listOf(
    text('an address or a range'),
    "for an operator: the addresses or ranges that the server's resolver answers with this profile, separated by commas",
    200,
  ),
  history: duration('how long lookups are kept, up to 90d; 14d by default, and 0 keeps none'),
  notify: listOf(
    text('ADDRESS:PORT'),
    'for an operator: where to send NOTIFY, as ADDRESS:PORT, separated by commas',
    50,
  ),
});

const Profile = Type.Object({
  id: TEXT,
  name: TEXT,
  email: TEXT_OR_NULL,
  audience: AudienceName,
  type: Type.Array(ThreatTypeName),
  min_confidence: NUMBER,
  block_campaigns: flag('Its own setting. A profile also blocks such names if an ancestor does.'),
  parent: orNull(Type.String({ description: 'The id of the profile that this profile inherits from.' })),
  from: TEXTS,
  notify: TEXTS,
  resolver_id: Type.String({
    description:
      'Identifies the profile in DoH and DoT. Whoever has this id can resolve names, and can do nothing else.',
  }),
  clients: TEXTS,
  history_days: NUMBER,
  is_local: flag('Whether it is for the network that the server itself is on.'),
  zone: TEXT,
  serial: NUMBER,
  created_at: TIME,
});

const Entry = Type.Object({
  domain: TEXT,
  kind: choice(['allow', 'block']),
  created_at: TIME,
  expires_at: TIME_OR_NULL,
});

const ProfileName = Type.Object({ id: TEXT, name: TEXT });

export const Detail = Type.Object({
  ...Profile.properties,
  token: Type.String({ description: 'A list token.' }),
  tsig: Type.Object({ name: TEXT, algorithm: TEXT, secret: TEXT }),
  old_secrets_until: TIME_OR_NULL,
  /** Where resolvers reach the zone server, as HOST:PORT. Null while there is none. */
  dns: TEXT_OR_NULL,
  /** Where devices reach the server's filtering resolver. Null while there is none. */
  resolver: orNull(Type.Object({ plain: TEXT, tls: TEXT_OR_NULL, https: TEXT_OR_NULL })),
  resolves: flag("Whether the account's plan lets the server resolve for this profile."),
  /** When the server stops resolving for this profile. It is set once the account's plan has ended. */
  resolves_until: TIME_OR_NULL,
  link_url: Type.String({ description: "A POST to this secret address links the caller's public address." }),
  linked: orNull(Type.Object({ address: TEXT, expires_at: TIME })),
  entries: Type.Array(Entry),
  provider: orNull(Type.String({ description: "The address of its account's provider." })),
  ancestors: Type.Array(ProfileName, { description: 'Its parent, then the parent of that profile, and so on.' }),
  inherited: Type.Array(Type.Object({ ...Entry.properties, from: ProfileName }), {
    description: "The ancestors' entries that apply, because no nearer entry overrules them.",
  }),
  refusals: Type.Array(Type.Object({ address: TEXT, reason: TEXT, why: TEXT, refused_at: TIME }), {
    description: 'The last 10 addresses that were refused a zone transfer, and have not had one since.',
  }),
  resolvers: Type.Array(
    Type.Object({
      address: TEXT,
      by: choice(['transfer', 'list']),
      fetched_at: TIME,
      serial: NUMBER_OR_NULL,
      up_to_date: FLAG,
    }),
  ),
});

/** A viewer sees no secret, so these fields are left out for a viewer. */
const SECRETS = ['token', 'tsig', 'resolver_id', 'link_url'] as const;
const DetailForRole = Type.Object({
  ...Type.Omit(Detail, SECRETS).properties,
  ...optional(Type.Pick(Detail, SECRETS).properties),
  role: choice(ROLES, { description: "The caller's role for this profile." }),
});
const ProfileForRole = Type.Object({
  ...Type.Omit(Profile, SECRETS).properties,
  ...optional(Type.Pick(Profile, ['resolver_id']).properties),
});

/** The profile's allow or block entry for a name or for one of its parents. */
const CoveringEntry = orNull(Type.Object({ ...Type.Pick(Entry, ['domain', 'kind']).properties, inherited: FLAG }));

const Changed = Type.Object({
  id: TEXT,
  domain: TEXT,
  entry: orNull(Entry),
  previous: orNull(Entry),
  warning: TEXT_OR_NULL,
});
const entry = { id, domain, ...optional({ for: duration('for this long only, such as 12h or 7d') }) };

export const PROFILE_OPERATIONS = {
  'profiles list': operation('show the profiles', optional({ email: owner }), Type.Array(ProfileForRole)),
  'profiles add': operation(
    "make a network's own list, with its token, zone and key",
    { name: text('what to call it'), ...optional({ email: owner }), ...settings },
    Detail,
  ),
  'profiles show': operation(
    "show a profile's secrets, its own names, and when its resolvers last fetched",
    { id },
    DetailForRole,
  ),
  'profiles set': operation(
    'change a profile',
    { id, ...optional({ name: text('what to call it') }), ...settings },
    Detail,
  ),
  'profiles rotate': operation(
    'give a profile a new token and key',
    {
      id,
      ...optional({
        grace: duration('how long the old ones still work; 24h by default'),
        resolver: flag('replace the resolver id and the link address instead, at once'),
      }),
    },
    Detail,
  ),
  'profiles unlink': operation("stop resolving for a profile's linked address", { id }, Detail),
  'profiles activity': operation(
    "show a profile's recent blocked lookups, and the names that its users have asked for",
    { id },
    Type.Object({
      blocked: Type.Array(
        Type.Object({
          domain: TEXT,
          device: orNull(DeviceRecord),
          type: orNull(ThreatTypeName),
          why: TEXT,
          count: NUMBER,
          last_seen: TIME,
          entry: CoveringEntry,
        }),
        { description: 'The latest 1,000, newest first. `device` is null where a site does not share its clients.' },
      ),
      requests: Type.Array(Type.Object({ domain: TEXT, message: TEXT, asked_at: TIME, entry: CoveringEntry })),
    }),
  ),
  'profiles dismiss': operation(
    'turn down a request to allow a name',
    { id, domain },
    Type.Object({ id: TEXT, domain: TEXT }),
  ),
  'profiles test': operation(
    `say whether one of a profile's resolvers has just been asked for CODE.${DEVICE_TEST_ZONE}`,
    { id, code: Type.String({ pattern: `^${DEVICE_TEST_CODE}$`, description: '16 random small letters and digits' }) },
    Type.Object({ seen: FLAG }),
  ),
  'profiles remove': operation('delete a profile, with its token, zone and history', { id }, Type.Object({ id: TEXT })),
  'profiles allow': operation('take a name and its subdomains off this list alone', entry, Changed),
  'profiles allow --remove': operation("end a profile's allow", { id, domain }, Changed),
  'profiles block': operation('put a name on this list alone', entry, Changed),
  'profiles block --remove': operation("end a profile's block", { id, domain }, Changed),
  'profiles explain': operation(
    'say whether a name is blocked for a profile, and why',
    { id, domain },
    Type.Object({
      domain: TEXT,
      blocked: FLAG,
      /** The name with `www.` before it, if that host is blocked and the name itself is not listed. */
      blocked_www: TEXT_OR_NULL,
      why: TEXT,
      /** The profile whose entry or filter made the decision. Null if the decision came from the threat list alone. */
      decided_by: orNull(ProfileName),
      threat: orNull(ThreatRecord),
      context: ThreatContext,
      entry: orNull(Entry),
      /** A warning for someone who is about to block the name, for example because it is a popular site. */
      warning: TEXT_OR_NULL,
    }),
  ),
};
