import type { VNode } from 'preact';
import type { Output } from '../lib/admin.js';
import type { Loaded } from '../lib/load.js';
import type { Place } from '../lib/router.js';
import { Time, When } from './basics.js';
import { Pages } from './search.js';
import { Table } from './table.js';

export function LogTable({ loaded, place }: { loaded: Loaded<Output<'log'>>; place: Place }): VNode {
  const { q } = place.query;
  return (
    <When loaded={loaded}>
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
  );
}
