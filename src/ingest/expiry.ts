import { faded, statedEnd } from '../core/evidence.js';
import type { Filed } from '../store/evidence.js';
import { deleteEvidence, saveEvidence, subjectsById } from '../store/evidence.js';
import { setAsideEvidence } from '../store/lapsed.js';
import { judge } from './judge.js';
import type { Transaction } from './transaction.js';

/**
 * Deletes the subjects' expired evidence, and judges them again. If a feed still includes an entry whose last sighting
 * has grown old, the evidence is weakened to a hint instead.
 */
export async function endEvidence(transaction: Transaction, ids: readonly number[]): Promise<void> {
  const { session, now, policy } = transaction;
  const subjects = await subjectsById(session, ids);
  const ended = subjects.flatMap((subject) =>
    subject.evidence.filter(({ expiresAt }) => expiresAt <= now).map((item): Filed => [subject, item]),
  );
  const hints = ended.flatMap(([subject, item]): Filed[] =>
    item.kept && statedEnd(item) > now ? [[subject, faded(item, policy)]] : [],
  );
  await deleteEvidence(session, ended);
  await saveEvidence(session, hints);
  for (const subject of subjects) subject.evidence = subject.evidence.filter(({ expiresAt }) => expiresAt > now);
  for (const [subject, hint] of hints) subject.evidence.push(hint);
  await judge(transaction, subjects, 'time');
  await setAsideEvidence(
    session,
    ended.map(([, item]) => item),
  );
}
