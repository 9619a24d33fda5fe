import { partsOfHost } from '../src/core/host-parts.js';
import { ImitationFinder } from '../src/core/watches/imitations.js';
import { share } from './corpus.js';
import { datedHosts, registrationsOf } from './new-names.js';

/**
 * A phishing host counts as an imitation when it has the brand within a plain edit distance, which shares no code with a watch.
 * Each pattern is model-labelled, on the tuning months. It names the words and other brands that come that close by chance.
 */
const BRANDS: Record<string, RegExp | undefined> = {
  'amazon.com': /amazin/,
  'apple.com': /pineapple/,
  'coinbase.com': /leboncoin|kucoin|bitcoin|corebase/,
  'facebook.com': undefined,
  'instagram.com': undefined,
  'metamask.io': /megamarket|meta-(?!m\w{0,2}[sz]-?k)/,
  'microsoft.com': undefined,
  'netflix.com': undefined,
  'paypal.com': /paypay/,
  'whatsapp.com': undefined,
};

/** The fewest edits that turn some part of a text into a word. */
function distanceWithin(text: string, word: string): number {
  let row = new Array<number>(text.length + 1).fill(0);
  for (const [done, letter] of [...word].entries()) {
    const next = [done + 1];
    for (const [at, seen] of [...text].entries())
      next.push(Math.min((row[at + 1] ?? 0) + 1, (next[at] ?? 0) + 1, (row[at] ?? 0) + Number(seen !== letter)));
    row = next;
  }
  return Math.min(...row);
}

function isImitation(name: string, brand: string, chance: RegExp | undefined): boolean {
  const { subdomain = '', label = '' } = partsOfHost(name) ?? {};
  const text = `${subdomain}.${label}`;
  const edits = brand.length < 6 ? 0 : brand.length < 8 ? 1 : 2;
  return !chance?.test(text) && distanceWithin(text.replaceAll('-', ''), brand) <= edits;
}

export function printWatches(isTuning: boolean): void {
  const hosts = [
    ...datedHosts('jpcert').filter(({ date }) => date < '2025-07' === isTuning),
    ...datedHosts('openphish').filter(({ date }) => date < '2026-01' === isTuning),
  ].flatMap(({ value, isFirst }) => (isFirst ? value : []));
  const registrations = registrationsOf(isTuning ? '2025-12-05' : '2026-01-13');
  const totals = { found: 0, all: 0 };
  console.log(`Watches: imitations found, and matches among a day's ${registrations.length} registrations`);
  for (const [domain, chance] of Object.entries(BRANDS)) {
    const [brand = ''] = domain.split('.');
    const finder = new ImitationFinder([domain]);
    const matches = (name: string): boolean => finder.inName(name).length > 0;
    const imitations = hosts.filter((name) => isImitation(name, brand, chance));
    const [found, matched] = [imitations.filter(matches), registrations.filter(matches)];
    const inexact = matched.filter((name) => !name.includes(brand));
    console.log(
      `  ${domain}: ${share(found.length, imitations.length)}; ${matched.length} registrations, of which ${inexact.length} lack the exact brand`,
    );
    console.log(`    ${matched.join(' ')}`);
    Object.assign(totals, { found: totals.found + found.length, all: totals.all + imitations.length });
  }
  console.log(`  In all: ${share(totals.found, totals.all)}`);
}
