import {
  OPERATION_SCHEMAS,
  type OperationInput,
  type OperationName,
  type OperationOutput,
} from '../../contract/admin/index.js';
import { checkObject } from '../../contract/check.js';
import type { Principal } from '../../core/principal.js';
import type { Oversight } from '../../core/progress.js';
import { excerpt } from '../../core/text.js';
import type { Ingest } from '../../ingest/ingest.js';
import { addAuditEntry } from '../../store/audit.js';
import type { Session } from '../../store/store.js';
import type { Circumstances, Handlers, OperationContext, OperationHost } from './handler.js';
import type { Permit } from './permission.js';
import { requirePermission } from './permission.js';
import type { TargetInput } from './targets.js';

/** These modules are loaded one by one until the handler is found, so that `reefbell import` starts quickly. */
const GROUPS: (() => Promise<Partial<Handlers>>)[] = [
  async () => (await import('./sources.js')).sourceHandlers,
  async () => (await import('./guard.js')).guardHandlers,
  async () => (await import('./accounts.js')).accountHandlers,
  async () => (await import('./keys.js')).keyHandlers,
  async () => (await import('./sensors.js')).sensorHandlers,
  async () => (await import('./feeds.js')).feedHandlers,
  async () => (await import('./threats.js')).threatHandlers,
  async () => (await import('./review.js')).reviewHandlers,
  async () => (await import('./effects.js')).effectHandlers,
  async () => (await import('./policy.js')).policyHandlers,
  async () => (await import('./profiles.js')).profileHandlers,
  async () => (await import('./profile-entries.js')).profileEntryHandlers,
  async () => (await import('./profile-activity.js')).profileActivityHandlers,
  async () => (await import('./alerts.js')).alertHandlers,
  async () => (await import('./summary.js')).summaryHandlers,
  async () => (await import('./webhooks.js')).webhookHandlers,
  async () => (await import('./watches.js')).watchHandlers,
  async () => (await import('./campaigns.js')).campaignHandlers,
  async () => (await import('./members.js')).memberHandlers,
  async () => (await import('./customers.js')).customerHandlers,
  async () => (await import('./own-account.js')).ownAccountHandlers,
  async () => (await import('./person.js')).personHandlers,
  async () => (await import('./second-factor.js')).secondFactorHandlers,
];

export async function handlerOf<Name extends OperationName>(name: Name): Promise<Handlers[Name]> {
  for (const load of GROUPS) {
    const handler = (await load())[name];
    if (handler) return handler as Handlers[Name];
  }
  throw new Error(`no handler for ${name}`);
}

export interface OperationOrder<Name extends OperationName = OperationName> {
  name: Name;
  input: unknown;
  principal: Principal;
  /** The name under which the audit log records the caller. */
  actor: string;
  circumstances?: Circumstances;
}

/**
 * Every operation runs through this function. It checks the input and the caller's permission, runs the handler, and
 * commits the audit log's rows together with the change.
 */
export async function perform<Name extends OperationName>(
  base: Ingest,
  { name, input, principal, actor, circumstances }: OperationOrder<Name>,
  oversight: Oversight = {},
  host?: OperationHost,
): Promise<OperationOutput<Name>> {
  const checked = checkObject(OPERATION_SCHEMAS[name].input, input, 'The body') as OperationInput<Name>;
  const { store, clock } = base;
  const check = (session: Session): Promise<Permit> =>
    requirePermission(session, principal, name, checked as TargetInput);
  const permit = await check(store);
  let accountId = permit.ownerId ?? null;
  let hasWritten = false;
  const noted: string[] = [];
  const flush = (session: Session): Promise<void> =>
    addAuditEntry(
      session,
      ...noted
        .splice(0)
        .map((subject) => ({ at: clock(), accountId, actor, action: name, subject: excerpt(subject, 1000) })),
    );
  const context: OperationContext = {
    ...circumstances,
    principal,
    permit,
    host,
    noteFor: (id) => {
      accountId = id;
    },
    ingest: { ...base, transactions: base.transactions.followedBy(flush) },
    oversight,
    note: (...subjects) => void noted.push(...subjects),
    write: (work) =>
      store.write(async (session) => {
        // Check the permission again, because the caller may have lost their role while waiting for the write lock. A
        // key that was made after that moment would keep working although its maker's role had ended.
        if (!hasWritten) await check(session);
        hasWritten = true;
        const result = await work(session, clock());
        await flush(session);
        return result;
      }),
  };
  const output = await (await handlerOf(name))(checked, context);
  // Save any audit rows that no transaction has committed, as after a feed pull that found nothing to change.
  if (noted.length > 0) await store.write(flush);
  return output;
}
