import { findAccount, hasOperatorWithPassword } from '../store/accounts.js';
import type { Store } from '../store/store.js';
import { OPERATOR_EMAIL, saveAccount } from './accounts.js';
import { invite } from './invites.js';
import { issueKey } from './keys.js';

export interface FirstSecrets {
  live: string;
  test: string;
  /** The token of the link that creates the first operator. */
  invite: string;
}

/** Makes the first keys and the first invitation, once in a store's life. */
export function issueFirstSecrets(store: Store, now: number): Promise<FirstSecrets | undefined> {
  return store.write(async (session) => {
    if ((await findAccount(session, OPERATOR_EMAIL))?.operator || (await hasOperatorWithPassword(session)))
      return undefined;
    const changes = { plan: 'enterprise', operator: 1, passwordHash: null } as const;
    const { id: accountId } = await saveAccount(session, OPERATOR_EMAIL, changes, now);
    const live = await issueKey(session, { accountId, kind: 'live', name: 'first start' }, now);
    const test = await issueKey(session, { accountId, kind: 'test', name: 'first start' }, now);
    return {
      live: live.secret,
      test: test.secret,
      invite: await invite(session, { email: null, operator: true }, now),
    };
  });
}
