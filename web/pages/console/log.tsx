import type { VNode } from 'preact';
import { useLoad } from '../../lib/load.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { Card, Heading, Time, When } from '../../parts/basics.js';
import { Table } from '../../parts/table.js';

const PAGE = 100;

export function Log({ path, query: { before } }: AccountPageProps): VNode {
  return (
    <>
      <Heading title="Log">Who changed what, here and on the command line, for a year.</Heading>
      <Card>
        <When loaded={useLoad('GET /app/console/audit', { before: before ? Number(before) : undefined }, 10_000)}>
          {(entries) => (
            <>
              <Table
                rows={entries}
                keyOf={({ id }) => id}
                empty="Nothing has been changed yet."
                columns={{
                  Action: ({ action }) => <strong>{action}</strong>,
                  On: ({ subject }) => subject,
                  By: ({ actor }) => actor,
                  When: ({ at }) => <Time at={at} />,
                }}
              />
              <div class="buttons">
                {before && <a href={href(path)}>Newest</a>}
                {entries.length === PAGE && <a href={href(path, { before: `${entries.at(-1)?.id}` })}>Older</a>}
              </div>
            </>
          )}
        </When>
      </Card>
    </>
  );
}
