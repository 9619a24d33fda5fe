import type { VNode } from 'preact';
import { changedIn, type Input, useOperation } from '../../lib/admin.js';
import { count, PERIODS, typeOptions } from '../../lib/format.js';
import { EVERY_KIND, KIND_OPTIONS, valueOfThreat } from '../../lib/kinds.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { useSteady } from '../../lib/steady.js';
import { Allow, EvidenceLink } from '../../parts/allow.js';
import { AudienceBadge } from '../../parts/audience.js';
import { Badge, Card, Heading, Kind, Name, Time, When } from '../../parts/basics.js';
import { Filter, Pages, Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';
import { SourceFilter } from './sources.js';

const FILTERS: Record<string, [label: string, options: Record<string, string>]> = {
  kind: ['Kind', KIND_OPTIONS],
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
  const { query } = place;
  const { q, source, ip, family, tag, campaign, type, status, period, after } = query;
  const [held, watchers] = useSteady();
  const paused = held || after;
  const filters = changedIn<Input<'threats'>>({ q, source, ip, family, tag, campaign, type, status, period, after });
  const loaded = useOperation(
    'threats',
    { ...filters, kind: query.kind || EVERY_KIND, blocked: query.blocked ? true : undefined },
    paused ? undefined : 2000,
  );
  const add = (
    <a class="button primary" href={href('/console/add')}>
      Add names
    </a>
  );
  return (
    <>
      <Heading title="Threats" aside={add}>
        Newest first. {paused ? 'Paused while you look.' : 'New ones appear as they are listed.'}
      </Heading>
      <Card>
        <search class="inline">
          <Search label="Search" place={place} />
          <Search label="Address" name="ip" place={place} />
          <Search label="Family" name="family" place={place} />
          <Search label="Tag" name="tag" place={place} />
          {campaign && <Search label="Campaign" name="campaign" place={place} />}
        </search>
        <search class="inline" aria-label="Filters">
          <SourceFilter place={place} />
          {Object.entries(FILTERS).map(([name, [label, options]]) => (
            <Filter key={name} label={label} name={name} options={options} place={place} />
          ))}
        </search>
        <When loaded={loaded}>
          {({ data, next }) => (
            <>
              <div {...watchers}>
                <Table
                  rows={data}
                  keyOf={({ id }) => id}
                  empty={
                    Object.keys(query).length > 0
                      ? 'No threat matches.'
                      : 'Nothing is listed yet. Add names, or enable a feed.'
                  }
                  columns={{
                    Threat: (threat) => (
                      <>
                        <Name>{valueOfThreat(threat)}</Name>{' '}
                        {threat.audience === 'internal' && <AudienceBadge audience={threat.audience} />}
                      </>
                    ),
                    Type: ({ type }) => <Kind type={type} />,
                    Family: ({ context }) => context.families[0],
                    Confidence: ({ confidence }) => confidence.toFixed(2),
                    Blocks: ({ blocked_by }) => count(blocked_by),
                    Listed: ({ timestamp }) => <Time at={timestamp} />,
                    Actions: (threat) => (
                      <>
                        <EvidenceLink domain={valueOfThreat(threat)} />
                        {threat.status === 'active' ? (
                          <Allow domain={valueOfThreat(threat)} />
                        ) : (
                          <Badge>{threat.status}</Badge>
                        )}
                      </>
                    ),
                  }}
                />
              </div>
              <Pages place={place} next={next}>
                {q?.includes('.') && (
                  <a href={href('/console/threat', { domain: q })}>See the evidence on exactly this</a>
                )}
                {ip && <a href={href('/console/threat', { domain: ip })}>See this address's reputation</a>}
                {source && <a href={href('/console/review', { source })}>See this source's unlisted names</a>}
              </Pages>
            </>
          )}
        </When>
      </Card>
    </>
  );
}
