import { expect, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

test('a sensor says when it is approved, and hits never denies a lookup that is in the history', async () => {
  const cli = reefbell();
  const { url } = await cli.serve();
  const { id, token } = await cli.json('sensors', 'add', 'site', '--email', 'ann@example.org', '--pending');
  const [state, log] = [tempDir(), tempFile('dnsmasq[1]: query[A] fine.test from 192.168.1.10\n')];
  const sensor = cli.start(['sensor', '--server', url, '--token', token, '--state', state, log]);
  await eventually(() => sensor.stderr).toContain('not approved yet');
  expect(sensor.stderr).not.toContain('approved now');
  await cli.json('sensors', 'approve', id);
  await eventually(() => sensor.stderr).toContain('approved now');

  const hits = async (...args) => (await cli.run(['hits', '--state', state, ...args])).stdout;
  await eventually(() => hits('fine.test', '--all')).toContain('192.168.1.10');
  expect(await hits('fine[.]test')).toContain("no hit for fine.test. If it isn't listed, --all finds");
  expect(await hits('other.test', '--all')).toContain('no lookup of other.test');
  expect((await cli.run(['hits', '--state', tempDir()])).stderr).toContain('the --state that the sensor runs with');
});
