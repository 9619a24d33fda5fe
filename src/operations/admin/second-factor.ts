import { revokeOwnManageKeys } from '../../access/keys.js';
import { beginSecondFactor, confirmSecondFactor, renewRecoveryCodes } from '../../access/second-factor.js';
import { deleteSecondFactor } from '../../store/second-factors.js';
import { deleteSignIns } from '../../store/sign-ins.js';
import { confirmPassword, confirmPerson } from './confirm-person.js';
import type { Handlers } from './handler.js';
import { callingPerson } from './owner.js';

export const secondFactorHandlers = {
  async 'second factor begin'({ password }, context) {
    const person = await confirmPassword(context, password);
    return context.write((session) => beginSecondFactor(session, person));
  },

  'second factor confirm': ({ code }, context) =>
    context.write(async (session, now) => {
      const { id, email } = await callingPerson(session, context);
      const codes = await confirmSecondFactor(session, id, code, now);
      // End the person's existing sessions, because those signed in with the password alone.
      await deleteSignIns(session, 'accountId', id);
      await revokeOwnManageKeys(session, id, now);
      context.note(email);
      return { recovery_codes: codes };
    }),

  async 'second factor codes'(input, context) {
    const { id, email } = await confirmPerson(context, input);
    return context.write(async (session) => {
      context.note(email);
      return { recovery_codes: await renewRecoveryCodes(session, id) };
    });
  },

  async 'second factor remove'(input, context) {
    // If an account requires a second factor, the person's role there is locked until they have set up another.
    const person = await confirmPerson(context, input);
    return context.write(async (session) => {
      await deleteSecondFactor(session, person.id);
      context.note(person.email);
      return {};
    });
  },
} satisfies Partial<Handlers>;
