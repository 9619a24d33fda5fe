import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Period } from '../../../src/client/index.js';
import type { Overview as OverviewRecord } from '../../../src/contract/dashboard/records.js';
import { change } from '../../lib/api.js';
import { counted, PERIODS } from '../../lib/format.js';
import { useLoad } from '../../lib/load.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { Card, Figure, Heading, When } from '../../parts/basics.js';
import { Listings } from '../../parts/listings.js';
import { showToken } from '../../parts/sensor-form.js';
import { Sinkholes } from '../../parts/sinkholes.js';
import { Action, toast } from '../../parts/toasts.js';

export function Overview({ site }: AccountPageProps): VNode {
  const [period, setPeriod] = useState<Period>('24h');
  const front = useLoad('GET /app/front', { period }, 2000);
  const { data: overview, error } = useLoad('GET /app/console/overview', {}, 5000);
  const data = front.data && overview && { front: front.data, overview };
  return (
    <>
      <Heading title="Overview" />
      <When loaded={{ data, error: front.error ?? error }}>
        {({ front, overview }) => (
          <>
            <Warnings {...overview} />
            <div class="figures">
              <Figure label="Active threats" value={front.active} to={href('/console/threats')} />
              <Figure
                label={`New in the last ${PERIODS[front.stats.period]}`}
                value={front.stats.total_threats}
                to={href('/console/threats', { period, status: 'any' })}
              />
              <Figure
                label="Queries blocked meanwhile"
                value={front.stats.blocked_requests}
                to={href('/console/threats', { blocked: 'yes' })}
              />
              <Figure label="Waiting for review" value={overview.review} to={href('/console/review')} />
            </div>
            {front.active > 0 && <Listings front={front} onPeriod={setPeriod} />}
            {!site.demo && <NextSteps site={site} overview={overview} isEmpty={front.active === 0} />}
            <Sinkholes site={site} />
          </>
        )}
      </When>
    </>
  );
}

function Warnings({ feeds, sensors }: OverviewRecord): VNode[] {
  const warnings: [number, string, string][] = [
    [feeds.failing, `${counted(feeds.failing, 'feed')} failing or stale`, '/console/feeds'],
    [sensors.unwell, `${counted(sensors.unwell, 'sensor')} not started, silent or reading nothing`, '/console/sensors'],
    [sensors.pending, `${counted(sensors.pending, 'sensor')} waiting for approval`, '/console/sensors'],
  ];
  return warnings
    .filter(([amount]) => amount > 0)
    .map(([, words, path]) => (
      <a key={words} class="notice warn" href={href(path)}>
        {words}
      </a>
    ));
}

function NextSteps({
  site,
  overview,
  isEmpty,
}: Pick<AccountPageProps, 'site'> & { overview: OverviewRecord; isEmpty: boolean }): VNode | null {
  async function enableFeeds(): Promise<void> {
    await change('POST /app/console/feeds/enable', { name: 'recommended' });
    toast('The feeds are being pulled. Threats appear within a minute.');
  }
  const addSensor = async (): Promise<unknown> =>
    showToken(site, await change('POST /app/console/sensors/add', { name: 'first sensor' }));
  if (!isEmpty && overview.feeds.all > 0 && overview.sensors.all > 0) return null;
  return (
    <Card title="Next steps">
      <ul class="steps">
        {overview.feeds.all === 0 && (
          <li>
            Download open lists of threats from the internet, and keep them fresh.
            <Action primary onClick={enableFeeds}>
              Enable recommended feeds
            </Action>
          </li>
        )}
        <li>
          Paste or upload a list of your own.
          <a class="button" href={href('/console/add')}>
            Add names
          </a>
        </li>
        {overview.sensors.all === 0 && (
          <li>
            Find threats in your own resolver's or firewall's log.
            <Action onClick={addSensor}>Add a sensor</Action>
          </li>
        )}
      </ul>
    </Card>
  );
}
