import { lineageOf } from '../core/domain.js';
import { Failure } from '../core/failure.js';
import { describeHold } from '../core/guard.js';
import { isoTime, isoTimeOrNull, NEVER } from '../core/time.js';
import { clearOverLimit } from '../store/evidence.js';
import { allowRules, deleteRule } from '../store/guard-rules.js';
import { judgedBelow } from '../store/threats.js';
import { unlistedAmong } from '../store/unlisted.js';
import { changed, type Judgement, judgeAgain } from './judge.js';
import type { Ledger, Step } from './transaction.js';
import { guardSignature } from './sweep.js';

/** Keeps a name, its subdomains and its parents off the list. Gives the names that this retracted. */
export function allow(ledger: Ledger, domain: string, duration?: number): Promise<string[]> {
  return ledger.write((step) => allowIn(ledger, step, domain, duration));
}

export async function allowIn(ledger: Ledger, step: Step, domain: string, duration?: number): Promise<string[]> {
  const expiresAt = duration === undefined ? NEVER : step.now + duration;
  await step.session.upsert('guardRules', [{ kind: 'allow', list: '', value: domain, createdAt: step.now, expiresAt }]);
  await deleteRule(step.session, { kind: 'release', value: domain });
  return changed(await applyRule(ledger, step, await familyOf(step, domain)), 'removed');
}

export async function allowRecords({ store, clock }: Ledger) {
  return (await allowRules(store))
    .filter((rule) => rule.expiresAt > clock())
    .map((rule) => ({
      domain: rule.value,
      created_at: isoTime(rule.createdAt),
      expires_at: isoTimeOrNull(rule.expiresAt),
    }));
}

/** Ends an allow. Gives the names that live evidence then listed again. */
export function removeAllow(ledger: Ledger, domain: string): Promise<string[]> {
  return ledger.write(async (step) => {
    if (!(await deleteRule(step.session, { kind: 'allow', value: domain }))) {
      throw new Failure(`${domain} is not on the allowlist; "reefbell allow --list" shows what is.`);
    }
    return changed(await applyRule(ledger, step, await familyOf(step, domain)), 'added');
  });
}

/** Lets one held name past the guard's protections or a sensor's limit. */
export function release(ledger: Ledger, domain: string): Promise<Judgement | undefined> {
  return ledger.write((step) => releaseIn(ledger, step, domain));
}

export async function releaseIn(ledger: Ledger, step: Step, domain: string): Promise<Judgement | undefined> {
  const [{ reason = 'weak', because = '' } = {}] = await unlistedAmong(step.session, [domain]);
  if (reason === 'weak')
    throw new Failure(`${domain} is not held; "reefbell explain ${domain}" shows where it stands.`);
  if (reason === 'allowed') {
    const remedy = `"reefbell allow --remove ${because}" ends that`;
    throw new Failure(`${domain} is held because it is ${describeHold(domain, { reason, because })}; ${remedy}.`);
  }
  if (reason !== 'sensor limit') {
    const rule = { kind: 'release', list: '', value: domain, createdAt: step.now, expiresAt: NEVER } as const;
    await step.session.upsert('guardRules', [rule]);
  }
  await clearOverLimit(step.session, domain);
  return (await applyRule(ledger, step, [domain]))[0];
}

async function familyOf({ session }: Step, domain: string): Promise<string[]> {
  return [...lineageOf(domain), ...(await judgedBelow(session, domain))];
}

/** The rule and its effects share a transaction, so it leaves nothing for a sweep to do. */
async function applyRule(ledger: Ledger, step: Step, affected: string[]): Promise<Judgement[]> {
  const wasSwept = step.state.sweptGuard === guardSignature(step.state);
  await ledger.reloadGuard(step);
  if (wasSwept) step.state.sweptGuard = guardSignature(step.state);
  return judgeAgain(step, affected, 'expired');
}
