import type { VNode } from 'preact';
import { changedIn, useOperation } from '../../lib/admin.js';
import type { AccountPageProps } from '../../lib/page.js';
import { Card, Heading, Time, When } from '../../parts/basics.js';
import { Pages, Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';

export function Log(place: AccountPageProps): VNode {
  const { q, after } = place.query;
  return (
    <>
      <Heading title="Log">Who changed what, here, over the API and on the command line, for a year.</Heading>
      <Card>
        <search class="inline">
          <Search label="Search for a name, an action or a person" place={place} />
        </search>
        <When loaded={useOperation('log', changedIn({ q, after }), 10_000)}>
          {({ data, next }) => (
            <>
              <Table
                rows={data}
                keyOf={({ id }) => id}
                empty={q ? 'No entry matches.' : 'Nothing has been changed yet.'}
                columns={{
                  Action: ({ action }) => <strong>{action}</strong>,
                  On: ({ subject }) => subject,
                  By: ({ actor }) => actor,
                  When: ({ at }) => <Time at={at} />,
                }}
              />
              <Pages place={place} next={next} />
            </>
          )}
        </When>
      </Card>
    </>
  );
}
