import { Type } from '@sinclair/typebox';
import { THREAT_TYPES } from '../../core/threat.js';
import { AudienceName, choice, orNull, ThreatContext, ThreatRecord, ThreatTypeName } from '../common.js';
import {
  duration,
  FLAG,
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
export const owner = text("for an operator: the account that it is for; without it, the operator's own", 254);

const settings = optional({
  type: listOf(choice(THREAT_TYPES), 'only these types, separated by commas'),
  min_confidence: share('only threats with this confidence or more'),
  from: listOf(
    text('an address or a range'),
    'addresses or ranges that may transfer the zone without its key, separated by commas',
    50,
  ),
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
  from: TEXTS,
  notify: TEXTS,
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

const Detail = Type.Object({
  ...Profile.properties,
  token: Type.String({ description: 'A list token.' }),
  tsig: Type.Object({ name: TEXT, algorithm: TEXT, secret: TEXT }),
  old_secrets_until: TIME_OR_NULL,
  /** Where resolvers reach the zone server, as HOST:PORT. Null while there is none. */
  dns: TEXT_OR_NULL,
  entries: Type.Array(Entry),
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

const Changed = Type.Object({
  id: TEXT,
  domain: TEXT,
  entry: orNull(Entry),
  previous: orNull(Entry),
  warning: TEXT_OR_NULL,
});
const entry = { id, domain, ...optional({ for: duration('for this long only, such as 12h or 7d') }) };

export const PROFILE_OPERATIONS = {
  'profiles list': operation('show the profiles', optional({ email: owner }), Type.Array(Profile)),
  'profiles add': operation(
    "make a network's own list, with its token, zone and key",
    { name: text('what to call it'), ...optional({ email: owner }), ...settings },
    Detail,
  ),
  'profiles show': operation(
    "show a profile's secrets, its own names, and when its resolvers last fetched",
    { id },
    Detail,
  ),
  'profiles set': operation(
    'change a profile',
    { id, ...optional({ name: text('what to call it') }), ...settings },
    Detail,
  ),
  'profiles rotate': operation(
    'give a profile a new token and key',
    { id, ...optional({ grace: duration('how long the old ones still work; 24h by default') }) },
    Detail,
  ),
  'profiles remove': operation('delete a profile, with its token and zone', { id }, Type.Object({ id: TEXT })),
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
      /** The name with `www.` before it, if only that is blocked. */
      blocked_www: TEXT_OR_NULL,
      why: TEXT,
      threat: orNull(ThreatRecord),
      context: ThreatContext,
      entry: orNull(Entry),
      /** What to tell someone who is about to block it. */
      warning: TEXT_OR_NULL,
    }),
  ),
};
