import { addAuditEntry } from '../store/audit.js';
import { updateSensor } from '../store/sensors.js';
import { unsettleSource } from '../store/sources.js';
import { bumpVersion } from '../store/state.js';
import type { Session } from '../store/store.js';
import type { Sensor } from '../store/tables/sensors.js';

/** Logs what an account did to its own things. Call it in the transaction of the change. */
export function noteOwnChange(
  session: Session,
  { account, clock }: { account: { email: string }; clock(): number },
  action: string,
  subject: string,
): Promise<void> {
  return addAuditEntry(session, { at: clock(), actor: account.email, action, subject });
}

/** The step that makes a revocation certain: if nobody goes on to take the evidence back, the server does. */
export async function beginRevoking(session: Session, sensor: Sensor): Promise<void> {
  await updateSensor(session, sensor.id, { status: 'revoked' });
  await unsettleSource(session, sensor.sourceId, { standing: 'withdrawn' });
  await bumpVersion(session, 'accessVersion');
}
