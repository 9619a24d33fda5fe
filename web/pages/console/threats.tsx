import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ThreatSearch } from '../../../src/contract/dashboard/endpoints.js';
import { count, PERIODS, typeOptions } from '../../lib/format.js';
import { useLoad } from '../../lib/load.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { Allow, EvidenceLink } from '../../parts/allow.js';
import { Badge, Card, Heading, Kind, Name, Time, When } from '../../parts/basics.js';
import { Select } from '../../parts/form.js';
import { Search, setFilter } from '../../parts/search.js';
import { Table } from '../../parts/table.js';

const FILTERS: Record<string, [label: string, options: Record<string, string>]> = {
  type: ['Type', typeOptions('Any')],
  status: ['Status', { '': 'Active', expired: 'Expired', retracted: 'Retracted', any: 'Any' }],
  period: [
    'Listed',
    {
      '': 'Any time',
      ...Object.fromEntries(Object.entries(PERIODS).map(([period, words]) => [period, `Last ${words}`])),
    },
  ],
  blocked: ['Blocks', { '': 'Any', yes: 'Has been blocked' }],
};

export function Threats(place: AccountPageProps): VNode {
  const { path, query } = place;
  const [pointed, setPointed] = useState(false);
  const [focused, setFocused] = useState(false);
  // Rows must not move under the pointer or the focus, where the wrong name would be allowed.
  const held = pointed || focused;
  const loaded = useLoad(
    'GET /app/console/threats',
    query as unknown as ThreatSearch,
    held || query.before ? undefined : 2000,
  );
  const add = (
    <a class="button primary" href={href('/console/add')}>
      Add names
    </a>
  );
  return (
    <>
      <Heading title="Threats" aside={add}>
        Newest first. {held || query.before ? 'Paused while you look.' : 'New ones appear as they are listed.'}
      </Heading>
      <Card>
        <search class="inline">
          <Search label="Search" place={place} />
          {Object.entries(FILTERS).map(([name, [label, options]]) => (
            <Select
              key={name}
              label={label}
              name={name}
              options={options}
              value={query[name] ?? ''}
              onChoose={(value) => setFilter(place, name, value)}
            />
          ))}
        </search>
        <When loaded={loaded}>
          {({ data, next }) => (
            <>
              <div
                onPointerOver={(event) =>
                  setPointed(Boolean((event.target as Element).closest('[data-heading=Actions]')))
                }
                onFocusIn={(event) => setFocused((event.target as Element).matches(':focus-visible'))}
                onFocusOut={() => setFocused(false)}
                onPointerLeave={() => setPointed(false)}
              >
                <Table
                  rows={data}
                  keyOf={({ id }) => id}
                  empty={
                    Object.keys(query).length > 0
                      ? 'No threat matches.'
                      : 'Nothing is listed yet. Add names, or enable a feed.'
                  }
                  columns={{
                    Domain: ({ domain }) => <Name>{domain}</Name>,
                    Type: ({ type }) => <Kind type={type} />,
                    Confidence: ({ confidence }) => confidence.toFixed(2),
                    Blocks: ({ blocked_by }) => count(blocked_by),
                    Listed: ({ timestamp }) => <Time at={timestamp} />,
                    Actions: ({ domain, status }) => (
                      <>
                        <EvidenceLink domain={domain} />
                        {status === 'active' ? <Allow domain={domain} /> : <Badge>{status}</Badge>}
                      </>
                    ),
                  }}
                />
              </div>
              <div class="buttons">
                {query.before && <a href={href(path, { ...query, before: undefined })}>Newest</a>}
                {next && <a href={href(path, { ...query, before: `${next}` })}>Older</a>}
                {query.q?.includes('.') && (
                  <a href={href('/console/threat', { domain: query.q })}>See where this exact name stands</a>
                )}
              </div>
            </>
          )}
        </When>
      </Card>
    </>
  );
}
