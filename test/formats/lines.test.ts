import { expect, test } from 'vitest';
import { read } from '../support/entries.js';

const A = 'a.bad.test';
const B = 'b.bad.test';

test.each([
  ['domains', `# title\n${A} # why\n${B}; why not`, [A, B]],
  ['domains', `${A}, ${B},c.bad.test`, [A, B, 'c.bad.test']],
  ['domains', `- "${A}",\n2. <${B}>`, [A, B]],
  ['adblock', `${A}\n0.0.0.0 ${B}\nhxxp://c[.]bad[.]test\n||d.bad.test^`, [A, B, 'c.bad.test', 'd.bad.test']],
  ['report', `${A}\nsee github.com for more\ngoogle.com is not a threat at all`, [A]],
  ['urls', `http://${A}/x,github.com\nhttps://${B}/a b github.com\nhttp://c.bad.test/##x`, [A, B, 'c.bad.test']],
  ['defanged', 'a[.]bad[.]test\nhxxps[://]b.bad[.]test/x', [A, B]],
  ['domains', `${A} (mybank.example)\n/*\n * good.example\n */\n${B}`, [A, B]],
  ['hosts', `0.0.0.0 ${A} ! see good.example\n127.0.0.1 localhost me.example\n192.168.1.5\tnas.example.org`, [A]],
  [
    'adblock',
    `||x.test/x.exe$all\n||y.test/y.exe$all\n||${A}^\nhttp://good.example/ads.gif\nü.test, z.test## .ad`,
    [A],
  ],
  ['dnsmasq', `no-resolv\naddress=/${A}/#\nserver=/${B}/ # why\nserver=/x.test/192.0.2.1\nserver=/y.test/#`, [A, B]],
  ['dnsmasq', `address=/${A}/${B}/::\nlocal=/c.bad.test/\naddress=/nas.test/192.168.1.5`, [A, B, 'c.bad.test']],
  [
    'unbound',
    `server:\n local-zone: "${A}." static\n local-data: "${B}. 60 IN A 0.0.0.0"\n local-zone: x.test transparent`,
    [A, B],
  ],
  [
    'maltrail',
    `# Copyright Maltrail developers\n${A}\n/gate.php\n[a-z]{8}\\.bad\\.test\n203.0.113.7:81`,
    [A, '203.0.113.7'],
  ],
  ['wildcard', `*.${A}\n*.${B}\n/ads?/`, [A, B]],
  ['hosts', `127.0.0.1 localhost\n::1 ip6-localhost ip6-loopback\n0.0.0.0 ${A} # see b.example.org`, [A]],
  ['hosts', `0.0.0.0\t${A}  ${B}#x\n192.168.1.5 nas.example.org\n203.0.113.5 www.example.org\n0.0.0.0 0.0.0.0`, [A, B]],
  ['adblock', `[Adblock Plus 2.0]\n! title\n||${A}^\n||${B}^$important\n203.0.113.7`, [A, B, '203.0.113.7']],
  ['adblock', `||${A}^$all\n||${B}^$document,popup\nhost.bad.test/ads\n.ads.bad.test`, [A, B]],
])('%s: %j', async (format, content, names) => {
  expect(await read(content)).toMatchObject({ format, names });
});

test.each([
  ['||host.bad.test/x/$third-party', 'rule for less than a whole domain'],

  ['||discord.gift.$all', 'rule for less than a whole domain'],
  ['||^', 'rule for less than a whole domain'],
  ['||a.bad.test^$third-party', 'rule with conditions'],
  ['||a.bad.test^$all,domain=x.test', 'rule with conditions'],
  ['||a.bad.test^$csp=upgrade-insecure-requests', 'rule with conditions'],
  ['@@||a.bad.test^', 'exception rule'],
  ['||a.bad.test^$all,badfilter', 'exception rule'],
  ['a.bad.test,b.bad.test##.banner', 'page-element rule'],
  ['a.bad.test#?#div:has-text(x)', 'page-element rule'],
  ['||a.bad.test:8080^', 'rule for less than a whole domain'],
  ['/ads?/', 'regular expression'],
  ['||com^', 'single label'],
  ['||*.autos^', 'single label'],
  ['||co.uk^', 'public suffix'],
])('the rule %s lists nothing', async (rule, reason) => {
  expect(await read(rule)).toMatchObject({ names: [], skipped: [reason] });
});
