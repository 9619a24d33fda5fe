import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ENDPOINTS } from '../../src/contract/dashboard/endpoints.js';
import { SECOND } from '../../src/core/time.js';
import { ROUTES } from '../../src/serve/http/routes/index.js';
import { operator } from '../support/dashboard.js';
import { fuzz, mangled, PATIENT, piece } from '../support/fuzz.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';

/** These would have the service reach out, or would sign the fuzzer out. */
const LEFT_ALONE = /feeds\/(?:enable|add)|sign-(?:up|out)/;
const GOOD = [
  'bad.test',
  'x.bad.test',
  '203.0.113.7',
  '2001:db8::1',
  'a@example.org',
  '2026-01-02T03:04:05Z',
  'rpz',
  '00000000-1',
  'site',
];
const text = fc.oneof(
  fc.constantFrom(...GOOD),
  fc.constantFrom(...GOOD).chain(mangled),
  piece,
  fc.string({ unit: 'binary' }),
);

/** Mostly what the schema asks for, so that the handler is reached, and now and then anything. */
function valueFor(schema) {
  const fitting = schema.enum
    ? fc.constantFrom(...schema.enum)
    : schema.properties
      ? fc.record(
          Object.fromEntries(Object.entries(schema.properties).map(([name, field]) => [name, valueFor(field)])),
          { requiredKeys: schema.required ?? [] },
        )
      : schema.items
        ? fc.array(valueFor(schema.items), { maxLength: 3 })
        : ({ string: text, boolean: fc.boolean() }[schema.type] ??
          fc.constantFrom(0, 0.5, 1, 100, 2 ** 31, 2 ** 53 - 1, 1e21));
  return fc.oneof({ weight: 12, arbitrary: fitting }, { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 2 }) });
}

const encoded = (value) =>
  encodeURIComponent((typeof value === 'string' ? value : JSON.stringify(value)).toWellFormed());

test('no request makes a route crash, hang or answer 500', PATIENT, async () => {
  const running = await service();
  await running.add(['bad.test']);
  const { cookie } = await operator(running);
  let sensor = await sensorOf(running);
  const routes = ROUTES.filter(({ path, summary }) => !LEFT_ALONE.test(path) && summary !== 'The dashboard');
  const header = fc.constantFrom(
    'last-event-id',
    'if-none-match',
    'if-modified-since',
    'accept-encoding',
    'x-forwarded-for',
    'x-request-id',
    'content-type',
  );
  const requests = routes.map((route) =>
    fc.record({
      route: fc.constant(route),
      part: text,
      query: valueFor(route.query),
      body: valueFor(route.body ?? ENDPOINTS[`${route.method} ${route.path}`]?.input ?? route.query),
      headers: fc.dictionary(header, text.map(encoded), { maxKeys: 2 }),
    }),
  );

  await fuzz(
    1500,
    fc.asyncProperty(fc.oneof(...requests), async ({ route, part, query, body, headers }) => {
      const search = Object.entries(query ?? {}).map(([name, value]) => `${encoded(name)}=${encoded(value)}`);
      const path = `${route.path.replace(/:\w+$/, () => encoded(part))}?${search.join('&')}`;
      running.pass(SECOND);
      const { status } = await running.call(path, route.access === 'sensor' ? sensor.token : running.operator, {
        method: route.access === 'stream' ? 'HEAD' : route.method,
        headers: { ...headers, cookie, origin: running.url(), 'x-reefbell-dashboard': '1' },
        body: route.method === 'GET' ? undefined : JSON.stringify(body),
      });
      if (status === 401 && route.access === 'sensor') sensor = await sensorOf(running);
      expect(status, running.logged.at(-1)).toBeLessThan(500);
    }),
  );
});
