import { dropOldAudit } from '../access/audit.js';
import { DAY, HOUR, MINUTE, SECOND } from '../core/time.js';
import type { Services } from '../serve/http/route.js';
import { dropOldAppeals } from '../ingest/review.js';
import { CHANGES_KEPT, dropHistory, upkeep } from '../jobs/retention.js';
import { dropKeysEndedBefore } from '../store/keys.js';
import { dropRevokedSensorsUnheardSince } from '../store/sensors.js';
import { dropEndedSignIns } from '../store/sign-ins.js';
import type { Surroundings } from './watch.js';

const DEAD_CREDENTIALS_KEPT: number = 90 * DAY;

/** The repeating work of a running service: some for every node, and some for the leader alone. */
export function startDuties(
  { ledger, quotas, billing, live, leadership, clock }: Services,
  { chores }: Surroundings,
): void {
  chores.every(SECOND / 2, 'saving request counts', () => quotas.save(clock()));
  // So that there is a recent list to serve when the store goes away.
  chores.every(30 * SECOND, 'preparing the list', () => live.lists.current({ format: 'domains' }));
  chores.every(SECOND, 'choosing a leader', () => leadership.hold());

  const lead = chores.when(() => leadership.hold());
  lead(SECOND / 2, 'expiry', (signal) => upkeep(ledger, signal));
  lead(10 * MINUTE, 'retention', async (signal) => {
    await quotas.dropHistory(clock());
    await dropHistory(ledger, CHANGES_KEPT, signal);
    await ledger.store.write(async (session) => {
      for (const drop of [dropEndedSignIns, dropOldAppeals, dropOldAudit]) await drop(session, clock());
      for (const drop of [dropKeysEndedBefore, dropRevokedSensorsUnheardSince])
        await drop(session, clock() - DEAD_CREDENTIALS_KEPT);
    });
  });
  if (billing) lead(6 * HOUR, 'checking subscriptions', (signal) => billing.refreshAll(signal));
}
