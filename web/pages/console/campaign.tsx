import type { VNode } from 'preact';

import { roleMayRun } from '../../../src/contract/admin/permissions.js';
import { type Output, operate, useOperation } from '../../lib/admin.js';
import { count, counted } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { go, href } from '../../lib/router.js';
import { AudienceBadge } from '../../parts/audience.js';
import { Card, Heading, Kind, Name, Time, When } from '../../parts/basics.js';
import { Chart } from '../../parts/chart.js';
import { Ask } from '../../parts/dialog.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';

type Shown = Output<'campaigns show'> & { mayChange: boolean };

const DAY = 86_400_000;
const DAYS_DRAWN = { least: 14, most: 90 };

async function dismiss({ id, pattern }: Shown): Promise<void> {
  await operate('campaigns dismiss', { id });
  go(href('/console/campaigns'));
  toast(`Dismissed ${pattern}.`, () => operate('campaigns restore', { id }));
}

/** Returns a bar for each day up to today, showing how many sites joined the campaign on that day. */
function barsOf({ days, type }: Shown): { label: string; values: Record<string, number> }[] {
  const today = Math.floor(Date.now() / DAY);
  const span = today - Date.parse(days[0]?.day ?? '') / DAY + 1;
  const length = Math.min(DAYS_DRAWN.most, Math.max(DAYS_DRAWN.least, span || 0));
  return Array.from({ length }, (_, at) => {
    const label = new Date((today - length + 1 + at) * DAY).toISOString().slice(0, 10);
    return { label, values: { [type]: days.find(({ day }) => day === label)?.added ?? 0 } };
  });
}

export function Campaign({ account, query: { id = '' } }: AccountPageProps): VNode {
  const loaded = useOperation('campaigns show', { id });
  const mayChange = roleMayRun(account.role, 'campaigns confirm');
  return (
    <>
      <Heading title="Campaign" aside={<a href={href('/console/campaigns')}>All campaigns</a>}>
        <Name>{loaded.data?.pattern}</Name>
      </Heading>
      <When loaded={loaded}>
        {(campaign) => (
          <>
            <Growth {...campaign} mayChange={mayChange} />
            <Waiting {...campaign} mayChange={mayChange} />
            <Names {...campaign} mayChange={mayChange} />
          </>
        )}
      </When>
    </>
  );
}

function Growth(campaign: Shown): VNode {
  const { size, type, audience, mayChange } = campaign;
  return (
    <Card
      title={counted(size, 'listed site')}
      aside={mayChange && <Action onClick={() => dismiss(campaign)}>Dismiss the campaign</Action>}
    >
      <p class="muted">
        <AudienceBadge audience={audience} /> The chart shows how many of the sites were first seen on each day.
      </p>
      <Chart label="New sites on each day" series={[type]} bars={barsOf(campaign)} />
    </Card>
  );
}

function Waiting({ id, matches, waiting, mayChange }: Shown): VNode {
  const names = counted(matches.length, 'name');
  async function confirm(): Promise<void> {
    // Send the names that are on the page, so that a name which matched since the page loaded isn't listed unseen.
    const { domains } = await operate('campaigns confirm', { id, domains: matches.map(({ domain }) => domain) });
    toast(`Listed ${counted(domains.length, 'name')}.`);
  }
  const listAll = mayChange && matches.length > 0 && (
    <Ask verb="List" subject={names} words={`List ${names}`} danger onSubmit={confirm}>
      <p>
        Nobody has reported these names. They only fit the pattern, and some may be innocent. Listing them blocks them.
      </p>
    </Ask>
  );
  return (
    <Card title={`Unlisted names that fit (${count(waiting)})`} aside={listAll}>
      <Table
        rows={matches}
        keyOf={({ domain }) => domain}
        empty="No unlisted name fits this pattern."
        columns={{
          Name: ({ domain }) => <Name>{domain}</Name>,
          Since: ({ since }) => <Time at={since} />,
          Actions: ({ domain }) =>
            mayChange && (
              <Action label={`Dismiss ${domain}`} onClick={() => operate('review dismiss', { domains: [domain] })}>
                Dismiss
              </Action>
            ),
        }}
      />
    </Card>
  );
}

function Names({ id, examples, families, related }: Shown): VNode {
  const link = (domain: string): VNode => (
    <a key={domain} href={href('/console/threat', { domain })}>
      <Name>{domain}</Name>
    </a>
  );
  return (
    <>
      <Card title="Examples" aside={<a href={href('/console/threats', { campaign: id })}>All its active threats</a>}>
        <Table rows={examples} keyOf={(domain) => domain} empty="" columns={{ Name: link }} />
      </Card>
      <Card title="Related threats">
        {families.map((family) => (
          <p key={family}>
            <a href={href('/console/threats', { family })}>Threats of the family {family}</a>
          </p>
        ))}
        <Table
          rows={related}
          keyOf={({ domain }) => domain}
          empty="No other threat is known at the examples' addresses."
          columns={{
            Name: ({ domain }) => link(domain),
            Type: ({ type }) => <Kind type={type} />,
            Shares: ({ because }) => because,
          }}
        />
      </Card>
    </>
  );
}
