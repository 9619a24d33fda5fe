import type { VNode } from 'preact';
import { changedIn, useOperation } from '../../lib/admin.js';
import type { AccountPageProps } from '../../lib/page.js';
import { Card, Heading } from '../../parts/basics.js';
import { LogTable } from '../../parts/log-table.js';
import { Search } from '../../parts/search.js';

export function Log(place: AccountPageProps): VNode {
  const { q, after } = place.query;
  return (
    <>
      <Heading title="Log">Who changed what, here, over the API and on the command line, for a year.</Heading>
      <Card>
        <search class="inline">
          <Search label="Search for a name, an action or a person" place={place} />
        </search>
        <LogTable loaded={useOperation('log', changedIn({ q, after }), 10_000)} place={place} />
      </Card>
    </>
  );
}
