import { randomUUID } from 'node:crypto';
import { saveAccount } from '../../src/access/accounts.js';
import { newId, newSensorToken } from '../../src/access/secrets.js';
import { addSensor } from '../../src/operations/sensors.js';

/** Adds a sensor to a running service. With no e-mail address it is the operator's. */
export async function sensorOf(
  service,
  { email = undefined, status = 'approved', hourlyListings = 1000, audience = undefined } = {},
) {
  const { token, hash } = newSensorToken();
  const sensor = await service.ingest.transactions.run(async (transaction) => {
    const accountId = email ? (await saveAccount(transaction.session, email, {}, transaction.now)).id : null;
    return addSensor(
      transaction,
      { id: newId('sen'), name: 'site', hash, accountId, hourlyListings, status },
      audience,
    );
  });
  const post = (body) =>
    service.call('/v1/reports', token, {
      method: 'POST',
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
  return { sensor, token, post, send: (batch) => post({ batch_id: randomUUID(), ...batch }) };
}
