import { dailyUsage } from '../../../access/usage.js';
import type { Handlers } from './handler.js';
import { requireVerified } from './verified.js';

/** An account's own keys and sensors. Each endpoint only gives an operation the shape that its page wants. */
export const credentialHandlers = {
  'GET /app/keys': async (_input, { perform, ingest, account, clock }) => ({
    keys: (await perform('keys list', {})).toReversed(),
    usage: await dailyUsage(ingest.store, account.id, clock()),
  }),

  async 'POST /app/keys/create'({ kind, name }, context) {
    requireVerified(context);
    const wanted = { test: kind === 'test', list: kind === 'list', name: name || undefined };
    const { id, key } = await context.perform('keys create', { email: context.account.email, ...wanted });
    return { id, secret: key };
  },

  'POST /app/keys/rename': (input, { perform }) => perform('keys rename', input),

  async 'POST /app/keys/rotate'({ id, grace_hours }, context) {
    requireVerified(context);
    const made = await context.perform('keys rotate', { id, grace: `${grace_hours}h` });
    return { id: made.id, secret: made.key };
  },

  'POST /app/keys/revoke': (input, { perform }) => perform('keys revoke', input),

  'GET /app/sensors': (_input, { perform }) => perform('sensors list', {}),

  async 'POST /app/sensors/offer'({ name, profile }, context) {
    requireVerified(context);
    const { id, token } = await context.perform('sensors add', {
      name,
      profile,
      email: context.account.email,
      pending: true,
    });
    return { id, secret: token };
  },

  async 'POST /app/sensors/rotate'(input, context) {
    requireVerified(context);
    const { id, token } = await context.perform('sensors rotate', input);
    return { id, secret: token };
  },

  'POST /app/sensors/revoke': (input, { perform }) => perform('sensors revoke', input),
} satisfies Partial<Handlers>;
