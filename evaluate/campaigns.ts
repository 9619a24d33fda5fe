import { chooseCampaigns } from '../src/core/campaigns/choose.js';
import { PatternIndex } from '../src/core/campaigns/pattern-index.js';
import { LEARNED_FROM, MOST_LEARNED, proposePatterns } from '../src/core/campaigns/propose.js';
import { distinct } from '../src/core/collections.js';
import { Guard } from '../src/core/guard.js';
import { isoTime } from '../src/core/time.js';
import { namesOf, share } from './corpus.js';
import { certificateNames, cruxTail, type DatedHost, datedHosts, registrationsOf, siteOfHost } from './new-names.js';

const MONTHS = {
  tuning: { jpcert: ['2025-04', '2025-05', '2025-06'], openphish: ['2025-11', '2025-12'] },
  report: { jpcert: ['2025-07', '2025-08', '2025-09'], openphish: ['2026-01'] },
} as const;
const guard = new Guard([]);

/** One name for each registered domain. The names that were used for tuning are never reported on. */
function innocentNames(isTuning: boolean): Record<string, string[]> {
  const part = (names: string[], every: number, rest: number): string[] => {
    const tunedOn = names.filter((_, at) => at % every === rest);
    const sites = new Set(tunedOn.map(siteOfHost));
    return isTuning ? tunedOn : names.filter((name) => sites.size < sites.add(siteOfHost(name)).size);
  };
  return {
    'new registrations': (isTuning ? ['2025-12-05', '2025-12-12'] : ['2026-01-13']).flatMap(registrationsOf),
    'certificate names': part(certificateNames(), 2, 1),
    "CrUX's tail": part(cruxTail(), 4, 0),
  };
}

/** As the service learns, but with no protection list, so that no innocent name below can veto a pattern. */
function learn(names: readonly string[]): (name: string) => boolean {
  const index = new PatternIndex(chooseCampaigns(proposePatterns(distinct(names).map((value) => ({ value })))));
  return (name) => index.find(name) !== undefined && !guard.check(name);
}

function learnBefore(hosts: readonly DatedHost[], day: string): (name: string) => boolean {
  const from = isoTime(Date.parse(day) - LEARNED_FROM).slice(0, 10);
  return learn(hosts.flatMap(({ date, value }) => (date >= from && date < day ? value : [])));
}

function printInnocent(innocent: Record<string, string[]>, matches: (name: string) => boolean): void {
  for (const [title, names] of Object.entries(innocent)) {
    const wrong = names.filter(matches);
    console.log(
      `    ${title}: ${wrong.length} of ${names.length} (${((100 * wrong.length) / names.length).toFixed(4)}%) ${wrong.slice(0, 8).join(' ')}`,
    );
  }
}

export function printCampaigns(isTuning: boolean): void {
  const innocent = innocentNames(isTuning);
  console.log('Campaigns: phishing hosts on new domains that match, and innocent names that match');
  for (const feed of ['jpcert', 'openphish'] as const) {
    const hosts = datedHosts(feed);
    const totals = { all: 0, monthly: 0, daily: 0 };
    for (const month of MONTHS[isTuning ? 'tuning' : 'report'][feed]) {
      const fresh = hosts.filter(({ date, isFirst }) => isFirst && date.startsWith(month));
      const matches = learnBefore(hosts, `${month}-01`);
      const monthly = fresh.filter(({ value }) => matches(value)).length;
      const daily = distinct(fresh.map(({ date }) => date)).flatMap((day) => {
        const matchesToday = learnBefore(hosts, day);
        return fresh.filter(({ date, value }) => date === day && matchesToday(value));
      }).length;
      console.log(
        `  ${feed} ${month}: learned once ${share(monthly, fresh.length)}, learned daily ${share(daily, fresh.length)}`,
      );
      printInnocent(innocent, matches);
      Object.assign(totals, {
        all: totals.all + fresh.length,
        monthly: totals.monthly + monthly,
        daily: totals.daily + daily,
      });
    }
    console.log(
      `  ${feed} in all: learned once ${share(totals.monthly, totals.all)}, learned daily ${share(totals.daily, totals.all)}`,
    );
  }
  for (const path of [
    'feeds/phishing-database-active2.txt',
    'feeds/shadowwhisperer-malware.txt',
    'feeds/hagezi-tif-mini.txt',
  ]) {
    console.log(`  Learned from ${path}, which has no dates`);
    printInnocent(innocent, learn(namesOf(path).slice(0, MOST_LEARNED)));
  }
}
