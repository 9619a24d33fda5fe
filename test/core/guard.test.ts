import { expect, test } from 'vitest';
import { AddressRanges, canonicalRange } from '../../src/core/address.js';
import { Guard } from '../../src/core/guard.js';
import { builtInKnowledge } from '../../src/core/known/index.js';
import { words } from '../../src/core/text.js';

const builtIn = new Guard([]);

test.each(
  words(`github.com www.github.com drive.google.com google.co.uk is.gd weebly.com www.weebly.com api.weebly.com
  raw.githubusercontent.com firebasestorage.googleapis.com storage.googleapis.com www.pages.dev 1.bp.blogspot.com
  oss-cn-qingdao.aliyuncs.com cos.ap-tokyo.myqcloud.com s3.us-west-004.backblazeb2.com amazonaws.com example.com
  cdn.discordapp.com 1.0.0.2.ip6.arpa 10.in-addr.arpa ply.gg www.ipko.pl login.bancolombia.com t1p.de
  linkprotect.cudasvc.com esy.es wikaba.com checkip.dyndns.org webhook.site`),
)('holds %s', (name) => {
  expect(builtIn.check(name)).toBeDefined();
});

test.each(
  words(`bad.test x.pages.dev x.duckdns.org x.weebly.com www.x.weebly.com x.github.io x.s3.amazonaws.com bad.example.com
  x.storage.googleapis.com x.oss-cn-qingdao.aliyuncs.com x.cos.ap-tokyo.myqcloud.com x.blob.core.windows.net
  github.com.bad.test notgithub.com x.esy.es x.wikaba.com x.dyndns.org x.kxcdn.com x.screenconnect.com
  1.2.3.4.5.6.7.8.8.b.d.0.1.0.0.2.ip6.arpa`),
)('judges %s on its own', (name) => {
  expect(builtIn.check(name)).toBeUndefined();
});

test('an allow covers subdomains and parents, but not siblings, and beats a release', () => {
  const guard = new Guard([
    { kind: 'allow', value: 'a.b.site.test' },
    { kind: 'release', value: 'a.b.site.test' },
  ]);
  for (const name of ['a.b.site.test', 'x.a.b.site.test', 'b.site.test', 'site.test']) {
    expect(guard.check(name)).toEqual({ reason: 'allowed', because: 'a.b.site.test' });
  }
  expect(guard.check('c.b.site.test')).toBeUndefined();
});

test('a list of popular sites that names a platform or a public suffix does not shield its tenants', () => {
  const guard = new Guard(['pages.dev', 'weebly.com', 'shop.test'].map((value) => ({ kind: 'site', value })));
  expect(guard.check('x.pages.dev')).toBeUndefined();
  expect(guard.check('x.weebly.com')).toBeUndefined();
  expect(guard.check('x.shop.test')).toEqual({ reason: 'popular site', because: 'shop.test' });
});

test('the built-in lists are well formed', () => {
  const { sites, sharedHosts, platforms, ranges } = builtInKnowledge();
  const addresses = ranges.flatMap((group) => group.ranges);
  expect([...sites, ...sharedHosts, ...platforms].filter((name) => !/^(\*\.)*[\w-]+(\.[\w-]+)+$/.test(name))).toEqual(
    [],
  );
  expect(addresses.filter((range) => canonicalRange(range) !== range)).toEqual([]);
  expect(
    ['104.21.32.6', '8.8.8.8', '2606:4700::1', '203.0.113.7'].map((ip) => new AddressRanges(addresses).has(ip)),
  ).toEqual([true, true, true, false]);
});
