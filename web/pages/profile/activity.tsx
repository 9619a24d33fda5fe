import type { VNode } from 'preact';
import type { Operations, Output } from '../../lib/admin.js';
import { operationsOf } from '../../lib/admin.js';
import { count, counted, deviceText } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { useSteady } from '../../lib/steady.js';
import { Badge, Card, Heading, Name, Time, When } from '../../parts/basics.js';
import { Form, Select } from '../../parts/form.js';
import { profileHref } from '../../parts/profile-table.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';
import { OwnProfiles } from '../profiles.js';
import { addEntry, removeEntry } from './change-entry.js';
import type { ProfileProps } from './props.js';
import { mayChange } from './props.js';

type Activity = Output<'profiles activity'>;
type BlockedRow = Activity['blocked'][number];

const HISTORY_DAYS = [0, 1, 7, 14, 30, 90];

export function ActivityPage(props: AccountPageProps): VNode {
  const { id } = props.query;
  return id ? <Shown key={id} id={id} api={operationsOf(props.account)} /> : <OwnProfiles {...props} />;
}

function Shown({ id, api }: { id: string; api: Operations }): VNode {
  // The rows stay in place while the pointer is on them, so that a click can't allow a name that has just moved there.
  const [held, watchers] = useSteady();
  const loaded = api.useOperation('profiles show', { id });
  const activity = api.useOperation('profiles activity', { id }, held ? undefined : 2000);
  return (
    <>
      <Heading
        title={loaded.data ? `Activity at ${loaded.data.name}` : 'Activity'}
        aside={<a href={profileHref({ id })}>The profile</a>}
      >
        The lookups that were blocked lately, by device.
      </Heading>
      <When loaded={loaded}>
        {(profile) => (
          <>
            <div class="stack" {...watchers}>
              <When loaded={activity}>
                {({ blocked, requests }) => (
                  <>
                    {requests.length > 0 && <Requests requests={requests} profile={profile} api={api} />}
                    <BlockedByDevice blocked={blocked} profile={profile} api={api} />
                  </>
                )}
              </When>
            </div>
            {mayChange(profile) && <HistoryLength profile={profile} api={api} />}
          </>
        )}
      </When>
    </>
  );
}

function Unblock({
  row: { domain, entry },
  ...props
}: ProfileProps & { row: Pick<BlockedRow, 'domain' | 'entry'> }): VNode | null {
  if (entry?.kind === 'allow') return <Badge tone="good">allowed now</Badge>;
  if (!mayChange(props.profile)) return null;
  return entry && !entry.inherited ? (
    <Action label={`Remove the block of ${entry.domain}`} onClick={() => removeEntry(props, entry)}>
      Remove the block
    </Action>
  ) : (
    <Action label={`Allow ${domain}`} onClick={() => addEntry(props, 'allow', domain)}>
      Allow
    </Action>
  );
}

function Requests({ requests, ...props }: ProfileProps & Pick<Activity, 'requests'>): VNode {
  const dismiss = (domain: string): Promise<unknown> =>
    props.api.operate('profiles dismiss', { id: props.profile.id, domain });
  return (
    <Card title="Your users ask you to allow">
      <Table
        rows={requests}
        keyOf={({ domain }) => domain}
        empty=""
        columns={{
          Domain: ({ domain }) => (
            <a href={href('/check', { name: domain })}>
              <Name>{domain}</Name>
            </a>
          ),
          'They wrote': ({ message }) => message,
          Asked: ({ asked_at }) => <Time at={asked_at} />,
          Actions: (row) => (
            <>
              <Unblock row={row} {...props} />
              {mayChange(props.profile) && (
                <Action label={`Dismiss ${row.domain}`} onClick={() => dismiss(row.domain)}>
                  Dismiss
                </Action>
              )}
            </>
          ),
        }}
      />
    </Card>
  );
}

function BlockedByDevice({ blocked, ...props }: ProfileProps & Pick<Activity, 'blocked'>): VNode {
  const titleOf = ({ device }: BlockedRow): string =>
    device ? deviceText(device) : 'Devices that only the site can name';
  const titles = [...new Set(blocked.map(titleOf))];
  const none = props.profile.history_days > 0 ? 'No lookup has been blocked lately.' : 'This profile keeps no history.';
  return (
    <>
      {titles.length === 0 && (
        <Card>
          <p class="empty">{none}</p>
        </Card>
      )}
      {titles.map((title) => (
        <Card key={title} title={title}>
          <Table
            rows={blocked.filter((row) => titleOf(row) === title)}
            keyOf={({ domain }) => domain}
            empty=""
            columns={{
              Domain: ({ domain }) => <Name>{domain}</Name>,
              'Blocked because': ({ why }) => why,
              Lookups: (row) => count(row.count),
              Last: ({ last_seen }) => <Time at={last_seen} />,
              Actions: (row) => <Unblock row={row} {...props} />,
            }}
          />
        </Card>
      ))}
    </>
  );
}

function HistoryLength({ profile: { id, history_days }, api }: ProfileProps): VNode {
  const lengths = [...new Set([...HISTORY_DAYS, history_days])].sort((a, b) => a - b);
  const options = Object.fromEntries(lengths.map((days) => [`${days}d`, days > 0 ? counted(days, 'day') : 'None']));
  async function save({ history }: Record<'history', string>): Promise<void> {
    await api.operate('profiles set', { id, history });
    toast('Saved the length of the history.');
  }
  return (
    <Card title="History">
      <p class="muted">
        The resolver keeps which device asked for which name, so that it can name a device even when a threat is listed
        later. Shortening the history deletes the older lookups. Blocking and alerts go on with none.
      </p>
      <Form inline submit="Save" onSubmit={save}>
        <Select label="Keep lookups for" name="history" options={options} value={`${history_days}d`} />
      </Form>
    </Card>
  );
}
