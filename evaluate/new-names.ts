import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { distinct } from '../src/core/collections.js';
import { Guard } from '../src/core/guard.js';
import { partsOfHost } from '../src/core/host-parts.js';
import { normalise } from '../src/core/normalise.js';
import { CORPUS } from './corpus.js';

// The dated phishing hosts and the innocent names on which early warning is measured.

export interface DatedHost {
  /** As YYYY-MM-DD. */
  date: string;
  value: string;
  /** Whether this is the feed's first host on its registered domain, or on its tenant of a platform. */
  isFirst: boolean;
}

function linesOf(path: string): string[] {
  return gunzipSync(readFileSync(join(CORPUS, path)))
    .toString()
    .trim()
    .split(/\r?\n/);
}

function hostsAmong(texts: readonly string[]): string[] {
  return distinct(texts.map(normalise).flatMap((host) => (host.kind === 'domain' ? host.subject : [])));
}

export function siteOfHost(name: string): string {
  const parts = partsOfHost(name);
  return parts ? `${parts.label}.${parts.suffix}` : name;
}

/** Oldest first, without the hosts that the built-in guard would keep off the list. */
export function datedHosts(feed: 'jpcert' | 'openphish'): DatedHost[] {
  const guard = new Guard([]);
  const seen = new Set<string>();
  return linesOf(`new-names/${feed}-dated.tsv.gz`)
    .sort()
    .flatMap((line) => {
      const [date = '', url = ''] = line.split('\t');
      const [value] = hostsAmong([url]);
      return value && !guard.check(value) ? { date, value, isFirst: seen.size < seen.add(siteOfHost(value)).size } : [];
    });
}

export function registrationsOf(day: string): string[] {
  return hostsAmong(linesOf(`new-names/nrd-${day}.txt.gz`));
}

export function certificateNames(): string[] {
  return hostsAmong(linesOf('new-names/ct-names-202512.tsv.gz').map((line) => line.split('\t')[1] ?? ''));
}

/** The hosts that CrUX ranks between 500,000 and 1,000,000. */
export function cruxTail(): string[] {
  return hostsAmong(
    linesOf('protection/crux-202607.csv.gz').flatMap((line) => (line.endsWith(',1000000') ? line.split(',', 1) : [])),
  );
}
