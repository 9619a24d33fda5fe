import { Type } from '@sinclair/typebox';
import { ROLES } from '../../core/principal.js';
import { choice, orNull } from '../common.js';
import { Account, LogPage, MadeItem } from './access.js';
import { FLAG, flag, listOf, NUMBER, operation, optional, PAGING, TEXT, TEXTS, TIME, text } from './fields.js';
import { Detail as ProfileDetail } from './profiles.js';

const email = text("the account's address", 254);
const person = text("the person's address", 254);
const role = choice(ROLES, { description: ROLES.join(', ') });
const only = listOf(
  text('an address', 254),
  "limit a provider's person to these accounts, separated by commas; an empty list ends the limit",
  1000,
);
const keep = flag('end nothing that the person made');

const Member = Type.Object({
  email: Type.String({ description: "The account's address." }),
  person: TEXT,
  role,
  /** Null for a person who is not limited to some accounts. */
  only: orNull(TEXTS),
  has_second_factor: FLAG,
  has_password: FLAG,
  joined_at: TIME,
});

const made = Type.Array(MadeItem, { description: 'What the person had made in a role that they have now lost.' });

const Customer = Type.Object({
  id: TEXT,
  email: TEXT,
  name: TEXT,
  provider: TEXT,
  profiles: Type.Array(Type.Object({ id: TEXT, name: TEXT })),
  open_alerts: NUMBER,
  urgent_alerts: NUMBER,
  silent_sensors: NUMBER,
  pending_sensors: NUMBER,
  resolvers_behind: NUMBER,
  allow_requests: NUMBER,
  is_set_up: flag('Whether a sensor, a resolver or a device has used any of its profiles.'),
  needs_attention: FLAG,
});

export const TEAM_OPERATIONS = {
  'members list': operation('show the people and their roles', optional({ email }), Type.Array(Member)),
  'members add': operation(
    'give a person a role in an account at once, with no invitation',
    { email, person, role, ...optional({ only }) },
    Member,
  ),
  'members invite': operation(
    'make a one-time link that gives a person a role in an account',
    { person, role, ...optional({ email, only }) },
    Type.Object({ email: TEXT, person: TEXT, role, link: TEXT }),
  ),
  'members set': operation(
    "change a person's role, or the accounts that they are limited to",
    { person, ...optional({ email, role, only, keep }) },
    Type.Object({ ...Member.properties, made }),
  ),
  'members remove': operation(
    'take a person out of an account, and end their sign-ins and keys',
    { person, ...optional({ email, keep }) },
    Type.Object({ email: TEXT, person: TEXT, made }),
  ),
  'customers list': operation(
    "show providers' customers, starting with those that need attention",
    optional({ email: text("the provider's address", 254) }),
    Type.Array(Customer),
  ),
  'customers add': operation(
    "make a customer's account and its first profile",
    {
      customer: text("an address for the customer's account, which this service must not know yet", 254),
      name: text('what to call the customer and its profile'),
      ...optional({
        email: text("the provider's address", 254),
        parent: text("the id of one of the provider's profiles, for the new profile to inherit from"),
      }),
    },
    Type.Object({ id: TEXT, email: TEXT, name: TEXT, profile: ProfileDetail }),
  ),
  'customers remove': operation(
    'delete a customer, or let it go on Free if it has an owner of its own',
    { customer: text("the customer's address", 254) },
    Type.Object({ email: TEXT, deleted: FLAG, made }),
  ),
  'accounts settings': operation(
    'change what an account is called, or whether its people need a second factor',
    optional({
      email,
      name: text('what to call the account', 200, 0),
      require_second_factor: flag('let a role in the account count only for a person who has a second factor'),
    }),
    Account,
  ),
  'accounts log': operation(
    'show who changed what in one account, newest first',
    { ...optional({ email }), ...PAGING },
    LogPage,
  ),
  'accounts usage': operation(
    "show the API requests that counted against an account's plan on each of the last 30 days",
    optional({ email }),
    Type.Array(Type.Object({ start: TIME, live: NUMBER, test: NUMBER })),
  ),
};
