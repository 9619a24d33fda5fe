import type { VNode } from 'preact';
import { roleMayRun } from '../../../src/contract/admin/permissions.js';
import { changedIn, type Input, operate, useOperation } from '../../lib/admin.js';
import { count, counted } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { AudienceBadge } from '../../parts/audience.js';
import { Card, Heading, Kind, Name, Time, When } from '../../parts/basics.js';
import { Pages, Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';

async function learn(): Promise<void> {
  toast(`Learned ${counted((await operate('campaigns learn', {})).internal, 'campaign')}.`);
}

export function Campaigns(place: AccountPageProps): VNode {
  const { q, after } = place.query;
  const mayChange = roleMayRun(place.account.role, 'campaigns dismiss');
  const campaigns = useOperation('campaigns list', changedIn<Input<'campaigns list'>>({ q, after }), 10_000);
  const { data: dismissed = [] } = useOperation('campaigns dismissed', {});
  return (
    <>
      <Heading title="Campaigns" aside={mayChange && <Action onClick={learn}>Learn again now</Action>}>
        Patterns that recently listed names share. In a pattern, * stands for any characters and # for digits. A new
        name that fits a pattern is not listed until you say so.
      </Heading>
      <Card>
        <search class="inline">
          <Search label="Search" place={place} />
        </search>
        <When loaded={campaigns}>
          {({ data, next }) => (
            <>
              <Table
                rows={data}
                keyOf={({ id }) => id}
                empty={q ? 'No pattern has that text.' : 'The listed names share no pattern so far.'}
                columns={{
                  Pattern: ({ id, pattern }) => (
                    <a href={href('/console/campaign', { id })}>
                      <Name>{pattern}</Name>
                    </a>
                  ),
                  Type: ({ type }) => <Kind type={type} />,
                  Audience: ({ audience }) => <AudienceBadge audience={audience} />,
                  'Listed sites': ({ size }) => count(size),
                  Unlisted: ({ waiting }) => count(waiting),
                }}
              />
              <Pages place={place} next={next} />
            </>
          )}
        </When>
      </Card>
      {dismissed.length > 0 && (
        <Card title="Dismissed campaigns">
          <Table
            rows={dismissed}
            keyOf={({ id }) => id}
            empty=""
            columns={{
              Pattern: ({ pattern }) => <Name>{pattern}</Name>,
              Dismissed: ({ dismissed_at }) => <Time at={dismissed_at} />,
              Actions: ({ id, pattern }) =>
                mayChange && (
                  <Action label={`Restore ${pattern}`} onClick={() => operate('campaigns restore', { id })}>
                    Restore
                  </Action>
                ),
            }}
          />
        </Card>
      )}
    </>
  );
}
