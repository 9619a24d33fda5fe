import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { modifiedAt } from '../../core/edition.js';
import { KIND_NAMES, USUAL_KINDS } from '../../core/kinds/names.js';
import { SERIALS } from '../../core/serial.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { SECOND } from '../../core/time.js';
import { feedRecords } from '../../feeds/status.js';
import { sensorRecords } from '../../operations/sensors.js';
import { webhookStates } from '../../operations/webhooks/records.js';
import type { Services } from './services.js';

type Reading = number | [labels: Record<string, string | number>, value: number][];

/** The service's metrics, read when they are asked for. */
export function metricsOf(services: Services): Registry {
  const { live, traffic, ingest, clock, quotas, leadership } = services;
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });

  function metric(name: string, help: string, labelNames: string[], read: () => Reading | Promise<Reading>): void {
    async function collect(this: Counter | Gauge): Promise<void> {
      // A metric that needs the store is left out while the store is unavailable.
      const reading = await Promise.resolve(read()).catch((): Reading => []);
      this.reset();
      for (const [labels, value] of typeof reading === 'number' ? [[{}, reading] as const] : reading)
        this.inc(labels, value);
    }
    new (name.endsWith('_total') ? Counter : Gauge)({ name: `reefbell_${name}`, help, labelNames, registers, collect });
  }
  const age = (time: string | null): number =>
    time ? Math.max(0, clock() - Date.parse(time)) / SECOND : Number.POSITIVE_INFINITY;

  metric('requests_total', 'Answers, by route and status.', ['route', 'status'], () =>
    [...traffic.counts].flatMap(([route, counts]) =>
      [...counts].map(([status, count]): [Record<string, string | number>, number] => [{ route, status }, count]),
    ),
  );
  const buckets = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 5];
  const durations = new Histogram({
    name: 'reefbell_request_seconds',
    help: 'Time to the start of an answer.',
    labelNames: ['route'],
    buckets,
    registers,
  });
  traffic.onTimed = (route, seconds) => durations.observe({ route }, seconds);

  metric('threats', 'Listed domains, internal ones included.', [], () =>
    live.replica.countActive(USUAL_KINDS, 'internal'),
  );
  metric('public_threats', 'Listed domains that the public sees.', [], () =>
    live.replica.countActive(USUAL_KINDS, 'public'),
  );
  metric('threats_by_kind', 'Active threats, internal ones included.', ['kind'], () =>
    KIND_NAMES.map((kind) => [{ kind }, live.replica.countActive([kind], 'internal')]),
  );
  metric('stream_subscribers', "This node's open streams.", [], () =>
    live.streams.reduce((sum, { size }) => sum + size, 0),
  );
  metric('stream_lag_changes', 'How far the slowest subscriber is behind the log.', [], () =>
    Math.max(...live.streams.map(({ lag }) => lag)),
  );
  metric('list_age_seconds', 'Since the list last changed.', [], () =>
    Math.max(0, clock() / SECOND - modifiedAt(live.replica.known.editions.internal, THREAT_TYPES, false)),
  );
  metric('list_pieces_built_total', 'Pieces of lists that were not in the cache.', [], () => live.pieces.made);
  metric('store_up', 'Whether the last read of the store worked.', [], () => Number(!live.replica.isFailing));
  metric('leader', 'Whether this node pulls feeds and ages evidence.', [], () => Number(leadership.isHeld));
  if (quotas.shared) metric('redis_up', 'Whether quotas are shared.', [], () => Number(!quotas.shared?.fault));
  metric('feed_age_seconds', "Since a feed's last good pull.", ['feed'], async () =>
    (await feedRecords(ingest)).map((feed) => [{ feed: feed.name }, age(feed.last_good_pull)]),
  );
  metric('feed_stale', 'Whether a feed has missed three pulls.', ['feed'], async () =>
    (await feedRecords(ingest)).map((feed) => [{ feed: feed.name }, Number(feed.stale)]),
  );
  metric('sensor_age_seconds', 'Since an approved sensor was last heard.', ['sensor', 'name'], async () =>
    (await sensorRecords(ingest))
      .filter(({ status }) => status === 'approved')
      .map(({ id, name, last_heard_at }) => [{ sensor: id, name }, age(last_heard_at)]),
  );
  metric('webhooks', 'Webhooks that are working, failing or off.', ['state'], async () =>
    Object.entries(await webhookStates(ingest.store)).map(([state, count]) => [{ state }, count]),
  );
  const { dns, resolver } = services;
  const byLabel = (label: string, counts: Record<string, number>): Reading =>
    Object.entries(counts).map(([value, count]) => [{ [label]: value }, count]);
  if (resolver) {
    metric('filter_queries_total', "The filtering resolver's queries, by what became of them.", ['result'], async () =>
      byLabel('result', (await resolver.counts()).results),
    );
    metric(
      'filter_cached_answers',
      "Answers in the resolver's cache.",
      [],
      async () => (await resolver.counts()).cachedAnswers,
    );
    metric('filter_upstream_up', 'Whether an upstream replied to its last query.', ['upstream'], async () =>
      (await resolver.counts()).upstreams.map(({ label, isUp }) => [{ upstream: label }, Number(isUp)]),
    );
  }
  if (!dns) return registry;
  metric('zone_transfers_total', 'Completed transfers.', ['kind'], () => byLabel('kind', dns.counts().transfers));
  metric('zone_refusals_total', 'DNS requests that were refused.', ['reason'], () =>
    byLabel('reason', dns.counts().refusals),
  );
  metric(
    'zone_secondary_lag',
    "How far a secondary's serial is behind its zone's. Serials rise by 16 a second.",
    ['profile', 'address'],
    () => {
      const each = new Map(
        dns.secondaries().map((secondary) => [`${secondary.zone.profileId} ${secondary.address}`, secondary]),
      );
      return [...each.values()].flatMap(({ zone, address, serial, fetched }): [Record<string, string>, number][] =>
        fetched ? [[{ profile: zone.profileId, address }, (serial - fetched.serial + SERIALS) % SERIALS]] : [],
      );
    },
  );
  return registry;
}
