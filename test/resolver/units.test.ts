// Runs each systemd unit's own command as an ordinary user, with the privileges that the unit gives and no others.
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { host } from '../support/host.js';
import { lacksNamespaces, lacksProgram } from '../support/needs.js';
import { tempDir } from '../support/temp.js';
import { eventually } from '../support/world.js';

const NOBODY = 65534;
/** Nothing listens there, and the test name needs no upstream. */
const UPSTREAM = '127.0.0.1:5399';
const FILTER = { REEFBELL_FILTER: '0.0.0.0:53', REEFBELL_UPSTREAM: UPSTREAM };

function settingsOf(unit) {
  const lines = readFileSync(`deploy/${unit}`, 'utf8').matchAll(/^(\w+)=(.*)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
}

/** `variables` stands for the unit's environment file. Its paths are moved into a temporary folder. */
function startUnit(machine, settings, variables) {
  expect(settings.DynamicUser === 'yes' || (settings.User ?? 'root') !== 'root').toBe(true);
  const dir = tempDir();
  chmodSync(dir, 0o777);
  // The user can't be assumed to have access to the checkout's parent folders, so the checkout is mounted here.
  const checkout = tempDir();
  symlinkSync(join(checkout, 'bin/reefbell.js'), join(dir, 'reefbell'));
  writeFileSync(join(dir, 'own-pihole.log'), '');
  const capabilities = (names = '') =>
    ['-all', ...(names.match(/(?<=CAP_)\w+/g) ?? []).map((name) => `+${name.toLowerCase()}`)].join();
  const ambient = capabilities(settings.AmbientCapabilities);
  const command = [
    ...['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups', '--no-new-privs'],
    ...[`--inh-caps=${ambient}`, `--ambient-caps=${ambient}`],
    `--bounding-set=${capabilities(settings.CapabilityBoundingSet)}`,
    ...settings.ExecStart.replace(/\/var\/(?:lib\/|log\/pihole\/)/g, `${dir}/own-`).split(' '),
  ];
  const own = Object.fromEntries(settings.Environment?.split(' ').map((pair) => pair.split('=')) ?? []);
  const mounting = [
    '--mount',
    'sh',
    '-c',
    'mount --bind "$1" "$2" && shift 2 && exec "$@"',
    'sh',
    resolve('.'),
    checkout,
  ];
  return machine.start('unshare', [...mounting, ...command], {
    cwd: '/',
    env: { PATH: `${dir}:${dirname(process.execPath)}:${process.env.PATH}`, ...own, ...variables },
  });
}

async function expectFiltering(machine, running) {
  for (const transport of ['+notcp', '+tcp'])
    await eventually(
      async () => running.stderr + (await machine.dig('@127.0.0.1', transport, 'reefbell-check.invalid')),
    ).toContain("Reefbell's test name");
  expect(readFileSync(`/proc/${running.child.pid}/status`, 'utf8')).toMatch(new RegExp(`^Uid:(\\t${NOBODY}){4}$`, 'm'));
}

describe.skipIf(lacksNamespaces() || lacksProgram('setpriv') || lacksProgram('dig'))('without root', () => {
  test('reefbell.service answers on port 53, and only because of its capability', async () => {
    const machine = await host();
    const settings = settingsOf('reefbell.service');
    const refused = startUnit(machine, { ...settings, AmbientCapabilities: '' }, FILTER);
    expect([await refused.exit, refused.stderr]).toEqual([1, expect.stringContaining('may not listen on port 53')]);
    await expectFiltering(machine, startUnit(machine, settings, FILTER));
  });

  test.each([
    ['reefbell-resolver.service', { REEFBELL_UPSTREAM: UPSTREAM }],
    ['reefbell-sensor.service', FILTER],
  ])('%s answers on port 53', async (unit, variables) => {
    const [machine, data] = [await host(), tempDir()];
    const { url } = await machine.serve(data);
    const adding = machine.start(process.execPath, [
      'bin/reefbell.js',
      'sensors',
      'add',
      'site',
      '--data',
      data,
      '--json',
    ]);
    await adding.exit;
    const server = { REEFBELL_SERVER: url, REEFBELL_TOKEN: JSON.parse(adding.stdout).token };
    await expectFiltering(machine, startUnit(machine, settingsOf(unit), { ...server, ...variables }));
  });

  test("the kernel setting in compose.yaml opens port 53 to a user with no capability, as the image's is", async () => {
    const machine = await host();
    const [, port] = /net\.ipv4\.ip_unprivileged_port_start: (\d+)/.exec(readFileSync('deploy/compose.yaml', 'utf8'));
    await machine.run('sh', ['-c', `echo ${port} > /proc/sys/net/ipv4/ip_unprivileged_port_start`]);
    const container = { User: 'node', ExecStart: '/usr/bin/env reefbell serve --data /var/lib/data' };
    await expectFiltering(machine, startUnit(machine, container, FILTER));
  });
});

test.skipIf(lacksProgram('systemd-analyze'))('systemd finds no fault in the units', () => {
  const units = readdirSync('deploy').flatMap((name) => (name.endsWith('.service') ? resolve('deploy', name) : []));
  const { status, stderr } = spawnSync('systemd-analyze', ['verify', ...units], { encoding: 'utf8' });
  // systemd also reports on the machine's own units.
  expect([status, stderr.split('\n').filter((line) => line.includes('reefbell'))]).toEqual([0, []]);
});
