import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import * as settings from '../src/cli/settings.js';
import { templateOf } from '../src/serve/http/openapi.js';
import { ROUTES } from '../src/serve/http/routes/index.js';
import { TAXII_REFUSALS } from '../src/serve/http/routes/taxii.js';
import { launch, reefbell } from './support/command.js';
import { service } from './support/service.js';

const page = (name) => readFileSync(`docs/${name}.md`, 'utf8');

test('the settings page has every setting, with its default', () => {
  const all = Object.values(settings).filter(Array.isArray).flat();
  expect(all.length).toBeGreaterThan(20);
  for (const setting of all) {
    const [flag] = setting.flags.split(' ');
    const shown = setting.default && flag !== '--data' ? ` \`${setting.default}\`` : '';
    expect(page('settings')).toContain(`| \`${flag}\` |${shown}`);
  }
});

test("the API and sharing pages have every endpoint but the operations', which /docs describes", () => {
  const described = ROUTES.filter(
    (route) => !['open', 'admin', 'account', 'manage'].includes(route.access) && !TAXII_REFUSALS.includes(route),
  );
  for (const route of described)
    expect(page('api') + page('sharing')).toContain(`${route.method} ${templateOf(route)}`);
});

test('links between the pages lead somewhere', () => {
  for (const file of [...readdirSync('.'), ...readdirSync('docs').map((name) => `docs/${name}`)].filter((name) =>
    name.endsWith('.md'),
  )) {
    for (const [, target] of readFileSync(file, 'utf8').matchAll(/\]\((?!http|#)([^)#]+)/g)) {
      expect(existsSync(join(dirname(file), target)), `${file}: ${target}`).toBe(true);
    }
  }
});

test("the README's example lists six names and holds one", async () => {
  expect(await reefbell().json('import', 'examples/threats.csv')).toMatchObject({ published: 6, held: 1, skipped: {} });
});

test('real answers fit the OpenAPI document', async () => {
  const { add, read } = await service();
  await add(readFileSync('examples/threats.csv', 'utf8'));
  const { paths } = await read('/openapi.json');
  const ajv = new Ajv2020({ formats: { 'date-time': /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/ } });
  for (const path of [
    '/v1/threats/recent',
    '/v1/threats/stats',
    '/v1/threats/ip/{ip}',
    '/v1/threats/domain/{name}',
    '/readyz',
  ]) {
    const answer = await read(path.replace('{ip}', '203.0.113.7').replace('{name}', 'free-codec.test'));
    ajv.validate(paths[path].get.responses[200].content['application/json'].schema, answer);
    expect(ajv.errors, path).toBeNull();
  }
});

test('the program in the guide to links prints what the guide says', async () => {
  const { add, url, operator } = await service();
  await add(readFileSync('examples/links.csv', 'utf8'));
  const [program, printed] = ['js', 'text'].map(
    (language) => page('check-links').split(`\`\`\`${language}\n`)[1].split('```')[0],
  );
  const code = program.replace('http://127.0.0.1:8480', url());
  const running = launch(process.execPath, ['--input-type=module', '--eval', code], { env: { KEY: operator } });
  expect([await running.exit, running.stderr, running.stdout]).toEqual([0, '', printed]);
});
