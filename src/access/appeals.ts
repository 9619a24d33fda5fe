import type { Audience } from '../core/audience.js';
import { Failure } from '../core/failure.js';
import { isoTime, isoTimeOrNull } from '../core/time.js';
import { findAppeal, openAppealsFor } from '../store/appeals.js';
import type { Session, Store } from '../store/store.js';
import type { Appeal } from '../store/tables/access.js';
import { threatsOver } from '../store/threats.js';
import { hashOf, newId, newSecret } from './secrets.js';

const MOST_FOR_A_DOMAIN = 20;

/** Stores an appeal for the operator to decide, without changing the list. Returns the token of its status link. */
export function fileAppeal(
  store: Store,
  given: Pick<Appeal, 'domain' | 'message' | 'contact'>,
  audience: Audience,
  now: number,
): Promise<string> {
  return store.write(async (session) => {
    // The appeal is filed against the listed parent, so that the operator sees what approving it would really remove.
    const threats = await threatsOver(session, given.domain, audience);
    // Approving an appeal for a URL's listed host takes the URL off too.
    const domain = threats.find(({ kind }) => kind === threats.at(-1)?.kind)?.value;
    if (!domain) throw new Failure(`${given.domain} is not listed, so there is nothing to appeal.`);
    if ((await openAppealsFor(session, domain)).length >= MOST_FOR_A_DOMAIN)
      throw new Failure(`${domain} has many appeals waiting already; the operator will see them.`);
    const token = newSecret('');
    await session.upsert('appeals', [
      {
        ...given,
        domain,
        id: newId('app'),
        hash: hashOf(token),
        status: 'open',
        answer: '',
        createdAt: now,
        decidedAt: null,
        toldAt: null,
      },
    ]);
    return token;
  });
}

export function appealWith(session: Session, token: string): Promise<Appeal | undefined> {
  return findAppeal(session, 'hash', hashOf(token));
}

export function appealRecord({ id, domain, status, message, contact, answer, createdAt, decidedAt }: Appeal) {
  return {
    id,
    domain,
    status,
    message,
    contact,
    answer,
    created_at: isoTime(createdAt),
    decided_at: isoTimeOrNull(decidedAt),
  };
}
