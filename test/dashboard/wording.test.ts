import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { forPage } from '../../web/lib/wording.js';

test.each([
  ['There is no profile prf_1; "reefbell profiles list" shows their ids.', 'There is no profile prf_1.'],
  ['a.test is a top site. If you mean that, run "reefbell held release a.test".', 'a.test is a top site.'],
  ['per_minute must be a whole number from 0 to 1000000000', 'Requests a minute must be a whole number of 0 or more'],
  ['It could be "a" or "b". Choose one with --column.', 'It could be "a" or "b". Choose one with the Column field.'],
])('%s', (message, shown) => {
  expect(forPage(message)).toBe(shown);
});

test("no operation's refusal reaches a page with a command or a flag in it", () => {
  const messages = globSync('src/{operations,feeds,ingest,formats}/**/*.ts')
    .flatMap((path) => [...readFileSync(path, 'utf8').matchAll(/new (?:Failure|Missing)\(\s*([`'"])(.*)\1,?\s*\)/g)])
    .map(([, , text]) => text.replace(/\$\{[^}]*\}/g, 'x'))
    // A page always sends a value of the policy.
    .filter((text) => !text.includes('--threshold'));
  expect(messages.length).toBeGreaterThan(100);
  expect(messages.map(forPage).filter((text) => /"reefbell |\s--[a-z]/.test(text))).toEqual([]);
});
