import { Type } from '@sinclair/typebox';
import { AUDIENCES } from '../../core/audience.js';
import { PLANS } from '../../core/plans.js';
import { ROLES } from '../../core/principal.js';
import { AudienceName, choice, orNull } from '../common.js';
import {
  duration,
  FLAG,
  flag,
  NUMBER,
  NUMBER_OR_NULL,
  operation,
  optional,
  PAGING,
  pageOf,
  TEXT,
  TEXT_OR_NULL,
  TIME,
  TIME_OR_NULL,
  text,
  whole,
} from './fields.js';
import { sourceAudience, Withdrawn } from './sources.js';

export const NO_PROVIDER = 'none';

const id = text('its id');
const email = text("the account's address", 254);
const plan = choice(PLANS, { description: PLANS.join(', ') });
const hourly_listings = whole(
  'new listings that it may cause in an hour; the rest are held. 0 makes it only count blocks',
);

const Sensor = Type.Object({
  id: TEXT,
  name: TEXT,
  email: TEXT_OR_NULL,
  status: choice(['pending', 'approved', 'revoked']),
  profile: TEXT_OR_NULL,
  is_resolver: flag('It stands for the lookups that the server resolves for that profile.'),
  health: TEXT_OR_NULL,
  last_heard_at: TIME_OR_NULL,
  lines_read: NUMBER_OR_NULL,
  lines_understood: NUMBER,
  spooled_batches: NUMBER,
  hourly_listings: NUMBER,
});
const SensorWithToken = Type.Object({ ...Sensor.properties, token: TEXT });

const KeyKind = choice(['live', 'test', 'list', 'admin', 'manage']);
const Key = Type.Object({
  id: TEXT,
  email: TEXT,
  kind: KeyKind,
  name: TEXT,
  hint: TEXT,
  status: choice(['active', 'revoked', 'expired']),
  created_at: TIME,
  expires_at: TIME_OR_NULL,
  last_used_at: TIME_OR_NULL,
});

export const Account = Type.Object({
  id: TEXT,
  email: TEXT,
  name: Type.String({ description: 'What its provider calls the account, or empty.' }),
  has_account: flag('False for a person who only belongs to other accounts.'),
  provider: TEXT_OR_NULL,
  requires_second_factor: FLAG,
  verified: FLAG,
  plan,
  per_minute: NUMBER,
  per_day: NUMBER_OR_NULL,
  streams: NUMBER,
  has_own_limits: FLAG,
  suspended: FLAG,
  operator: FLAG,
  audience: AudienceName,
  subscription: orNull(choice(['active', 'ending', 'past_due', 'lapsed'])),
  created_at: TIME,
});

export const MadeItem = Type.Object({
  kind: choice(['key', 'profile', 'sensor', 'webhook', 'invitation']),
  id: TEXT,
  name: TEXT,
  ended: FLAG,
});

export const LogPage = pageOf(Type.Object({ id: NUMBER, at: TIME, actor: TEXT, action: TEXT, subject: TEXT }));

