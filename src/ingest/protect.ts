import type { GuardRule } from '../core/guard.js';
import { eachInTurns, giveWay } from '../core/pages.js';
import type { Oversight } from '../core/progress.js';
import { NEVER } from '../core/time.js';
import { deleteRules, ruleKeyOf, rulesOfList, saveRules } from '../store/guard-rules.js';
import type { Ingest } from './ingest.js';
import { Pace } from './pace.js';
import type { Transaction } from './transaction.js';

/** Returns the name of a feed's protection list. A list from a file can't have a slash in its name, so none clashes. */
export function feedList(feedName: string): string {
  return `feed/${feedName}`;
}

/** The difference between a protection list's stored rules and its new rules. */
export interface RuleChanges {
  list: string;
  before: number;
  /** The rules that are new, or whose rank or label has changed. */
  added: GuardRule[];
  gone: GuardRule[];
}

export async function ruleChanges(
  { store }: Ingest,
  list: string,
  rules: readonly GuardRule[],
  signal?: AbortSignal,
): Promise<RuleChanges> {
  const idOf = ({ kind, value }: GuardRule): string => `${kind} ${value}`;
  const gone = new Map<string, GuardRule>();
  await eachInTurns(await rulesOfList(store, list), (rule) => gone.set(idOf(rule), rule), signal);
  const before = gone.size;
  const added: GuardRule[] = [];
  const compare = (rule: GuardRule): void => {
    const id = idOf(rule);
    const stored = gone.get(id);
    if (stored?.rank !== (rule.rank ?? 0) || stored.note !== (rule.note ?? null)) added.push(rule);
    gone.delete(id);
  };
  await eachInTurns(rules, compare, signal);
  return { list, before, added, gone: [...gone.values()] };
}

/**
 * Adds to a protection list, or replaces it, and writes only the rules that change. Call `sweepGuard` afterwards, to
 * take newly protected values off the list of threats.
 */
export async function protect(
  ingest: Ingest,
  list: string,
  rules: readonly GuardRule[],
  mode: 'add' | 'replace',
  oversight: Oversight = {},
): Promise<void> {
  const changes = await ruleChanges(ingest, list, rules, oversight.signal);
  await saveRuleChanges(ingest, mode === 'add' ? { ...changes, gone: [] } : changes, oversight);
}

export async function saveRuleChanges(
  ingest: Ingest,
  { list, added, gone }: RuleChanges,
  oversight: Oversight = {},
): Promise<void> {
  await changeRules(ingest, added, oversight, ({ session, now }, batch) =>
    saveRules(
      session,
      batch.map(({ kind, value, rank, note }) => ({ kind, list, value, rank, note, createdAt: now, expiresAt: NEVER })),
    ),
  );
  await changeRules(ingest, gone, oversight, ({ session }, batch) => deleteRules(session, batch, list));
}

/** Writes rules in the order of the table's key, so that each transaction touches few database pages. */
async function changeRules(
  { transactions }: Ingest,
  rules: readonly GuardRule[],
  { signal, onProgress }: Oversight,
  change: (transaction: Transaction, batch: GuardRule[]) => Promise<unknown>,
): Promise<void> {
  const sorted: { rule: GuardRule; key: string }[] = [];
  await eachInTurns(rules, (rule) => sorted.push({ rule, key: ruleKeyOf(rule) }), signal);
  sorted.sort((a, b) => (a.key < b.key ? -1 : 1));
  const pace = new Pace();
  for (let done = 0; done < sorted.length; ) {
    const batch = sorted.slice(done, done + pace.size);
    await transactions.run(async (transaction) => {
      pace.begin();
      await change(
        transaction,
        batch.map(({ rule }) => rule),
      );
      // A new `guardVersion` has every threat checked again. Most labels don't raise it, because they change no
      // verdict, and the list of Tor exits changes every hour.
      if (batch.some(({ rule }) => rule.kind !== 'label' || rule.note === 'scanner')) transaction.state.guardVersion++;
      if (batch.some(({ rule }) => rule.kind === 'address' || rule.kind === 'label')) transaction.state.rangesVersion++;
    });
    pace.end(batch.length);
    done += batch.length;
    onProgress?.('Storing rules', done, rules.length);
    await giveWay(signal);
  }
}
