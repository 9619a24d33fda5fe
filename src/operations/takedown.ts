import type { OperationOutput } from '../contract/admin/index.js';
import { isFor, isVisibleTo } from '../core/audience.js';
import { groupBy } from '../core/collections.js';
import { defang } from '../core/defang.js';
import { kindOf } from '../core/kinds/index.js';
import { trustIn } from '../core/policy.js';
import { printable } from '../core/text.js';
import { isoTime } from '../core/time.js';
import type { Ingest } from '../ingest/ingest.js';
import type { Trace } from '../ingest/watches/traces.js';
import { knownRanges } from '../store/known-ranges.js';
import { liveLinksFrom } from '../store/links.js';
import { readNetworks } from '../store/networks.js';
import type { WatchOwner } from '../store/watches.js';
import { matchRecord, type ShownMatch } from './watch-matches.js';

// Gathers the evidence that a registrar or a hosting provider needs for a takedown. The user will pass the evidence on,
// so internal details are flagged, and are left out of the text version.

type Takedown = OperationOutput<'watch evidence'>;

const MOST_LINKS = 200;
const STANDINGS: readonly Trace['kind'][] = ['listed', 'was listed', 'reported', 'seen'];

/** `matches` are one owner's matches of one name, which may imitate several of the owner's domains. */
export async function takedownFor(
  ingest: Ingest,
  watcher: WatchOwner,
  matches: readonly [ShownMatch, ...ShownMatch[]],
): Promise<Takedown> {
  const [match] = matches;
  const { domain, listed, first_seen } = matchRecord(watcher, match);
  const found = {
    ...{ name: match.name, domain, listed, first_seen, own: match.isOwn },
    imitates: matches.map(({ watched, reason }) => ({ watched, reason })),
    reports: reportsIn(match.traces, watcher),
    addresses: await addressesOf(ingest, watcher, match.name),
  };
  return { ...found, text: textOf(found, ingest.clock()) };
}

/** Returns one row for each pair of a value and a source that reported the value. */
function reportsIn(traces: readonly Trace[], { owner }: WatchOwner): Takedown['reports'] {
  const isInternal = ({ audiences, finderId }: Trace): boolean => !isFor(audiences, 'public') && finderId !== owner;
  return [...groupBy(traces, ({ value, source }) => `${value} ${source.id}`).values()].map((all) => {
    const own = all.every(isInternal) ? all : all.filter((trace) => !isInternal(trace));
    const best = own.reduce((one, other) =>
      STANDINGS.indexOf(other.kind) < STANDINGS.indexOf(one.kind) ? other : one,
    );
    return {
      ...{
        value: best.value,
        kind: kindOf(best.value).name,
        standing: best.kind,
        type: best.type,
        internal: isInternal(best),
      },
      source: best.source.publicName,
      first_seen: isoTime(own[0]?.firstSeen ?? 0),
    };
  });
}

/** Returns only addresses that a source has reported. Building the evidence never resolves the name. */
async function addressesOf(
  { store, clock, transactions }: Ingest,
  { audience }: WatchOwner,
  name: string,
): Promise<Takedown['addresses']> {
  const kind = kindOf(name);
  const [host, own, policy] = [kind.nameOf(name), kind.addressOf(name), await transactions.policy()];
  const links = (host ? await liveLinksFrom(store, host, audience, clock(), MOST_LINKS) : []).filter(
    ({ standing }) => trustIn(standing, policy) > 0,
  );
  const byAddress = groupBy(links, ({ address }) => address);
  if (own) byAddress.set(own, []);
  if (byAddress.size === 0) return [];
  const [networks, ranges] = [await readNetworks(store), await knownRanges(store)];
  return [...byAddress].map(([ip, seen]) => {
    const shareable = seen.filter((link) => isVisibleTo(link, 'public'));
    const shown = shareable.length > 0 ? shareable : seen;
    return {
      ...{ ip, shared: ranges.isShared(ip), network: networks.networkOf(ip) ?? null },
      last_seen: shown.length > 0 ? isoTime(Math.max(...shown.map(({ lastSeen }) => lastSeen))) : null,
      internal: shown.length > shareable.length,
    };
  });
}

/** Names and URLs are defanged, because mail filters drop a message that has a listed link. */
function textOf({ name, imitates, reports, addresses }: Omit<Takedown, 'text'>, now: number): string {
  const section = (title: string, lines: string[]): string[] => [
    '',
    `${title}:`,
    ...(lines.length > 0 ? lines : ['None known.']).map((line) => `  ${line}`),
  ];
  const reportLines = (isUrl: boolean): string[] =>
    reports
      .filter(({ internal, kind }) => !internal && (kind === 'url') === isUrl)
      .map(
        ({ value, standing, type, source, first_seen }) =>
          `${defang(value)}  ${standing}${type ? ` as ${type}` : ''}, first seen ${first_seen}, source: ${source}`,
      );
  const addressLines = addresses
    .filter(({ internal }) => !internal)
    .map(({ ip, network, shared, last_seen }) =>
      [
        ip,
        last_seen && `last seen ${last_seen}`,
        network && `AS${network.asn} ${network.name}`,
        network?.country,
        network?.range,
        shared && 'shared with other sites',
      ]
        .filter(Boolean)
        .join(', '),
    );
  const lines = [
    `Evidence about ${defang(name)}, as of ${isoTime(now)}`,
    ...section(
      'Imitates',
      imitates.map(({ watched, reason }) => `${defang(watched)}, by ${reason}`),
    ),
    ...section('Reports of the name', reportLines(false)),
    ...section('URLs', reportLines(true)),
    ...section('Addresses and network owners', addressLines),
  ];
  return `${lines.map(printable).join('\n')}\n`;
}
