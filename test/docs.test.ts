import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import * as settings from '../src/cli/settings.js';
import { templateOf } from '../src/serve/http/openapi.js';
import { ROUTES } from '../src/serve/http/routes/index.js';
import { TAXII_REFUSALS } from '../src/serve/http/routes/taxii.js';
import { reefbell } from './support/command.js';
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

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(file) {
  const prose = readFileSync(file, 'utf8').replace(/^```[\s\S]*?^```/gm, '');
  return [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('links between the pages lead to a file, and to a heading in that file', () => {
  const files = [...readdirSync('.'), ...readdirSync('docs').map((name) => `docs/${name}`)];
  const broken = [];
  for (const file of files.filter((name) => name.endsWith('.md'))) {
    for (const [link, path, anchor] of readFileSync(file, 'utf8').matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = path ? join(dirname(file), path) : file;
      if (!existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))) broken.push(`${file}: ${link}`);
    }
  }
  expect(broken).toEqual([]);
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
