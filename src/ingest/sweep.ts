import { createHash } from 'node:crypto';
import { builtInKnowledge } from '../core/known/index.js';
import { DEFAULT_POLICY, type Policy } from '../core/policy.js';
import { subjectsAfter } from '../store/evidence.js';
import { readState, updateState } from '../store/state.js';
import type { State } from '../store/tables.js';
import { activeDomainsAfter } from '../store/threats.js';
import { type Held, heldAfter } from '../store/unlisted.js';
import { changed, judgeAgain } from './judge.js';
import { CHORE_SIZE, type Ledger } from './transaction.js';
import { pages } from './pages.js';

export interface Swept {
  retracted: string[];
  listed: string[];
}

let builtInDigest: string | undefined;

/** Changes with the operator's rules, and with an upgrade that brings new built-in lists. */
export function guardSignature(state: State): string {
  builtInDigest ??= createHash('sha256').update(JSON.stringify(builtInKnowledge())).digest('hex').slice(0, 12);
  return `${builtInDigest}-${state.guardVersion}`;
}

/** Brings listed and held names in line with the guard. It is marked done last, so a killed sweep is run again. */
export async function sweepGuard(ledger: Ledger, signal?: AbortSignal): Promise<Swept> {
  const { store } = ledger;
  const swept: Swept = { retracted: [], listed: [] };
  const before = await readState(store);
  if (before.sweptGuard === guardSignature(before)) return swept;
  const { guard, state } = await ledger.current();

  async function settle(domains: string[]): Promise<void> {
    if (domains.length === 0) return;
    const judgements = await ledger.write((step) => judgeAgain(step, domains, 'expired'));
    swept.retracted.push(...changed(judgements, 'removed'));
    swept.listed.push(...changed(judgements, 'added'));
  }

  for await (const page of pages((last?: string) => activeDomainsAfter(store, last ?? '', CHORE_SIZE), signal)) {
    await settle(page.filter((domain) => guard.check(domain)));
  }
  for await (const page of pages((last?: Held) => heldAfter(store, last?.domain ?? '', CHORE_SIZE), signal)) {
    const stale = page.filter((held) => (guard.check(held.domain)?.reason ?? 'sensor limit') !== held.reason);
    await settle(stale.map((held) => held.domain));
  }
  await store.write((session) => updateState(session, { sweptGuard: guardSignature(state) }));
  return swept;
}

/** Scores everything again after the operator changed a scoring setting. */
export async function sweepPolicy(ledger: Ledger, signal?: AbortSignal): Promise<void> {
  const { store, policy } = ledger;
  const signature = scoringOf(policy);
  if (((await readState(store)).sweptPolicy || scoringOf(DEFAULT_POLICY)) === signature) return;
  for await (const page of pages((last?: string) => subjectsAfter(store, last ?? '', CHORE_SIZE), signal)) {
    await ledger.write((step) => judgeAgain(step, page, 'expired'));
  }
  await store.write((session) => updateState(session, { sweptPolicy: signature }));
}

function scoringOf({ threshold, hintCeiling, trust }: Policy): string {
  return [threshold, hintCeiling, trust.operator, trust.member].join(' ');
}
