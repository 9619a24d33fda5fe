import { BOTH } from '../core/audience.js';
import { distinct } from '../core/collections.js';
import { Failure, Missing } from '../core/failure.js';
import { describeHold } from '../core/hold-words.js';
import { coversOf, kindOf } from '../core/kinds/index.js';
import type { Oversight } from '../core/progress.js';
import { NEVER } from '../core/time.js';
import type { Ingest } from '../ingest/ingest.js';
import { changed, judgeAgain, judgeAmended } from '../ingest/judge.js';
import { owning } from '../ingest/own-work.js';
import { type Swept, sweepBelow } from '../ingest/sweep.js';
import type { Transaction } from '../ingest/transaction.js';
import { dropCampaignsOf } from '../store/campaigns.js';
import { evidenceAbout } from '../store/evidence.js';
import { deleteRules, endedAllowRules, saveRules } from '../store/guard-rules.js';
import { setAsideIfUncertain } from '../store/lapsed.js';
import { findSource, VISITORS_SOURCE } from '../store/sources.js';
import { unlistedAmong } from '../store/unlisted.js';

export interface AllowOptions extends Oversight {
  until?: number;
  note?: string;
  /** Runs inside the transaction that stores the rule, so that the caller's own writes commit with the rule. */
  alongside?(transaction: Transaction, hasEndedRelease: boolean): Promise<void>;
}

/**
 * Keeps a value off the list, together with everything below it (such as subdomains) and everything that would block it
 * (such as parent domains). Returns the values that were taken off the list.
 */
export async function allow(
  ingest: Ingest,
  value: string,
  { until = NEVER, note, alongside, ...oversight }: AllowOptions = {},
): Promise<string[]> {
  const swept = await changeAllow(ingest, value, oversight, async (transaction) => {
    const { session, now } = transaction;
    await alongside?.(transaction, (await deleteRules(session, [{ kind: 'release', value }])) > 0);
    if (kindOf(value).name === 'domain') await dropCampaignsOf(session, [{ value, audiences: BOTH }]);
    await saveRules(session, [
      {
        kind: 'allow',
        list: '',
        value,
        note,
        createdAt: now,
        expiresAt: until,
      },
    ]);
  });
  return swept.retracted;
}

/**
 * Changes an allow rule. The value and its parents are judged again in the same transaction. There may be many values
 * below it, so those are judged afterwards in small transactions.
 */
function changeAllow(
  ingest: Ingest,
  value: string,
  oversight: Oversight,
  change: (transaction: Transaction) => Promise<void>,
): Promise<Swept> {
  return owning(ingest, `allow ${value}`, oversight.signal, async () => {
    const above = await ingest.transactions.run(async (transaction) => {
      await change(transaction);
      await transaction.session.upsert('unsweptAllows', [{ value }]);
      return judgeAgain(transaction, coversOf(value));
    });
    const below = await sweepBelow(ingest, value, oversight);
    return {
      retracted: changed(above, 'removed').concat(below.retracted),
      listed: changed(above, 'added').concat(below.listed),
    };
  });
}

/** Removes an allow. Returns the values that are listed again because they still have live evidence. */
export async function removeAllow(ingest: Ingest, value: string, oversight: Oversight = {}): Promise<string[]> {
  const swept = await changeAllow(ingest, value, oversight, async ({ session }) => {
    if ((await deleteRules(session, [{ kind: 'allow', value }])) === 0)
      throw new Missing(`${value} is not on the allowlist; "reefbell allow --list" shows what is.`);
  });
  return swept.listed;
}

/** Ends an expired allow, unless the allow was renewed or removed after the caller found it. */
export async function expireAllow(ingest: Ingest, value: string, oversight: Oversight): Promise<void> {
  await changeAllow(ingest, value, oversight, async ({ session, now }) => {
    const ended = (await endedAllowRules(session, now)).filter((rule) => rule.value === value);
    await deleteRules(session, ended);
    await setAsideIfUncertain(session, 'allow', ended, ({ value }) => value);
  });
}

/**
 * Releases a value that the guard or a sensor's hourly limit is holding back, for as long as its evidence lasts.
 * Returns whether the value is now listed.
 */
export function release(ingest: Ingest, value: string): Promise<boolean> {
  return ingest.transactions.run((transaction) => releaseIn(transaction, value));
}

export async function releaseIn(transaction: Transaction, value: string): Promise<boolean> {
  const [{ reason = 'weak', because = '' } = {}] = await unlistedAmong(transaction.session, [value]);
  if (reason === 'weak') throw new Failure(`${value} is not held; "reefbell explain ${value}" shows where it stands.`);
  if (reason === 'allowed') {
    const remedy = `"reefbell allow --remove ${because}" ends that`;
    throw new Failure(`${value} is held because it is ${describeHold(value, { reason, because })}; ${remedy}.`);
  }
  if (reason === 'shared address')
    throw new Failure(`${value} is ${describeHold(value, { reason, because })}, and such an address is never listed.`);
  if (reason !== 'sensor limit') {
    const { session, now } = transaction;
    const sourceIds = distinct((await evidenceAbout(session, value)).map(({ sourceId }) => sourceId));
    // Anyone can renew a visitor's report, so such a report must not keep a release alive once the real sources end.
    const visitors = sourceIds.length > 1 ? await findSource(session, VISITORS_SOURCE) : undefined;
    const note = sourceIds.filter((id) => id !== visitors?.id).join(' ');
    await saveRules(session, [{ kind: 'release', list: '', value, note, createdAt: now, expiresAt: NEVER }]);
  }
  const judgement = await judgeAmended(transaction, value, (item) => ({ ...item, overLimit: 0 }));
  return judgement?.verdicts.internal.outcome === 'listed';
}

/** Makes the guard apply to a released value again. Returns whether that took the value off the list. */
export function endRelease({ transactions }: Ingest, value: string): Promise<boolean> {
  return transactions.run(async (transaction) => {
    if ((await deleteRules(transaction.session, [{ kind: 'release', value }])) === 0)
      throw new Missing(`${value} has no release; "reefbell held releases" shows the names that have one.`);
    return changed(await judgeAgain(transaction, [value]), 'removed').length > 0;
  });
}
