import type { VNode } from 'preact';
import { type Output, operationsOf } from '../lib/admin.js';
import { download } from '../lib/download.js';
import { capital, exactTime } from '../lib/format.js';
import type { AccountPageProps } from '../lib/page.js';
import { href } from '../lib/router.js';
import { Badge, Card, Heading, Name, When } from '../parts/basics.js';
import { Table } from '../parts/table.js';

type Takedown = Output<'watch evidence'>;

export function Match({ account, query: { name = '' } }: AccountPageProps): VNode {
  return (
    <>
      <Heading title="Evidence for a takedown" aside={<a href={href('/watches')}>All matches</a>}>
        <Name>{name}</Name>
      </Heading>
      <When loaded={operationsOf(account).useOperation('watch evidence', { name })}>
        {(found) => <Evidence {...found} />}
      </When>
    </>
  );
}

function Internal({ internal }: { internal: boolean }): VNode | null {
  return internal ? <Badge tone="warn">internal</Badge> : null;
}

function Evidence({ domain, listed, imitates, reports, addresses, text }: Takedown): VNode {
  const save = (
    <button type="button" class="primary" onClick={() => download(`evidence-${domain}.txt`, 'text/plain', text)}>
      Download the evidence
    </button>
  );
  return (
    <>
      <Card title={listed ? 'Listed as a threat' : 'Not listed'} aside={save}>
        {imitates.map(({ watched, reason }) => (
          <p key={watched}>
            It looks like <Name>{watched}</Name>, because it has {reason}.
          </p>
        ))}
        <p class="muted">
          Reefbell has not visited this site, and sends no request itself. Send the file to the domain's registrar, and
          to the owner of its network.
          {[...reports, ...addresses].some(({ internal }) => internal) &&
            ' The file leaves out the rows that are marked internal, because those may not be passed on.'}
        </p>
      </Card>
      <Card title="Reports and URLs">
        <Table
          rows={reports.map((report, index) => ({ ...report, index }))}
          keyOf={({ index }) => index}
          empty=""
          columns={{
            'Name or URL': ({ value }) => <Name>{value}</Name>,
            Status: ({ standing, type }) => (type ? `${capital(standing)} as ${type}` : 'Seen, and not accused'),
            Source: (report) => (
              <>
                {report.source} <Internal {...report} />
              </>
            ),
            'First seen': ({ first_seen }) => <time dateTime={first_seen}>{exactTime(first_seen)}</time>,
          }}
        />
      </Card>
      <Card title="Addresses and network owners">
        <Table
          rows={addresses}
          keyOf={({ ip }) => ip}
          empty="No source has reported an address for this name."
          columns={{
            Address: (address) => (
              <>
                {address.ip} {address.shared && <Badge>shared</Badge>} <Internal {...address} />
              </>
            ),
            Network: ({ network }) =>
              network ? [`AS${network.asn} ${network.name}`, network.country].filter(Boolean).join(', ') : 'Not known',
            'Last seen': ({ last_seen }) => last_seen && <time dateTime={last_seen}>{exactTime(last_seen)}</time>,
          }}
        />
      </Card>
    </>
  );
}
