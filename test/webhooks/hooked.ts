import { Ajv } from 'ajv';
import { expect } from 'vitest';
import { OPERATION_SCHEMAS } from '../../src/contract/admin/index.js';
import { COMMAND_LINE } from '../../src/core/principal.js';
import { perform } from '../../src/operations/admin/perform.js';
import { service } from '../support/service.js';
import { eventually } from '../support/world.js';
import { endpoint, OUTSIDE, outsideWorld } from './endpoint.js';

export const ANN = 'ann@example.org';
const ajv = new Ajv({ strict: false, validateFormats: false });
export const block = (domain) => ({ blocks: [{ domain, count: 1 }] });

/** A service with helpers that add webhooks, each with a receiver of its own. */
export async function hooked() {
  const zone = await outsideWorld();
  const at = await service();
  async function run(name, input = {}) {
    const output = await perform(at.ingest, { name, input, principal: COMMAND_LINE, actor: 'test' });
    expect(ajv.validate(OPERATION_SCHEMAS[name].output, output) || ajv.errorsText(), name).toBe(true);
    return output;
  }
  async function hook(input = {}) {
    const receiver = await endpoint(input.email ? OUTSIDE : undefined);
    const { id, secret } = await run('webhooks add', { url: receiver.url, ...input });
    const show = () => run('webhooks show', { id });
    /** Waits until that many attempts are recorded. */
    const tried = (count) => eventually(async () => (await show()).deliveries.length).toBe(count);
    return Object.assign(receiver, { id, secret, show, tried });
  }
  /** Waits until the dispatcher has been round again, by a webhook that is there only for that. */
  async function round() {
    const witness = await hook({ events: ['threat.added'] });
    await at.add([`${witness.port}.witness.test`], { source: 'witness' });
    await witness.tried(1);
    await run('webhooks remove', { id: witness.id });
  }
  async function customer(plan, email = ANN) {
    const { secret } = await at.key(plan, 'live', email);
    await at.account(email, { perMinute: 1000 });
    return (method, path, body = undefined) =>
      at.call(`/v1/webhooks${path}`, secret, { method, body: JSON.stringify(body) });
  }
  return { ...at, zone, run, hook, round, customer };
}
