import type { VNode } from 'preact';
import type { SensorRecord } from '../../../src/contract/dashboard/records.js';
import { changedIn, type Input, isAdmin, operationsOf } from '../../lib/admin.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { siteOptions, useSites } from '../../lib/sites.js';
import { useSteady } from '../../lib/steady.js';
import { Card, Heading, When } from '../../parts/basics.js';
import { Filter, Pages } from '../../parts/search.js';
import { AlertItem } from './alert.js';
import { MailChoice } from './mail.js';

export function Alerts(props: AccountPageProps): VNode {
  const { site, account, query } = props;
  const { sensor, after } = query;
  const handled = query.show === 'handled';
  const [held, watchers] = useSteady();
  const sites = useSites(account);
  const alerts = operationsOf(account).useOperation(
    'alerts list',
    { ...changedIn<Input<'alerts list'>>({ sensor, after }), handled: handled || undefined, withheld: true },
    held ? undefined : 5000,
  );
  const filters = (
    <search class="inline beside">
      <Filter label="Site" name="sensor" options={siteOptions(sites.data ?? [], account)} place={props} />
      <Filter label="Show" name="show" options={{ '': 'Open', handled: 'Handled' }} place={props} />
    </search>
  );
  return (
    <>
      <Heading title="Alerts" aside={filters}>
        Threats that devices at {account.operator ? "every account's" : 'your'} sites asked for, the most urgent first.
      </Heading>
      <div {...watchers}>
        <Card>
          <When loaded={alerts}>
            {({ data, next }) => (
              <>
                {data.length > 0 ? (
                  <ol class="rows">
                    {data.map((alert) => (
                      <AlertItem key={alert.id} alert={alert} account={account} />
                    ))}
                  </ol>
                ) : (
                  <When loaded={sites}>{(all) => <p class="empty">{whyNone(all, props)}</p>}</When>
                )}
                <Pages place={props} next={next} />
              </>
            )}
          </When>
        </Card>
      </div>
      <MailChoice hasMail={site.mail} operator={account.operator} />
    </>
  );
}

/** Explains why the list of alerts is empty. An empty list is good news only if the sensors are working. */
function whyNone(all: SensorRecord[], { account, query }: AccountPageProps): VNode | string {
  if (query.after) return 'There are no more alerts.';
  if (query.show === 'handled') return 'No alert is marked as handled.';
  const sensors = all.filter(({ id, status }) => status !== 'revoked' && (!query.sensor || id === query.sensor));
  const link = (words: string): VNode => <a href={href(isAdmin(account) ? '/console/sensors' : '/sensors')}>{words}</a>;
  if (sensors.length === 0 && query.sensor) return 'That site has no sensor, and no open alert.';
  if (sensors.length === 0)
    return (
      <>
        Alerts come from a profile's filtering resolver, or from a sensor that reads your own resolver's log. There is
        neither yet. {link('Add a sensor')}
      </>
    );
  if (sensors.every(({ status, health }) => status === 'approved' && health === 'fine'))
    return 'All quiet. No alert is open.';
  return <>No alert is open, but not every sensor is approved and reading its log. {link('See the sensors')}</>;
}