export const ACCESS_OPERATIONS = {
  'sensors list': operation('show the sensors and their health', optional({ email }), Type.Array(Sensor)),
  'sensors add': operation(
    "make a sensor and its token; with no address it is the operator's own",
    {
      name: text('what to call it'),
      ...optional({
        email: text("make it this member's, and the account if that is new", 254),
        hourly_listings,
        audience: sourceAudience,
        profile: text('match the list of this profile, which must be of the same account'),
        pending: flag("leave a member's sensor unapproved, so that it counts for nothing yet"),
      }),
    },
    SensorWithToken,
  ),
  'sensors set': operation('change a sensor', { id, hourly_listings }, Sensor),
  'sensors tie': operation(
    "have a sensor match a profile's list, or with no profile its account's",
    { id, ...optional({ profile: text("the id of one of its account's profiles") }) },
    Sensor,
  ),
  'sensors approve': operation("let a member's sensor count", { id }, Sensor),
  'sensors rotate': operation('give a sensor a new token, and stop the old one', { id }, SensorWithToken),
  'sensors revoke': operation(
    'stop a sensor, and take back its evidence, links and counts',
    { id },
    Type.Object({ id: TEXT, name: TEXT, status: TEXT, ...Withdrawn }),
  ),

  'keys list': operation('show the keys, without their secrets', optional({ email }), Type.Array(Key)),
  'keys create': operation(
    'make a key; an operator also makes its account, if that is new',
    {
      ...optional({
        email,
        plan: choice(PLANS, { description: `also put the account on this plan: ${PLANS.join(', ')}` }),
        test: flag('a test key, for the sandbox'),
        list: flag('a list token, for one sinkhole'),
        admin: flag("an admin key, for the operator's API; the account must be an operator's"),
        manage: flag('a manage key, which acts as the person with this address under /v1/account'),
        name: text('what it is for'),
      }),
    },
    Type.Object({ id: TEXT, key: TEXT, kind: KeyKind, name: TEXT, email: TEXT, plan, suspended: FLAG }),
  ),
  'keys rename': operation(
    'change what a key is called',
    { id, ...optional({ name: Type.String({ maxLength: 200, description: 'what it is for' }) }) },
    Type.Object({ id: TEXT, name: TEXT }),
  ),
  'keys rotate': operation(
    'make a new key in place of one',
    { id, ...optional({ grace: duration('how long the old one still works; 24h by default') }) },
    Type.Object({ id: TEXT, key: TEXT, kind: KeyKind, old_id: TEXT, old_expires_at: TIME }),
  ),
  'keys revoke': operation('stop a key at once', { id }, Type.Object({ id: TEXT, status: TEXT })),

  'accounts list': operation(
    'show the accounts',
    optional({ q: text('part of an address', 254), limit: whole('only this many, the newest', 1) }),
    Type.Array(Account),
  ),
  'accounts set': operation(
    'change an account; a new plan drops the limits set for the old one',
    {
      email,
      ...optional({
        plan,
        audience: choice(AUDIENCES, {
          description: 'public, or internal to give it the list that is judged on all evidence',
        }),
        per_minute: whole('requests a minute, or "unlimited"', 1),
        per_day: whole('requests a day, or "unlimited"', 1),
        streams: whole('streams at once, or "unlimited"', 1),
        plan_limits: flag("go back to the plan's own limits"),
        operator: flag('make it an operator'),
        suspend: flag('stop all its credentials'),
        resume: flag('end a suspension'),
        provider: text(
          `the address of the account whose people and plan this account shares, or "${NO_PROVIDER}"`,
          254,
        ),
        reset_second_factor: flag("remove the person's second factor, for someone who is locked out"),
        keep: flag('when people are suspended or lose a role, end nothing that they made'),
      }),
    },
    Type.Object({
      ...Account.properties,
      made: Type.Array(MadeItem, { description: 'After a suspension or a lost role, what the person had made.' }),
    }),
  ),
  'accounts invite': operation(
    "make a one-time link that sets an account's password, and makes the account if it is new",
    {
      email,
      ...optional({
        operator: flag('whoever uses the link becomes an operator'),
        new_owner: flag('if someone signed up with the address and never verified it, end all that the account holds'),
      }),
    },
    Type.Object({ email: TEXT, operator: FLAG, link: TEXT }),
  ),
  'invitations list': operation(
    'show the one-time links that still work',
    optional({ email }),
    Type.Array(
      Type.Object({
        id: TEXT,
        email: TEXT_OR_NULL,
        operator: FLAG,
        /** `account` and `role` are null for a link that only sets a password. */
        account: TEXT_OR_NULL,
        role: orNull(choice(ROLES)),
        expires_at: TIME,
      }),
    ),
  ),
  'invitations withdraw': operation('stop a one-time link', { id }, Type.Object({ id: TEXT })),
  log: operation(
    'show who changed what, newest first',
    { ...optional({ q: text('part of a subject, an action or an actor', 500) }), ...PAGING },
    LogPage,
  ),
};
