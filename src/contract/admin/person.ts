import { Type } from '@sinclair/typebox';
import { ROLES } from '../../core/principal.js';
import { choice } from '../common.js';
import { FLAG, flag, NUMBER, operation, optional, TEXT, text } from './fields.js';

const email = text("the account's address", 254);
const password = text('your present password');
const code = text('a code from your authenticator app, or a recovery code', 50);

const Done = Type.Object({});
const RecoveryCodes = Type.Object({
  recovery_codes: Type.Array(TEXT, { description: 'Each works once. They are shown only now.' }),
});
const StripePage = Type.Object({ url: TEXT });

const Membership = Type.Object({
  id: TEXT,
  email: TEXT,
  name: TEXT,
  role: choice(ROLES),
  through: Type.String({
    description: "The account that gives the role: this account's own address, or its provider's.",
  }),
  locked: flag('The account requires a second factor, and the person has none yet.'),
});

export const PERSON_OPERATIONS = {
  me: operation(
    'show who you are, and the accounts that you belong to',
    {},
    Type.Object({
      email: TEXT,
      verified: FLAG,
      has_account: flag('Whether there is an account at your own address.'),
      has_second_factor: FLAG,
      recovery_codes_left: NUMBER,
      accounts: Type.Array(Membership, {
        description: "A provider's customers are left out where the provider is shown.",
      }),
    }),
  ),
  'password change': operation(
    'change your password, and sign your other browsers out',
    { current: password, password: text('the new password') },
    Done,
  ),
  'invitation accept': operation(
    'accept an invitation to an account',
    { token: text("what follows the # in the invitation's link", 100) },
    Type.Object({ id: TEXT, email: TEXT }),
  ),
  'account leave': operation('leave an account', { email }, Done),
  'account open': operation('make a Free account at your own address, if you have none', {}, Type.Object({ id: TEXT })),
  'sign-in delete': operation(
    'leave every account, and delete your sign-in and the account at your own address',
    { password, ...optional({ code }) },
    Done,
  ),
  'second factor begin': operation(
    'get a secret for your authenticator app',
    { password },
    Type.Object({ secret: TEXT, uri: TEXT }),
  ),
  'second factor confirm': operation('turn your second factor on, by showing its first code', { code }, RecoveryCodes),
  'second factor codes': operation('replace your recovery codes', { password, code }, RecoveryCodes),
  'second factor remove': operation('turn your second factor off', { password, code }, Done),
  'account delete': operation(
    'delete an account and everything that it holds',
    { email, password, ...optional({ code }) },
    Done,
  ),
  'billing checkout': operation("get the address of Stripe's page for buying Pro", optional({ email }), StripePage),
  'billing portal': operation(
    "get the address of Stripe's page for changing or cancelling a subscription",
    optional({ email }),
    StripePage,
  ),
  'billing refresh': operation('ask Stripe how the subscription stands', optional({ email }), Done),
};
