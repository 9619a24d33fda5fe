import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Period } from '../../../src/client/index.js';
import { KIND_NAMES, KIND_TITLES } from '../../../src/contract/kinds.js';
import { isAdmin, type Output, useOperation } from '../../lib/admin.js';
import { count, counted, PERIODS, TYPES } from '../../lib/format.js';
import { EVERY_KIND } from '../../lib/kinds.js';
import { useLoad } from '../../lib/load.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { Card, Figure, Heading, When } from '../../parts/basics.js';
import { Listings } from '../../parts/listings.js';
import { Sinkholes } from '../../parts/sinkholes.js';
import { Checklist } from './checklist.js';

type OverviewRecord = Output<'overview'>;

export function Overview({ site, account }: AccountPageProps): VNode {
  const [period, setPeriod] = useState<Period>('24h');
  const front = useLoad('GET /app/front', { period }, 2000);
  const { data: overview, error } = useOperation('overview', { kind: EVERY_KIND }, 5000);
  const data = front.data && overview && { front: front.data, overview };
  return (
    <>
      <Heading title="Overview" />
      <When loaded={{ data, error: front.error ?? error }}>
        {({ front, overview }) => (
          <>
            <Warnings {...overview} />
            {overview.checklist && isAdmin(account) && <Checklist {...{ site, overview }} steps={overview.checklist} />}
            <div class="figures">
              <Figure label="Active threats" value={overview.active} to={href('/console/threats')} />
              <Figure
                label={`New domains in the last ${PERIODS[front.stats.period]}`}
                value={front.stats.total_threats}
                to={href('/console/threats', { kind: 'domain', period, status: 'any' })}
              />
              <Figure
                label="Queries blocked meanwhile"
                value={front.stats.blocked_requests}
                to={href('/console/threats', { blocked: 'yes' })}
              />
              <Figure
                label="Waiting for review"
                value={overview.review.appeals + overview.review.doubted + overview.review.held + overview.review.hints}
                to={href('/console/review')}
              />
            </div>
            {overview.active > overview.by_kind.domain && (
              <p class="buttons">
                See the active threats of one kind:
                {KIND_NAMES.map((kind) => (
                  <a key={kind} href={href('/console/threats', { kind })}>
                    {KIND_TITLES[kind]} ({count(overview.by_kind[kind])})
                  </a>
                ))}
              </p>
            )}
            {front.active > 0 && <Listings front={front} onPeriod={setPeriod} />}
            {front.stats.total_threats > 0 && (
              <p class="buttons">
                See the new domains of one type:
                {TYPES.filter((type) => front.stats.by_type[type] > 0).map((type) => (
                  <a key={type} href={href('/console/threats', { kind: 'domain', type, period, status: 'any' })}>
                    {type}
                  </a>
                ))}
              </p>
            )}
            {site.demo ? <Sinkholes site={site} /> : overview.active > 0 && <OwnNetworks {...overview} />}
          </>
        )}
      </When>
    </>
  );
}

/**
 * Suggests making a profile. The public list leaves out the names from internal sources, so the operator's own networks
 * need a profile in order to block those names.
 */
function OwnNetworks({ active, public_active }: OverviewRecord): VNode {
  return (
    <Card
      title="Block them on your network"
      aside={
        <a class="button primary" href={href('/profiles')}>
          Make a profile
        </a>
      }
    >
      <p>
        A profile gives one network all {counted(active, 'threat')} that you may see, with the lines to paste into
        Pi-hole, AdGuard Home, BIND, Unbound, browsers and firewalls.
        {public_active < active && ` Only ${count(public_active)} of them are public.`}
      </p>
    </Card>
  );
}

function Warnings({ review, feeds, sensors }: OverviewRecord): VNode[] {
  const warnings: [number, string, string][] = [
    [review.appeals, `${counted(review.appeals, 'appeal')} waiting for an answer`, href('/console/review')],
    [
      review.doubted,
      `${counted(review.doubted, 'listed name')} that sites doubt`,
      href('/console/review', { reason: 'doubted' }),
    ],
    [feeds.failing, `${counted(feeds.failing, 'feed')} failing or stale`, href('/console/feeds', { show: 'failing' })],
    [
      sensors.unwell,
      `${counted(sensors.unwell, 'sensor')} not started, silent or reading nothing`,
      href('/console/sensors', { show: 'unwell' }),
    ],
    [
      sensors.pending,
      `${counted(sensors.pending, 'sensor')} waiting for approval`,
      href('/console/sensors', { show: 'pending' }),
    ],
  ];
  return warnings
    .filter(([amount]) => amount > 0)
    .map(([, words, url]) => (
      <a key={words} class="notice warn" href={url}>
        {words}
      </a>
    ));
}
