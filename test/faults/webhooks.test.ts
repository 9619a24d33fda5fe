import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { names, tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { endpoint, verify } from '../webhooks/endpoint.js';

const list = (cli, domains) => cli.json('import', tempFile(domains.join('\n')), '--type', 'malware');

test('killed with a delivery under way, it sends that again as it was, and loses nothing', async () => {
  const [cli, hook, proxy] = [reefbell(), await endpoint(), await endpoint()];
  const { secret } = await cli.json('webhooks', 'add', hook.url);
  await list(cli, names(450));
  const proxied = { http_proxy: `http://127.0.0.1:${proxy.port}`, NODE_USE_ENV_PROXY: '1', NODE_NO_WARNINGS: '1' };
  hook.answer = (response) => hook.got.length !== 3 && response.end();
  const first = await cli.serve([], proxied);
  await eventually(() => hook.got.length).toBe(3);
  first.child.kill('SIGKILL');
  await first.exit;
  await list(cli, ['meanwhile.test']);

  await cli.serve([], proxied);
  await eventually(hook.domains).toContain('meanwhile.test');
  expect(hook.got[3]).toMatchObject({ id: hook.got[2].id, body: hook.got[2].body });
  const once = new Map(hook.got.map((request) => [request.id, verify(secret, request).data.threats]));
  expect([hook.got.length, [...once.values()].flat().length, new Set(hook.domains()).size]).toEqual([6, 451, 451]);
  expect(proxy.connections).toBe(0);
});

test('after a restore it goes on from where the backup was, with new ids, and says so', async () => {
  const [cli, hook, file] = [reefbell(), await endpoint(), join(tempDir(), 'backup')];
  const { id, secret } = await cli.json('webhooks', 'add', hook.url, '--events', 'threat.added');
  await cli.json('backup', file);
  await list(cli, ['undone.test']);
  const first = await cli.serve();
  await eventually(hook.domains).toEqual(['undone.test']);
  await first.stop();

  await cli.run(['restore', file]);
  await list(cli, ['restored.test']);
  await cli.serve();
  await eventually(hook.domains).toEqual(['undone.test', 'restored.test']);
  expect(hook.got[1].id).not.toBe(hook.got[0].id);
  verify(secret, hook.got[1]);
  expect((await cli.run(['webhooks', 'show', id])).stdout).toContain('restored from a backup');
});

test('a test works with no server, and fails the command when it is not delivered', async () => {
  const [cli, hook] = [reefbell(), await endpoint()];
  const { id } = await cli.json('webhooks', 'add', hook.url);
  expect(await cli.json('webhooks', 'set', id, '--no-enabled')).toMatchObject({ enabled: false });
  expect(await cli.json('webhooks', 'test', id)).toMatchObject({ delivered: true });
  hook.answer = (response) => response.destroy();
  expect(await cli.refusal(['webhooks', 'test', id])).toContain('cut off');
});
