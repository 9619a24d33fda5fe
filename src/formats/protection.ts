import type { FileHandle } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { canonicalRange } from '../core/address.js';
import type { AddressLabel } from '../core/address-labels.js';
import { isProtective } from '../core/address-labels.js';
import { batchesOf } from '../core/collections.js';
import { suffixOf } from '../core/domain.js';
import { Failure, messageOf } from '../core/failure.js';
import type { GuardRule, Protection } from '../core/guard.js';
import { spelledHost } from '../core/normalise.js';
import { decode } from './input/decode.js';
import { unpack } from './input/unpack.js';
import { rankedSites, type Site } from './ranked-sites.js';
import { readList } from './read.js';

export interface ProtectionList {
  rules: GuardRule[];
  skipped: number;
}

export interface ProtectionOptions {
  /** Says what kind of rule the entries are, instead of guessing that from the list's title and content. */
  as?: Protection;
  label?: AddressLabel;
  encoding?: string;
}

/**
 * Guesses a label from a list's title. Only labels that protect addresses are guessed, since that is what the user
 * loads such a list for.
 */
const LABELS_BY_TITLE: [AddressLabel, RegExp][] = [
  ['cdn', /cloudflare|fastly|akamai|cloudfront|\bcdn/i],
  ['resolver', /public.?dns|resolver/i],
  ['search-engine', /googlebot|bingbot/i],
];
const MOST_RULES = 2_000_000;
const READ_AT_ONCE = 10_000;
const LARGEST_JSON = 100 * 2 ** 20;
const PLATFORM_TITLE = /dynamic.?dns|dyndns|free.?host|platform/i;
/** The shortest prefix allowed. A wider range would label whole countries' addresses as `shared`. */
const WIDEST_RANGE = 8;

/** Reads a MISP warning list, or any list that `import` reads, as rules for the guard. */
export async function readProtection(
  file: FileHandle,
  name: string,
  options: ProtectionOptions = {},
): Promise<ProtectionList> {
  const { encoding } = options;
  const as = options.label ? 'address' : options.as;
  const warningList = await readWarningList(file, encoding);
  const nameKind = as ?? (PLATFORM_TITLE.test(warningList?.title ?? name) ? 'platform' : 'site');
  const label = options.label ?? LABELS_BY_TITLE.find(([, title]) => title.test(warningList?.title ?? name))?.[0];
  const rules = new Map<string, GuardRule>();
  let entries = 0;
  let skipped = 0;
  for await (const sites of warningList ? batchesOf(warningList.sites, READ_AT_ONCE) : readSites(file, encoding)) {
    entries += sites.length;
    checkCount(entries);
    for (const { text, rank } of sites) {
      const rule = ruleFrom(text.trim(), nameKind);
      if (!rule || (as && rule.kind !== as)) skipped++;
      else if (label && rule.kind === 'address')
        rules.set(rule.value, { kind: isProtective(label) ? 'address' : 'label', value: rule.value, note: label });
      else if (!rank || rule.kind !== 'site') rules.set(rule.value, rule);
      else {
        const value = withoutWww(rule.value);
        rules.set(value, { kind: 'site', value, rank: Math.min(rank, rules.get(value)?.rank ?? rank) });
      }
    }
    // Yield to the event loop, because this thread also pulls other feeds and renews leases.
    await nextTurn();
  }
  if (rules.size === 0 || skipped > 9 * rules.size) {
    const wanted = as === 'address' ? 'addresses or ranges' : as ? 'names' : 'names or addresses';
    throw new Failure(`This is not a list of ${wanted}: ${rules.size} of its ${entries} entries are.`);
  }
  return { rules: [...rules.values()], skipped };
}

/** If `www.example.com` is popular, all of `example.com` is protected. Any other host is kept as it is. */
function withoutWww(host: string): string {
  const bare = host.replace(/^www\./, '');
  return bare.includes('.') && suffixOf(host) !== bare ? bare : host;
}

function ruleFrom(text: string, nameKind: Protection): GuardRule | undefined {
  const host = spelledHost(text);
  const range = canonicalRange(text) ?? canonicalRange(host ?? '');
  if (range) return Number(range.split('/')[1]) >= WIDEST_RANGE ? { kind: 'address', value: range } : undefined;
  return host?.includes('.') && suffixOf(host) && nameKind !== 'address' ? { kind: nameKind, value: host } : undefined;
}

async function* readSites(file: FileHandle, encoding?: string): AsyncGenerator<Site[]> {
  let isRanked = false;
  for await (const sites of rankedSites(file, encoding)) {
    isRanked ||= sites.length > 0;
    yield sites;
  }
  if (isRanked) return;
  for await (const entries of (await readList(file, { encoding, isList: true })).entries)
    yield entries.map(({ value, skip, revoked }) => ({
      text: revoked || (skip && skip !== 'marked as innocent') ? '' : value,
    }));
}

async function readWarningList(
  file: FileHandle,
  encoding?: string,
): Promise<{ title: string; sites: Site[] } | undefined> {
  let text = '';
  for await (const chunk of decode(await unpack(file), encoding)) {
    text += chunk;
    if (!/^\s*\{/.test(text.slice(0, 100)) || text.length > LARGEST_JSON) return undefined;
  }
  if (!/"list"\s*:/.test(text)) return undefined;
  let parsed: { name?: unknown; list?: unknown };
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw new Failure(`The JSON is cut off or damaged (${messageOf(error)}); fetch the file again.`);
  }
  if (!Array.isArray(parsed.list)) return undefined;
  checkCount(parsed.list.length);
  return {
    title: String(parsed.name),
    sites: parsed.list.map((value) => ({ text: typeof value === 'string' ? value : '' })),
  };
}

function checkCount(entries: number): void {
  if (entries > MOST_RULES)
    throw new Failure('A protection list may have 2,000,000 entries at most; use its top part.');
}
