import type { VNode } from 'preact';
import { changedIn, type Input, type Output, operationsOf } from '../lib/admin.js';
import { download } from '../lib/download.js';
import { count, optionsOf, TYPES } from '../lib/format.js';
import { OUTCOMES } from '../lib/outcomes.js';
import type { AccountPageProps } from '../lib/page.js';
import { siteOptions, useSites } from '../lib/sites.js';
import { Card, Figure, Heading, Kind, When } from '../parts/basics.js';
import { Filter } from '../parts/search.js';
import { Table } from '../parts/table.js';
import { Action } from '../parts/toasts.js';

type SummaryRecord = Output<'alerts summary'>;

const MONTHS_OFFERED = 13;

function monthName(month: string): string {
  return new Date(`${month}-01`).toLocaleString('en', { month: 'long', year: 'numeric', timeZone: 'UTC' });
}

function monthOptions(): Record<string, string> {
  const now = new Date();
  const months = Array.from({ length: MONTHS_OFFERED }, (_, back) =>
    new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - back)).toISOString().slice(0, 7),
  );
  return Object.fromEntries(months.map((month, back) => (back ? [month, monthName(month)] : ['', 'This month'])));
}

function total(counts: Record<string, number>): number {
  return Object.values(counts).reduce((sum, amount) => sum + amount, 0);
}

export function Summary(props: AccountPageProps): VNode {
  const { account, query } = props;
  const { month, sensor } = query;
  const all = useSites(account).data ?? [];
  const owners = all.flatMap((site) => site.email ?? []).sort();
  const hasSeveral = account.operator || owners.some((owner) => owner !== account.email);
  const email = hasSeveral ? query.email : account.email;
  const sites = all.filter((site) => !email || site.email === email);
  const loaded = operationsOf(account).useOperation(
    'alerts summary',
    changedIn<Input<'alerts summary'>>({ month, sensor, email }),
  );
  const { data } = loaded;
  const chosen = all.find(({ id }) => id === sensor);
  const whose = chosen
    ? `${chosen.name}, a site of ${chosen.email ?? 'the operator'}`
    : `All sites of ${email ?? 'every account'}`;
  const buttons = data && (
    <div class="buttons unprinted">
      <Action onClick={() => download(`reefbell-${data.month}.csv`, 'text/csv', data.csv)}>Download CSV</Action>
      <Action onClick={() => print()}>Print</Action>
    </div>
  );
  return (
    <>
      <Heading title={data ? `Summary of ${monthName(data.month)}` : 'Summary'} aside={buttons}>
        {whose}. Months are in UTC.
      </Heading>
      <search class="inline even unprinted">
        <Filter label="Month" name="month" options={monthOptions()} place={props} />
        {hasSeveral && (
          <Filter
            label="Account"
            name="email"
            options={{ '': 'All accounts', ...optionsOf(owners) }}
            // Choosing another account clears the site filter, because that account has different sites.
            place={{ ...props, query: { ...query, sensor: '' } }}
          />
        )}
        <Filter label="Site" name="sensor" options={siteOptions(sites, account)} place={props} />
      </search>
      <When loaded={loaded}>{(summary) => <Totals {...summary} owners={!email} />}</When>
    </>
  );
}

function Totals({ blocks, alerts, sites, owners }: SummaryRecord & { owners: boolean }): VNode {
  return (
    <>
      <div class="figures">
        <Figure label="Lookups blocked" value={total(blocks)} />
        <Figure label="Alerts" value={total(alerts)} />
        <Figure label="Found by looking back" value={alerts.earlier} />
        <Figure label="Sites" value={sites.length} />
      </div>
      <div class="halves">
        <Card title="Lookups blocked, by type">
          <dl class="totals">
            {TYPES.map((type) => (
              <div key={type}>
                <dt>
                  <Kind type={type} />
                </dt>
                <dd>{count(blocks[type])}</dd>
              </div>
            ))}
          </dl>
        </Card>
        <Card title="Alerts, by outcome">
          <dl class="totals">
            {Object.entries(OUTCOMES)
              .filter(([outcome]) => outcome in alerts)
              .map(([outcome, { label }]) => (
                <div key={outcome}>
                  <dt>{label}</dt>
                  <dd>{count(alerts[outcome as keyof typeof alerts])}</dd>
                </div>
              ))}
          </dl>
        </Card>
      </div>
      <Card title="Sites">
        <Table
          rows={sites}
          keyOf={({ sensor }) => sensor}
          empty="No site had an approved sensor in this month."
          columns={{
            Site: ({ name }) => <strong>{name}</strong>,
            ...(owners && { Owner: ({ email }: SummaryRecord['sites'][number]) => email ?? 'operator' }),
            'Lookups blocked': (site) => count(total(site.blocks)),
            Alerts: (site) => count(total(site.alerts)),
            "Sensor's uptime": ({ uptime }) =>
              uptime === null ? <span class="muted">not reported</span> : `${(100 * uptime).toFixed(1)}%`,
          }}
        />
      </Card>
    </>
  );
}
