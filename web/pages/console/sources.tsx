import type { VNode } from 'preact';
import { operate, type RowOf, useOperation } from '../../lib/admin.js';
import { count, counted, matches, optionsOf } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href, type Place } from '../../lib/router.js';
import { type Audience, AudienceBadge, AudienceSelect } from '../../parts/audience.js';
import { Card, Heading, Time, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Filter, Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';
import { toast } from '../../parts/toasts.js';

export function SourceFilter({ place }: { place: Place }): VNode {
  const names = useOperation('sources list', {}).data?.map(({ name }) => name) ?? [];
  return <Filter label="Source" name="source" options={{ '': 'Any', ...optionsOf(names) }} place={place} />;
}

export function Sources(place: AccountPageProps): VNode {
  const add = (
    <a class="button primary" href={href('/console/add')}>
      Add names
    </a>
  );
  return (
    <>
      <Heading title="Sources" aside={add}>
        Every upload, feed and sensor, newest first. Each can be taken back by itself.
      </Heading>
      <Card>
        <search class="inline">
          <Search label="Search" place={place} />
        </search>
        <When loaded={useOperation('sources list', {})}>
          {(sources) => (
            <Table
              rows={sources
                .filter(({ name }) => matches(name, place.query.q))
                .sort((a, b) => b.created_at.localeCompare(a.created_at))}
              keyOf={({ name }) => name}
              empty={place.query.q ? 'No source matches.' : 'There are no sources yet.'}
              columns={{
                Source: ({ name }) => <strong>{name}</strong>,
                Kind: ({ kind }) => kind,
                Audience: ({ audience, restricted }) => (
                  <>
                    <AudienceBadge audience={audience} />
                    {restricted && <small>by its terms</small>}
                  </>
                ),
                Trust: ({ trust }) => trust.toFixed(2),
                Entries: ({ entries }) => count(entries),
                Added: ({ created_at }) => <Time at={created_at} />,
                Actions: (source) => <Changes {...source} />,
              }}
            />
          )}
        </When>
      </Card>
    </>
  );
}

function Changes({ name, kind, audience, restricted }: RowOf<'sources list'>): VNode {
  async function save(values: Record<'audience', string>): Promise<void> {
    const now = await operate('sources set', { name, audience: values.audience as Audience });
    const but =
      now.marked && now.audience === 'public' ? ', apart from the entries that a TLP marking keeps internal' : '';
    toast(`${name} is ${now.audience}${but}.`);
  }
  async function withdraw(): Promise<void> {
    const { retracted } = await operate('sources remove', { name });
    toast(`Withdrew ${name}, which retracted ${counted(retracted, 'threat')}.`);
  }
  return (
    <>
      <a class="button" href={href('/console/threats', { source: name })} aria-label={`Names from ${name}`}>
        Names
      </a>
      {!restricted && (
        <Ask verb="Change" words="Audience" subject={`the audience of ${name}`} onSubmit={save}>
          <p>Its names are judged again. What the public has fetched can't be called back.</p>
          <AudienceSelect value={audience} />
        </Ask>
      )}
      <Ask verb="Withdraw" subject={name} danger onSubmit={withdraw}>
        <p>All of its evidence goes, and what only it listed comes off. This is final.</p>
        {kind === 'sensor' && (
          <p>The sensor is revoked too. Its token stops working, so it sends no more reports or alerts.</p>
        )}
        {kind === 'feed' && <p>The feed is removed too, and is no longer pulled.</p>}
      </Ask>
    </>
  );
}
