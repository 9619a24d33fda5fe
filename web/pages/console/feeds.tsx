import type { VNode } from 'preact';
import type { ThreatType } from '../../../src/client/index.js';
import type { CatalogueRecord, FeedRecord } from '../../../src/contract/dashboard/records.js';
import { change } from '../../lib/api.js';
import { count, counted, typeOptions } from '../../lib/format.js';
import { useLoad } from '../../lib/load.js';
import { Badge, Card, Heading, Time, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Field, Form, Select } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';

function enable(name: string, accept_terms?: boolean): Promise<unknown> {
  return change('POST /app/console/feeds/enable', { name, accept_terms });
}

function add({ name, url, type }: Record<'name' | 'url' | 'type', string>): Promise<unknown> {
  return change('POST /app/console/feeds/add', { name, url, type: type as ThreatType });
}

export function Feeds(): VNode {
  return (
    <>
      <Heading title="Feeds">Lists that the service pulls and keeps fresh. A bad pull changes nothing.</Heading>
      <When loaded={useLoad('GET /app/console/feeds', {}, 3000)}>
        {({ feeds, catalogue }) => (
          <>
            <Card title="Subscribed">
              <Subscribed feeds={feeds} />
            </Card>
            <Card title="Add your own">
              <Form inline clears submit="Subscribe" onSubmit={add}>
                <Field label="Name" name="name" maxLength={64} />
                <Field label="Address" name="url" type="url" placeholder="https://" />
                <Select label="Type, if it states none" name="type" options={typeOptions()} value="malware" />
              </Form>
            </Card>
            <Catalogue entries={catalogue.filter((entry) => !feeds.some(({ name }) => name === entry.name))} />
          </>
        )}
      </When>
    </>
  );
}

function State({ stale, last_error, last_good_pull }: FeedRecord): VNode {
  if (stale || last_error) return <Badge tone="bad">{stale ? 'stale' : 'failing'}</Badge>;
  return last_good_pull ? <Badge tone="good">fresh</Badge> : <Badge tone="warn">pulling</Badge>;
}

function Subscribed({ feeds }: { feeds: FeedRecord[] }): VNode {
  async function remove(name: string): Promise<void> {
    toast(
      `Removed ${name}, which retracted ${counted((await change('POST /app/console/feeds/remove', { name })).retracted, 'threat')}.`,
    );
  }
  return (
    <Table
      rows={feeds}
      keyOf={({ name }) => name}
      empty="There are no feeds yet."
      columns={{
        Feed: ({ name, last_error }) => (
          <>
            <strong>{name}</strong>
            {last_error && <small>{last_error}</small>}
          </>
        ),
        State: (feed) => <State {...feed} />,
        'Last good pull': ({ last_good_pull }) => <Time at={last_good_pull} />,
        Every: ({ interval }) => interval,
        Entries: ({ entries }) => count(entries),
        Held: ({ held }) => count(held),
        Skipped: ({ skipped }) => count(skipped),
        Actions: ({ name }) => (
          <>
            <Action
              label={`Pull ${name}`}
              onClick={() => change('POST /app/console/feeds/pull', { name }).then(() => toast(`Pulling ${name}.`))}
            >
              Pull
            </Action>
            <Ask verb="Remove" subject={name} danger onSubmit={() => remove(name)}>
              <p>All of its evidence is withdrawn, and what only it listed comes off.</p>
            </Ask>
          </>
        ),
      }}
    />
  );
}

function Catalogue({ entries }: { entries: CatalogueRecord[] }): VNode {
  const all = entries.some(({ use }) => use === 'recommended') && (
    <Action primary onClick={() => enable('recommended')}>
      Enable recommended feeds
    </Action>
  );
  return (
    <Card title="Catalogue" aside={all}>
      <Table
        rows={entries}
        keyOf={({ name }) => name}
        empty="Every feed of the catalogue is on."
        columns={{
          Feed: ({ title }) => <strong>{title}</strong>,
          Gives: ({ gives }) => gives,
          Use: ({ use }) => (
            <Badge tone={use === 'recommended' ? 'good' : use === 'restricted' ? 'warn' : undefined}>{use}</Badge>
          ),
          Terms: ({ terms }) => terms.replace(/ \(http.*|\. Read .*/, ''),
          Actions: ({ name, title, use, terms }) =>
            use === 'restricted' ? (
              <Ask verb="Enable" subject={title} onSubmit={() => enable(name, true)}>
                <p>
                  It may not be republished, so the service must run with --private. By enabling it you accept its
                  terms:
                </p>
                <blockquote>{terms}</blockquote>
              </Ask>
            ) : (
              <Action label={`Enable ${title}`} onClick={() => enable(name)}>
                Enable
              </Action>
            ),
        }}
      />
    </Card>
  );
}
