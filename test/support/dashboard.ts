import { invite } from '../../src/access/invites.js';
import { requestFor } from '../../src/contract/admin/routes.js';
import { call } from './service.js';

export const PASSWORD = 'correct horse battery';

/** Calls the dashboard's endpoints as a browser does, keeping its cookie. */
export function visitor(service) {
  const self = {
    cookie: '',
    accountId: '',
    async ask(name, input = {}, headers = {}) {
      const [method, path] = name.split(' ');
      const query = method === 'POST' ? '' : `?${new URLSearchParams(input)}`;
      const answer = await call(service.url() + path + query, undefined, {
        method,
        body: method === 'POST' ? JSON.stringify(input) : undefined,
        headers: { origin: service.url(), 'x-reefbell-dashboard': '1', cookie: self.cookie, ...headers },
      });
      self.cookie = answer.headers['set-cookie']?.split(';')[0] ?? self.cookie;
      return answer;
    },
    /** The output of a call that must work. */
    async ok(name, input = {}) {
      const { status, body } = await self.ask(name, input);
      if (status !== 200) throw new Error(`${name}: ${status} ${body.message}`);
      return body;
    },
    /** Asks for one of the operator's operations, as the console does. */
    async attempt(name, input = {}, file = undefined, base = '/app/admin') {
      const { method, path, query = {}, body } = requestFor(name, input);
      const fields = Object.entries(query).flatMap(([field, values]) =>
        [values ?? []].flat().map((one) => [field, one]),
      );
      const answer = await call(`${service.url()}${base}${path}?${new URLSearchParams(fields)}`, undefined, {
        method,
        body: file ?? JSON.stringify(body),
        headers: {
          origin: service.url(),
          'x-reefbell-dashboard': '1',
          cookie: self.cookie,
          ...(body && { 'content-type': 'application/json' }),
          'x-reefbell-account': self.accountId,
        },
      });
      self.cookie = answer.headers['set-cookie']?.split(';')[0] ?? self.cookie;
      return answer;
    },
    /** Asks for one of the operations of an account's people, as the dashboard does. */
    tries: (name, input = {}) => self.attempt(name, input, undefined, '/app/own'),
    async does(name, input = {}) {
      const { status, body } = await self.tries(name, input);
      if (status !== 200) throw new Error(`${name}: ${status} ${body.message}`);
      return body;
    },
    /** The output of an operation that must work. */
    async run(name, input = {}, file = undefined) {
      const { status, body } = await self.attempt(name, input, file);
      if (status !== 200) throw new Error(`${name}: ${status} ${body.message}`);
      return body;
    },
    plan: async () => (await self.ok('GET /app/site')).account.plan,
  };
  return self;
}

export async function member(service, email = 'ann@example.org') {
  const self = visitor(service);
  await self.ok('POST /app/sign-up', { email, password: PASSWORD });
  return self;
}

export async function operator(service) {
  const self = visitor(service);
  const token = await service.write((session) =>
    invite(session, { email: 'op@example.org', operator: true }, service.clock()),
  );
  await self.ok('POST /app/invite/accept', { token, password: PASSWORD });
  return self;
}
