import { createHmac } from 'node:crypto';
import { Client } from '../../src/client/index.js';
import { PASSWORD, visitor } from '../support/dashboard.js';
import { operate } from '../support/operate.js';

/** A person's manage key, and the typed client that uses it. */
export async function manager(service, email) {
  const { key, id } = await operate(service, 'keys create', { email, manage: true });
  const client = new Client({ server: service.url(), key });
  return {
    key,
    keyId: id,
    does: (name, input = {}) =>
      client.account(name, input).then((output) => (`${Object.keys(output)}` === 'data' ? output.data : output)),
    status: (name, input = {}) =>
      client.account(name, input).then(
        () => 200,
        (error) => error.status,
      ),
  };
}

/** Has an owner invite a new person, who accepts in a browser of their own. */
export async function invited(service, owner, person, role, more = {}) {
  const { link } = await owner.does('members invite', { person, role, ...more });
  const self = visitor(service);
  await self.ok('POST /app/invite/accept', { token: tokenIn(link), password: PASSWORD });
  return self;
}

export const tokenIn = (link) => link.split('#')[1];

/** The code that an authenticator app shows, worked out from RFC 6238 without the product's library. */
export function codeAt(secret, time) {
  const bits = [...secret]
    .map((letter) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(letter).toString(2).padStart(5, '0'))
    .join('');
  const key = Buffer.from(bits.match(/.{8}/g).map((byte) => Number.parseInt(byte, 2)));
  const step = Buffer.from(
    Math.floor(time / 30_000)
      .toString(16)
      .padStart(16, '0'),
    'hex',
  );
  const digest = createHmac('sha1', key).update(step).digest();
  return `${(digest.readUInt32BE(digest[19] & 15) & 0x7fffffff) % 1_000_000}`.padStart(6, '0');
}

export async function enrol(service, person) {
  const { secret } = await person.does('second factor begin', { password: PASSWORD });
  const { recovery_codes: recovery } = await person.does('second factor confirm', {
    code: codeAt(secret, service.clock()),
  });
  return { secret, recovery };
}
