import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { names, tempDir, tempFile } from '../support/temp.js';

test('import, explain, allow, held, protect and sources work with no server', async () => {
  const { json, run } = reefbell();
  const input = 'a.bad.test\nx.shop.test\ngithub.com\n\u001b[2Jnonsense here\n';
  const { stdout } = await run(['import', '-', '--type', 'phishing'], { input });
  expect(stdout).toMatch(/2 published\n.*1 held: a protected name\n.*line 3: github.com\n.*1 skipped/);
  expect(stdout).not.toContain('\u001b');

  expect((await run(['explain', 'hxxp://a[.]bad.test/x'])).stdout).toMatch(
    /normalise.*guard.*evidence.*score.*listed as phishing/s,
  );
  expect(await json('explain', 'github.com')).toMatchObject({ verdict: 'held', listed: false });
  expect(await json('explain', '8.8.8.8')).toMatchObject({ verdict: 'shared' });
  expect(await json('allow', 'bad.test', '--for', '7d')).toMatchObject({ retracted: ['a.bad.test'] });
  expect(await json('allow', '--list')).toMatchObject([{ domain: 'bad.test' }]);
  expect(await json('allow', '--remove', 'bad.test')).toMatchObject({ listed: ['a.bad.test'] });
  expect(await json('protect', tempFile('shop.test\n203.0.113.0/24'))).toMatchObject({
    sites: 1,
    addresses: 1,
    retracted: ['x.shop.test'],
  });
  expect(await json('held', 'list')).toMatchObject([{ domain: 'x.shop.test' }, { domain: 'github.com' }]);
  expect(await json('held', 'release', 'x.shop.test')).toMatchObject({ listed: true });
  expect(await json('sources', 'list')).toMatchObject([{ name: 'stdin', entries: 3 }]);
  expect(await json('sources', 'remove', 'stdin')).toMatchObject({ retracted: 2 });
});

test('keys are shown once and stored as hashes, and an account keeps its plan', async () => {
  const { json, data } = reefbell();
  const first = await json('keys', 'create', '--email', 'Ann@Example.org', '--plan', 'pro');
  expect(await json('keys', 'create', '--email', 'ann@example.org', '--test')).toMatchObject({
    plan: 'pro',
    key: expect.stringMatching(/^sk_test_/),
  });
  const rotated = await json('keys', 'rotate', first.id, '--grace', '0');
  await json('keys', 'revoke', rotated.id);
  const keys = await json('keys', 'list');
  expect(keys.map((key) => key.status)).toEqual(['expired', 'active', 'revoked']);
  await json('backup', join(data, 'copy'));
  expect(JSON.stringify(keys) + gunzipSync(readFileSync(join(data, 'copy')))).not.toContain(first.key);
  await json('accounts', 'set', 'ann@example.org', '--plan', 'enterprise', '--per-minute', '9', '--suspend');
  expect(await json('accounts', 'list')).toMatchObject([
    { plan: 'enterprise', per_minute: 9, per_day: 1e9, suspended: true },
  ]);
});

test('each fault is one sentence', async () => {
  const { refusal } = reefbell(tempDir(), { REEFBELL_DATABASE_URL: '' });
  expect(await refusal(['sources', 'list', '--database-url', 'mysql://u:hunter2@h/d'])).toMatch(
    /^(?!.*hunter2).*--database-url.*postgres:/,
  );
  const damaged = tempDir();
  writeFileSync(join(damaged, 'reefbell.db'), 'not a database'.repeat(100));
  expect(await refusal(['sources', 'list', '--data', damaged])).toMatch(/is damaged/);
  expect(await refusal(['serve', '--data', join(tempFile(''), 'below')])).toMatch(/data directory.*--data/);
  expect(await refusal(['serve', '--port', 'eighty'])).toMatch(/--port.*whole number/);
  expect(await refusal(['serve'], { env: { REEFBELL_TRUST_PROXY: 'nginx' } })).toMatch(/REEFBELL_TRUST_PROXY/);
  expect(await refusal(['import', 'missing.txt'])).toMatch(/missing.txt.*no such file/);
  expect(await refusal(['import', tempDir()])).toMatch(/directory/);
  expect(await refusal(['import', tempFile('a.bad.test')])).toMatch(/--type/);
  expect(await refusal(['accounts', 'set', 'nobody@example.org', '--suspend'])).toMatch(/no account/);
  expect(await refusal(['keys', 'revoke', 'sk_live_secret'])).not.toContain('sk_live_secret');
});

test('many commands can create and write one store at once', async () => {
  const { json } = reefbell();
  const stems = ['a', 'b', 'c', 'd'];
  const imports = stems.map((stem) =>
    json('import', tempFile(names(12_000, stem).join('\n'), stem), '--type', 'botnet'),
  );
  await Promise.all([...imports, ...stems.map((stem) => json('keys', 'create', '--email', `${stem}@example.org`))]);
  expect((await json('sources', 'list')).map((source) => source.entries)).toEqual([12_000, 12_000, 12_000, 12_000]);
});
