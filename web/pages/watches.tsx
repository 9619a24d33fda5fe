import type { VNode } from 'preact';
import { roleMayRun } from '../../src/contract/admin/permissions.js';
import { changedIn, type Input, type Operations, operationsOf, type RowOf } from '../lib/admin.js';
import { counted } from '../lib/format.js';
import type { AccountPageProps } from '../lib/page.js';
import { href } from '../lib/router.js';
import { useSteady } from '../lib/steady.js';
import { Badge, Card, Heading, Name, Time, When } from '../parts/basics.js';
import { Ask } from '../parts/dialog.js';
import { agreesToEffects } from '../parts/effects.js';
import { Field, Form } from '../parts/form.js';
import { Filter, Pages } from '../parts/search.js';
import { Table } from '../parts/table.js';
import { Action, toast } from '../parts/toasts.js';

async function markAsOwn({ operate }: Operations, domain: string): Promise<void> {
  await operate('watch own', { domain });
  toast(`${domain} is marked as yours.`, () => operate('watch disown', { domain }));
}

export function Watches(props: AccountPageProps): VNode {
  const { account } = props;
  const isPaid = account.operator || account.plan !== 'free';
  const watched = operationsOf(account).useOperation('watch list', {});
  return (
    <>
      <Heading title="Watched domains">
        Reefbell tells you of names and URLs that imitate a domain that you watch.
        {account.operator &&
          ' Sensors look for imitations of these domains too, and none of these domains is ever listed.'}
      </Heading>
      {!isPaid && (
        <p class="notice warn">
          Watches need the Pro or Enterprise plan. <a href={href('/account')}>See the plans</a>
        </p>
      )}
      <When loaded={watched}>
        {(domains) => (
          <>
            <Domains {...props} domains={domains} isPaid={isPaid} />
            {isPaid && domains.length > 0 && <Matches {...props} domains={domains} />}
          </>
        )}
      </When>
      <OwnNames {...props} />
    </>
  );
}

type WithDomains = AccountPageProps & { domains: RowOf<'watch list'>[] };

function Domains({ account, domains, isPaid }: WithDomains & { isPaid: boolean }): VNode {
  const { operate } = operationsOf(account);
  const mayChange = roleMayRun(account.role, 'watch add');
  async function watch({ domain }: Record<'domain', string>): Promise<void> {
    if (!account.operator || (await agreesToEffects('Watch', domain))) await operate('watch add', { domain });
  }
  return (
    <Card>
      {mayChange && isPaid && (
        <Form<'domain'> inline clears submit="Watch" onSubmit={watch}>
          <Field label="Your domain" name="domain" placeholder="example.org" />
        </Form>
      )}
      <Table
        rows={domains}
        keyOf={({ domain }) => domain}
        empty="No domain is watched."
        columns={{
          Domain: ({ domain, skipped_today: skipped }) => (
            <>
              <Name>{domain}</Name>
              {skipped > 0 && (
                <small>This watch is past its daily limit, and has skipped {counted(skipped, 'new name')} today.</small>
              )}
            </>
          ),
          Since: ({ created_at }) => <Time at={created_at} />,
          Actions: ({ domain }) =>
            mayChange && (
              <Ask verb="Remove" subject={domain} danger onSubmit={() => operate('watch remove', { domain })}>
                <p>The watch ends, and its matches are forgotten.</p>
              </Ask>
            ),
        }}
      />
    </Card>
  );
}

function Matches({ domains, ...place }: WithDomains): VNode {
  const { account, query } = place;
  const operations = operationsOf(account);
  const [held, watchers] = useSteady();
  const filters = changedIn<Input<'watch matches'>>({ watched: query.watched, after: query.after });
  const matches = operations.useOperation(
    'watch matches',
    { ...filters, newest: true, limit: 50 },
    held ? undefined : 3000,
  );
  const options = { '': 'All', ...Object.fromEntries(domains.map(({ domain }) => [domain, domain])) };
  return (
    <div {...watchers}>
      <Card
        title="Matches"
        aside={domains.length > 1 && <Filter label="Watched domain" name="watched" options={options} place={place} />}
      >
        <When loaded={matches}>
          {({ data, next, more }) => (
            <>
              <Table
                rows={data}
                keyOf={({ domain, url, watched }) => `${url ?? domain} ${watched}`}
                empty="No name imitates these domains so far."
                columns={{
                  Name: ({ domain, url }) => <Name>{url ?? domain}</Name>,
                  Why: ({ reason }) => `It has ${reason}.`,
                  Status: ({ listed }) => (listed ? <Badge tone="bad">listed</Badge> : <Badge>not listed</Badge>),
                  Source: ({ source }) => source,
                  'First seen': ({ first_seen }) => <Time at={first_seen} />,
                  Actions: ({ domain, url }) => (
                    <>
                      <a
                        class="button"
                        aria-label={`Evidence for ${url ?? domain}`}
                        href={href('/match', { name: url ?? domain })}
                      >
                        Evidence
                      </a>
                      {!url && roleMayRun(account.role, 'watch own') && (
                        <Action label={`It's ours: ${domain}`} onClick={() => markAsOwn(operations, domain)}>
                          It's ours
                        </Action>
                      )}
                    </>
                  ),
                }}
              />
              <Pages place={place} next={more ? next : null} />
            </>
          )}
        </When>
      </Card>
    </div>
  );
}

function OwnNames({ account }: AccountPageProps): VNode | null {
  const { operate, useOperation } = operationsOf(account);
  const { data = [] } = useOperation('watch owned', {});
  if (data.length === 0) return null;
  return (
    <Card title="Names that are yours">
      <Table
        rows={data}
        keyOf={({ domain }) => domain}
        empty=""
        columns={{
          Name: ({ domain }) => <Name>{domain}</Name>,
          Actions: ({ domain }) =>
            roleMayRun(account.role, 'watch disown') && (
              <Action label={`Not ours: ${domain}`} onClick={() => operate('watch disown', { domain })}>
                Not ours
              </Action>
            ),
        }}
      />
    </Card>
  );
}
