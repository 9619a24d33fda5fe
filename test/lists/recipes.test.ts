import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { programPath } from '../../harness/programs.js';
import { LIST_FORMATS } from '../../src/core/list-formats.js';
import { WRITERS } from '../../src/formats/writers/lists.js';
import { launch, reefbell } from '../support/command.js';
import { dnsmasq, expectAnswers, rbldnsd, unbound } from '../support/dns.js';
import { recipe, recipes, section } from '../support/docs.js';
import { lacksProgram } from '../support/needs.js';
import { call } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

/** A service that lists bad.test, and the page's recipes with their files moved to a folder of the test's own. */
async function following(heading) {
  const cli = reefbell();
  const add = (name) => cli.json('import', tempFile(name), '--type', 'malware');
  await add('bad.test');
  const { url, key } = await cli.serve();
  const line = recipe(heading, 'sh', url).trim();
  const [, path] = /--output (\S+)/.exec(line);
  const output = join(tempDir(), basename(path));
  const moved = (text) => text.replaceAll(path, output);
  /** The page's reload commands would reach this machine's own resolver, so each test gives its own. */
  function sync(reloadFor, ...flags) {
    const own = moved(line).replace(/'(.*)'/, (_, reload) => `'${reloadFor(reload)}'`);
    return launch('sh', ['-c', `exec node ${own.replace('reefbell', 'bin/reefbell.js')} ${flags.join(' ')}`]);
  }
  const syncOnce = async () => expect(await sync(() => `touch ${output}.reloaded`, '--once').exit).toBe(0);
  /** The setting that the section's words give in backquotes. */
  const setting = (name) => moved(new RegExp(`\`(${name}[^\`]+)\``).exec(section(heading, url))[1]);
  return { cli, add, url, key, output, moved, setting, sync, syncOnce };
}

async function syncedUnbound(flagsFor) {
  const { cli, add, url, key, moved, sync, syncOnce } = await following('Unbound');
  await syncOnce();
  const zone = moved(recipe('Unbound', 'yaml', url).replace(/url: .*/, ''));
  const control = `remote-control:\n  control-enable: yes\n  control-interface: ${join(tempDir(), 'control')}\n`;
  const { ask, file } = await unbound(zone + control);
  sync((reload) => reload.replace('unbound-control', `${programPath('unbound-control')} -c ${file}`), ...flagsFor(key));
  return { cli, add, ask };
}

test('the table of formats shows what each one writes', () => {
  const rows = recipes('').replaceAll('\\|', '|').split('\n');
  for (const format of LIST_FORMATS) {
    const [line] = WRITERS[format].line('bad.example', 'malware').split('\n');
    const shown = ['suricata', 'zeek'].includes(format) ? '' : `\`${line}\``;
    expect(rows).toContainEqual(expect.stringContaining(`| \`${format}\` | ${shown}`));
  }
});

test('every list that a recipe names is served, with each filter of the table', async () => {
  const cli = reefbell();
  await cli.json('import', tempFile('domain,type,confidence\nbad.test,malware,1'));
  const { url } = await cli.serve();
  const lists = new Set(recipes(url).match(/http:\S+\/v1\/lists\/\w+/g));
  const filters = recipes(url).match(/(?<=^\| `)\w+=[^`]+/gm);
  expect([lists.size, filters.length]).toEqual([4, 4]);
  for (const list of lists) {
    expect((await call(list)).text).toContain('bad.test');
    expect((await call(`${list}?${filters.slice(0, list.endsWith('adblock') ? 4 : 3).join('&')}`)).status).toBe(200);
  }
});

test.skipIf(lacksProgram('dnsmasq'))('dnsmasq reads the file that its sync line writes', async () => {
  const { setting, syncOnce } = await following('dnsmasq');
  await syncOnce();
  const { ask } = await dnsmasq(`--conf-file=${tempFile(setting('servers-file='))}`);
  expect(await ask('www.bad.test')).toBe('ENOTFOUND');
});

test.skipIf(['dnsmasq', 'unbound', 'unbound-control'].some(lacksProgram))(
  'Unbound follows a zone file, for a name that it has cached and for one that is allowed',
  async () => {
    const { cli, add, ask } = await syncedUnbound(() => []);

    expect(await ask('www.new.test')).toBe('192.0.2.1');
    await add('new.test');
    await eventually(() => ask('www.new.test')).toBe('ENOTFOUND');
    await cli.json('allow', 'bad.test');
    await eventually(() => ask('bad.test')).toBe('192.0.2.1');
  },
);

test.skipIf(['dnsmasq', 'unbound', 'unbound-control'].some(lacksProgram))(
  'the lines that sync adds and removes leave no hole under a listed parent',
  async () => {
    const { cli, add, ask } = await syncedUnbound((key) => ['--key', key, '--poll-interval', '1h']);
    const expectSoon = (answers) => expectAnswers([{ name: 'Unbound', ask }], answers);

    await add('x.y.bad.test\nx.y.late.test');
    await expectSoon({ blocked: ['x.y.late.test', 'z.y.bad.test'], open: ['z.y.late.test'] });
    await add('late.test');
    await expectSoon({ blocked: ['z.y.late.test'] });
    await cli.json('allow', 'ok.late.test');
    await expectSoon({ blocked: ['x.y.late.test'], open: ['z.y.late.test'] });
  },
);

test.skipIf(lacksProgram('named-checkconf'))("BIND's checker takes its settings, and loads the zone", async () => {
  const { url, moved, syncOnce } = await following('BIND');
  await syncOnce();
  const config = tempFile(moved(recipe('BIND', 'text', url)));
  expect(execFileSync(programPath('named-checkconf'), ['-z', config]).toString()).toMatch(
    /reefbell\.rpz.* loaded serial/,
  );
});

test.skipIf(lacksProgram('rbldnsd'))('rbldnsd follows a file whose lines sync adds and removes', async () => {
  const { cli, add, key, setting, sync, syncOnce } = await following('rbldnsd');
  await syncOnce();
  const { ask } = await rbldnsd(setting('dbl.example.org:'));
  sync(() => 'true', '--key', key, '--poll-interval', '1h');
  await add('new.test');
  await eventually(() => ask('www.new.test')).toBe('127.0.0.2');
  await cli.json('allow', 'bad.test');
  await eventually(() => ask('bad.test')).toBe('ENOTFOUND');
  expect(await ask('test')).toBe('127.0.0.2');
});

test("Suricata's rule names the file that its sync line writes", async () => {
  const { url, output, syncOnce } = await following('Suricata');
  await syncOnce();
  expect(recipe('Suricata', 'text', url)).toContain(`load ${basename(output)},`);
  expect(readFileSync(output, 'utf8').trim().split('\n').map(atob)).toEqual(['reefbell-check.invalid', 'bad.test']);
  expect(existsSync(`${output}.reloaded`)).toBe(true);
});

test("Zeek's script names the file that its sync line writes", async () => {
  const { url, output, moved, syncOnce } = await following('Zeek');
  await syncOnce();
  expect(moved(recipe('Zeek', 'text', url))).toContain(`"${output}"`);
  expect(readFileSync(output, 'utf8')).toContain('\nbad.test\tIntel::DOMAIN\t');
});
