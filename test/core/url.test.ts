import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Guard } from '../../src/core/guard.js';
import { usableValue } from '../../src/core/kinds/index.js';
import { words } from '../../src/core/text.js';
import { canonicalUrl, partsOfUrl } from '../../src/core/url.js';
import { fuzz, mangled } from '../support/fuzz.js';

test.each([
  ['HTTPS://Bad.TEST:8443', 'bad.test/'],
  ['bad.test/Path#part#more', 'bad.test/Path'],
  ['  http://..bad..test../a\t/b\r\n ', 'bad.test/a/b'],
  ['http://bad.test/%252541', 'bad.test/A'],
  ['http://bad.test/%25%33%35%%zz', 'bad.test/5%25%25zz'],
  ['http://bad.test/a%23b c\u00e9', 'bad.test/a%23b%20c%C3%A9'],
  ['http://bad.test/a/./b/../../c//d/..', 'bad.test/c/'],
  ['http://bad.test/a?b//c/../d?e', 'bad.test/a?b//c/../d?e'],
  ['http://bad.test/a?', 'bad.test/a?'],
  ['http://%62ad%2etest/%2e%2e/x', 'bad.test/x'],
  ['http://3405803783/x', '203.0.113.7/x'],
  ['http://0xcb.0.070407/x', '203.0.113.7/x'],
  ['http://[2001:DB8:0::1]:80/x', '[2001:db8::1]/x'],
  ['http://[::ffff:203.0.113.7]/x', '203.0.113.7/x'],
  ['http://b\u00fccher.test/', 'xn--bcher-kva.test/'],
  ['http:\\\\bad.test\\a', 'bad.test/a'],
  ['hxxps://bad[.]test/a', 'bad.test/a'],
  ['https://ann:secret@bad.test/', 'bad.test/'],
  ['https://good.test%2F@bad.test/', 'bad.test/'],
  ['https://bad.test/?a=1&to=ann%40example.org&b=2', 'bad.test/?a=1&b=2'],
  [`https://bad.test/a?u=${btoa('ann@example.org')}`, 'bad.test/a'],
])('%j is %s', (text, expected) => {
  expect(canonicalUrl(text)).toBe(`http://${expected}`);
});

test.each(['', 'http://', 'file:///etc/passwd', 'ann@example.org', 'http://[zz]/'])('%j is no URL', (text) => {
  expect(canonicalUrl(text)).toBeUndefined();
});

const samples = ['https://ann@Bad.test:81/a/../b%20c/?d=e&f=g#h', 'http://0xcb.0.113.7/i', 'http://[2001:db8::1]/'];

test('a canonical URL is printable, is its own canonical form, and is on the host that a browser would ask', () =>
  fuzz(
    5000,
    fc.property(
      fc.oneof(fc.constantFrom(...samples).chain(mangled), fc.webUrl({ withQueryParameters: true })),
      (text) => {
        const url = canonicalUrl(text);
        if (!url) return;
        expect(url).toMatch(/^http:\/\/[!"$-~]+$/);
        expect(canonicalUrl(url)).toBe(url);
        const asked = URL.canParse(text) ? new URL(text).hostname : '';
        if (/^[\w-]+(?:\.[\w-]+)+$/.test(asked)) expect(partsOfUrl(url).host).toBe(asked);
      },
    ),
  ));

const guard = new Guard([]);

test.each(
  words(`https://drive.google.com/uc https://drive.google.com/uc?export=download https://drive.google.com/uc?id=
    https://drive.google.com/uc?id=ann@example.org https://drive.google.com/file/d/ https://docs.google.com/forms/
    https://github.com/ https://github.com/login https://github.com/login?return_to=x9Kq2Lm7Zp https://github.com/settings/
    https://www.dropbox.com/s/ https://www.dropbox.com/login https://bit.ly/ https://sites.google.com/view/
    https://accounts.google.com/v3/signin/identifier?dsh=S123456789012 https://www.google.com/search https://www.google.com/url
    https://login.microsoftonline.com/common/oauth2/authorize https://cdn.discordapp.com/attachments/ https://s3.amazonaws.com/
    https://raw.githubusercontent.com/ https://onedrive.live.com/download https://www.paypal.com/?utm_source=a1B2c3D4
    https://code.jquery.com/jquery-3.7.1.min.js https://1.1.1.1/dns-query https://pastebin.com/raw/ https://t.me/`),
)("%s is the host's own, or doubtful", (text) => {
  expect(guard.check(usableValue(text))?.reason).toMatch(/^(?:own|doubtful) page$/);
});

test.each(
  words(`https://drive.google.com/uc?export=download&id=1Bx9Qm2Lk7Zr4Tn8Vw3Yd6Hs https://github.com/evil/tool/releases/download/v1/a.exe
    https://raw.githubusercontent.com/evil/tool/main/a.sh https://bit.ly/3xYz9Ab https://sites.google.com/view/fake-bank/home
    https://cdn.discordapp.com/attachments/123456789012345678/123456789012345679/a.exe https://pastebin.com/raw/aB3dE9xZ`),
)("%s is one user's, and must match exactly", (text) => {
  expect(guard.rule(usableValue(text))).toEqual({ proviso: expect.stringMatching(/exact|literal/) });
});
