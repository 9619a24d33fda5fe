import type { VNode } from 'preact';
import { operate, type RowOf, useOperation } from '../../lib/admin.js';
import { count, counted } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { forPage } from '../../lib/wording.js';
import { AudienceBadge } from '../../parts/audience.js';
import { Badge, Card, Heading, Time, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';
import { Catalogue } from './catalogue.js';
import { AddFeed, EditFeed } from './feed-form.js';

type Feed = RowOf<'feeds list'>;

async function pull(name: string, force?: true): Promise<void> {
  const { entries, changed, dropped } = await operate('feeds pull', { name, force });
  toast(`Pulled ${name}: it has ${count(entries)}, with ${count(changed)} changed and ${count(dropped)} dropped.`);
}

async function remove(name: string): Promise<void> {
  const { retracted } = await operate('feeds remove', { name });
  toast(`Removed ${name}, which retracted ${counted(retracted, 'threat')}.`);
}

function isFailing({ stale, last_error }: Feed): boolean {
  return stale || last_error !== null;
}

export function Feeds({ path, query: { show } }: AccountPageProps): VNode {
  const catalogue = useOperation('feeds catalogue', {});
  return (
    <>
      <Heading title="Feeds" aside={<AddFeed />}>
        Lists that the service pulls and keeps fresh. A bad pull changes nothing.
      </Heading>
      <When loaded={useOperation('feeds list', {}, 3000)}>
        {(feeds) => (
          <>
            <Card
              title={show ? 'Failing or stale' : 'Subscribed'}
              aside={show && <a href={href(path)}>Show all feeds</a>}
            >
              <Subscribed feeds={show ? feeds.filter(isFailing) : feeds} />
            </Card>
            <When loaded={catalogue}>
              {(entries) => (
                <Catalogue entries={entries.filter((entry) => !feeds.some(({ name }) => name === entry.name))} />
              )}
            </When>
          </>
        )}
      </When>
    </>
  );
}

function State(feed: Feed): VNode {
  if (isFailing(feed)) return <Badge tone="bad">{feed.shrunk ? 'shrunk' : feed.stale ? 'stale' : 'failing'}</Badge>;
  return feed.last_good_pull ? <Badge tone="good">fresh</Badge> : <Badge tone="warn">pulling</Badge>;
}

function About({ name, interval, confidence, skipped, last_error, shrunk, expires_at }: Feed): VNode {
  return (
    <>
      <strong>{name}</strong>
      <small>
        Every {interval}
        {confidence !== null && `, confidence ${confidence}`}
        {skipped > 0 && `, ${count(skipped)} skipped`}
      </small>
      {last_error && (
        <small>
          {forPage(last_error)}
          {shrunk && ' If that is right, press Accept.'}
        </small>
      )}
      {expires_at && (
        <small>
          Without a good pull, its entries expire on{' '}
          <time dateTime={expires_at} title={expires_at}>
            {expires_at.slice(0, 10)}
          </time>
          .
        </small>
      )}
    </>
  );
}

function Subscribed({ feeds }: { feeds: Feed[] }): VNode {
  return (
    <>
      <Table
        rows={feeds}
        keyOf={({ name }) => name}
        empty="There are none."
        columns={{
          Feed: (feed) => <About {...feed} />,
          State: (feed) => <State {...feed} />,
          Audience: ({ audience }) => <AudienceBadge audience={audience} />,
          Pulled: ({ last_good_pull }) => <Time at={last_good_pull} />,
          Entries: ({ name, entries }) => <a href={href('/console/threats', { source: name })}>{count(entries)}</a>,
          Unique: (feed) => (feed.counted ? count(feed.unique) : <span class="muted">not yet counted</span>),
          Held: ({ name, held }) => <a href={href('/console/review', { source: name })}>{count(held)}</a>,
          Allowed: ({ allowed }) => count(allowed),
          Blocks: ({ name, blocks }) => (
            <a href={href('/console/threats', { source: name, blocked: 'yes' })}>{count(blocks)}</a>
          ),
          Actions: (feed) => (
            <>
              {feed.shrunk && (
                <Ask verb="Accept" subject={`the shrunken ${feed.name}`} danger onSubmit={() => pull(feed.name, true)}>
                  <p>{forPage(feed.last_error ?? '')}</p>
                  <p>
                    The feed is pulled again. Names that are missing from it will expire, even if that is most of them.
                  </p>
                </Ask>
              )}
              <Action label={`Pull ${feed.name}`} onClick={() => pull(feed.name)}>
                Pull
              </Action>
              <EditFeed feed={feed} />
              <Ask verb="Remove" subject={feed.name} danger onSubmit={() => remove(feed.name)}>
                <p>All of its evidence is withdrawn, and what only it listed comes off.</p>
              </Ask>
            </>
          ),
        }}
      />
      {feeds.length > 0 && (
        <small>
          Unique names are in no other source. Held ones were stopped by the guard, and allowed ones by you. Blocks are
          queries that sensors saw stopped.
        </small>
      )}
    </>
  );
}
