import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Period } from '../../src/client/index.js';
import { PERIODS } from '../lib/format.js';
import { useLoad } from '../lib/load.js';
import type { PageProps } from '../lib/page.js';
import { href } from '../lib/router.js';
import { Card, Figure, Kind, Name, Time, When } from '../parts/basics.js';
import { Listings } from '../parts/listings.js';
import { Plans } from '../parts/plans.js';
import { Sinkholes } from '../parts/sinkholes.js';
import { Table } from '../parts/table.js';
import { CheckForm } from './check.js';

export function Front({ site }: PageProps): VNode {
  const [period, setPeriod] = useState<Period>('24h');
  const loaded = useLoad('GET /app/front', { period }, 3000);
  return (
    <>
      <div class="hero">
        <h1>Threats seen once, blocked everywhere</h1>
        <p class="muted">
          Malicious domains, links and addresses from sensors and open feeds, as an API, a live stream and DNS
          blocklists.
        </p>
        <CheckForm label="Why is this blocked?" />
        <p>
          <a href={href('/report')}>Report a malicious site</a>
        </p>
      </div>
      <When loaded={loaded}>
        {(front) => (
          <>
            <div class="figures">
              <Figure label="Active threats" value={front.active} />
              <Figure label={`New in the last ${PERIODS[front.stats.period]}`} value={front.stats.total_threats} />
              <Figure label="Addresses behind those" value={front.stats.unique_ips} />
              <Figure label="Queries blocked meanwhile" value={front.stats.blocked_requests} />
            </div>
            <Listings front={front} onPeriod={setPeriod} />
            <Card title="Latest threats" aside={<span class="muted">A sample, renewed each minute</span>}>
              <Table
                rows={front.latest}
                keyOf={({ id }) => id}
                empty="Nothing is listed yet."
                columns={{
                  Domain: ({ domain }) => <Name>{domain}</Name>,
                  Type: ({ type }) => <Kind type={type} />,
                  Confidence: ({ confidence }) => confidence.toFixed(2),
                  Listed: ({ timestamp }) => <Time at={timestamp} />,
                }}
              />
            </Card>
          </>
        )}
      </When>
      <Sinkholes site={site} />
      <Plans site={site} />
    </>
  );
}
