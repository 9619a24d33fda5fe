import type { VNode } from 'preact';
import type { AppealRecord, Review as Queue, UnlistedRecord } from '../../../src/contract/dashboard/records.js';
import { change } from '../../lib/api.js';
import { count } from '../../lib/format.js';
import { useLoad } from '../../lib/load.js';
import type { AccountPageProps } from '../../lib/page.js';
import { EvidenceLink, ListAnyway } from '../../parts/allow.js';
import { Card, Heading, Kind, Name, Time, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Labelled } from '../../parts/form.js';
import { Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';
import { Action } from '../../parts/toasts.js';

export function Review(place: AccountPageProps): VNode {
  const loaded = useLoad('GET /app/console/review', { q: place.query.q }, 15_000);
  const search = (
    <search>
      <Search label="Search" place={place} />
    </search>
  );
  return (
    <>
      <Heading title="Review" aside={search}>
        Nothing here is listed or taken off until you say so.
      </Heading>
      <When loaded={loaded}>
        {({ counts, appeals, held, hints }) => (
          <>
            <Card title={`Appeals (${count(counts.appeals)})`}>
              <Appeals appeals={appeals} />
            </Card>
            <Names
              title="Hints"
              total={counts.hints}
              names={hints}
              empty="No hints: names with some evidence, but too little to list."
            />
            <Names
              title="Held"
              total={counts.held}
              names={held}
              empty="Nothing is held: no reported name belongs to a popular site."
            />
          </>
        )}
      </When>
    </>
  );
}

function Appeals({ appeals }: Pick<Queue, 'appeals'>): VNode {
  const decision = (
    { id, domain }: AppealRecord,
    verb: string,
    status: 'approved' | 'rejected',
    effect: string,
  ): VNode => (
    <Ask<'answer'>
      verb={verb}
      subject={`the appeal for ${domain}`}
      onSubmit={({ answer }) => change('POST /app/console/review/decide', { id, status, answer })}
    >
      <p>{effect}</p>
      <Labelled label="Your answer (optional)">
        {(ids) => <textarea {...ids} name="answer" rows={3} maxLength={2000} />}
      </Labelled>
    </Ask>
  );
  return (
    <Table
      rows={appeals}
      keyOf={({ id }) => id}
      empty="No appeals are waiting."
      columns={{
        Domain: ({ domain }) => <Name>{domain}</Name>,
        Appeal: ({ message, contact }) => (
          <>
            <blockquote>{message}</blockquote>
            <span class="muted">{contact}</span>
          </>
        ),
        Sent: ({ created_at }) => <Time at={created_at} />,
        Actions: (appeal) => (
          <>
            <EvidenceLink domain={appeal.domain} />
            {decision(
              appeal,
              'Approve',
              'approved',
              `The name and its subdomains come off every list, and go on the allowlist.${appeal.parents.map((parent) => ` Its listed parent ${parent} comes off too, since blocking that would block it.`).join('')}`,
            )}
            {decision(appeal, 'Reject', 'rejected', 'The name stays listed.')}
          </>
        ),
      }}
    />
  );
}

function Names({
  title,
  total,
  names,
  empty,
}: {
  title: string;
  total: number;
  names: UnlistedRecord[];
  empty: string;
}): VNode {
  const dismiss = (domains: string[]): Promise<unknown> => change('POST /app/console/review/dismiss', { domains });
  const dismissAll = names.length > 1 && (
    <Ask
      verb="Dismiss"
      words={`Dismiss these ${names.length}`}
      subject={`these ${names.length}`}
      onSubmit={() => dismiss(names.map(({ domain }) => domain))}
    >
      <p>They stay unlisted, and leave this queue. You can still list one from its evidence, by a search in Threats.</p>
    </Ask>
  );
  return (
    <Card title={`${title} (${count(total)})`} aside={dismissAll}>
      <Table
        rows={names}
        keyOf={({ domain }) => domain}
        empty={empty}
        columns={{
          Domain: ({ domain }) => <Name>{domain}</Name>,
          Type: ({ type }) => <Kind type={type} />,
          Score: ({ score }) => score.toFixed(2),
          Why: ({ why }) => why,
          Actions: ({ domain, why }) => (
            <>
              <EvidenceLink domain={domain} />
              <ListAnyway domain={domain} why={why} />
              <Action label={`Dismiss ${domain}`} onClick={() => dismiss([domain])}>
                Dismiss
              </Action>
            </>
          ),
        }}
      />
    </Card>
  );
}
