import { readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { Guard, type GuardRule, type Protection } from '../src/core/guard.js';
import { normalise } from '../src/core/normalise.js';
import { readProtection } from '../src/formats/protection.js';
import { readList } from '../src/formats/read.js';
import { stage } from '../src/ingest/stage.js';
import type { StagedReport } from '../src/store/staging.js';
import { CORPUS, share } from './corpus.js';
import { UNIVERSITIES } from './universities.js';

const PROTECTION: Record<string, Protection> = {
  'crux-202607.csv.gz': 'site',
  'url-shortener.json': 'site',
  'dynamic-dns.json': 'platform',
};
const FRESH_PHISHING = [
  'phishing-database-active2.txt',
  'scamsniffer-2026.json',
  'spmedia-crypto.txt',
  'tweetfeed-week.csv',
];
const FALSE_POSITIVES = ['hagezi-allow-tif.txt', 'urlhaus-filter-exclude.txt', 'maltrail-whitelist.txt'];

/** Model-labelled: the lines of each real report that give its threats, and the innocent names that it mentions. */
const REPORTS: { file: string; threats: RegExp; innocent: string[] }[] = [
  { file: 'documents/prodaft-pti-252.md', threats: /^\| *(\S+\.\S+) *\|/gm, innocent: [] },
  {
    file: 'documents/eset-telebots.adoc',
    threats: /^- `([\d.]+)`$/gm,
    innocent: ['www.welivesecurity.com', 'srv70.putdrive.com', 'api.telegram.org', 'smtp-mail.outlook.com'],
  },
  {
    file: 'documents/unit42-metastealer.txt',
    threats: /(hxxps?:\/\/\S+|[\w.-]+\[\.\][a-z]+)/g,
    innocent: ['twitter.com', 'isc.sans.edu', 'review.one', 'files.cab'],
  },
  { file: 'feeds/defanged-talos-jwr.txt', threats: /(\S+\[\.\]\S+)/g, innocent: [] },
];

async function reportsIn(path: string): Promise<StagedReport[]> {
  const file = await open(join(CORPUS, path));
  const reports: StagedReport[] = [];
  try {
    await stage(
      await readList(file, { path }),
      { add: (report) => reports.push(report) },
      { type: 'malware', now: 0, serviceId: '' },
    );
    return reports.filter(({ confidence = 1 }) => confidence > 0.3);
  } finally {
    await file.close();
  }
}

async function namesIn(path: string): Promise<string[]> {
  const subjects = new Set((await reportsIn(path)).map(({ subject }) => subject));
  return [...subjects].filter((subject) => normalise(subject).kind === 'domain');
}

async function recommendedGuard(): Promise<Guard> {
  let rules: GuardRule[] = [];
  for (const [name, kind] of Object.entries(PROTECTION)) {
    const file = await open(join(CORPUS, 'protection', name));
    rules = rules.concat((await readProtection(file, name, { as: kind }).finally(() => file.close())).rules);
  }
  return new Guard(rules);
}

/** One source's word lifts no hold, so with one mistaken feed the guard alone decides. */
export async function printVerdicts(): Promise<void> {
  const guard = await recommendedGuard();
  const held = (names: readonly string[]): number => names.filter((name) => guard.check(name)).length;
  async function printShares(title: string, paths: string[], count: (names: string[]) => number): Promise<void> {
    const lists = await Promise.all(paths.map(namesIn));
    const all = [...new Set(lists.flat())];
    console.log(`  ${title}: ${share(count(all), all.length)}`);
    for (const [at, names] of lists.entries()) console.log(`    ${paths[at]}: ${share(count(names), names.length)}`);
  }

  console.log('Verdicts, with the recommended protection and one mistaken feed');
  const feeds = FRESH_PHISHING.map((name) => `feeds/${name}`);
  await printShares(
    'Hosts of fresh phishing feeds that stay listed (target 99%)',
    feeds,
    (names) => names.length - held(names),
  );
  const innocent = FALSE_POSITIVES.map((name) => `innocent/${name}`);
  await printShares('Accepted false positives held (target 35%)', innocent.slice(0, 2), held);
  await printShares("The same with Maltrail's whitelist", innocent, held);

  const path = process.env.REEFBELL_UNIVERSITIES;
  const universities = path
    ? (JSON.parse(readFileSync(path, 'utf8')) as { domains: string[] }[]).flatMap(({ domains }) =>
        domains.map((name) => name.toLowerCase()),
      )
    : UNIVERSITIES;
  console.log(
    `  Universities held (target 75%)${path ? '' : ', of a small sample'}: ${share(held(universities), universities.length)}`,
  );

  const totals = { wanted: 0, found: 0, wrong: 0 };
  for (const { file, threats, innocent: mentioned } of REPORTS) {
    const listed = new Set((await reportsIn(file)).map(({ subject }) => subject));
    const written = [...readFileSync(join(CORPUS, file), 'utf8').matchAll(threats)].map(([, text = '']) =>
      normalise(text),
    );
    const wanted = new Set(written.flatMap((result) => (result.kind === 'rejected' ? [] : result.subject)));
    totals.wanted += wanted.size;
    totals.found += [...wanted].filter((subject) => listed.has(subject)).length;
    totals.wrong += mentioned.filter((name) => listed.has(name)).length;
  }
  console.log(
    `  Names of ${REPORTS.length} reports found (target 95%): ${share(totals.found, totals.wanted)}; innocent ones listed: ${totals.wrong}`,
  );

  const urls = (
    await Promise.all(['phishtank-a.csv', 'urlhaus-2025-big.csv'].map((name) => reportsIn(`feeds/${name}`)))
  ).flat();
  for (const [title, isDeep] of [
    ['deep URLs', true],
    ['other URLs', false],
  ] as const) {
    const hosts = [...new Set(urls.filter(({ deep = false }) => deep === isDeep).map(({ subject }) => subject))].filter(
      (name) => /[a-z]$/.test(name),
    );
    console.log(`  Hosts of ${title} that are known sites: ${share(held(hosts), hosts.length)}`);
  }
}
