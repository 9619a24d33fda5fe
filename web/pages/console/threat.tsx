import type { VNode } from 'preact';
import type { Explanation } from '../../../src/contract/dashboard/records.js';
import { capital, count } from '../../lib/format.js';
import { useLoad } from '../../lib/load.js';
import type { AccountPageProps } from '../../lib/page.js';
import { Allow, ListAnyway, removeAllow } from '../../parts/allow.js';
import { Card, Heading, Kind, Name, Time, When } from '../../parts/basics.js';
import { Table } from '../../parts/table.js';
import { Action } from '../../parts/toasts.js';

const VERDICTS = { listed: 'Listed', held: 'Held', weak: 'Too weak to list', unknown: 'Not listed' };

export function Threat({ query: { domain = '' } }: AccountPageProps): VNode {
  return (
    <>
      <Heading title="Evidence">
        <Name>{domain}</Name>
      </Heading>
      <When loaded={useLoad('GET /app/console/explain', { domain }, 5000)}>{(found) => <Explained {...found} />}</When>
    </>
  );
}

function Explained({
  domain,
  verdict,
  reason,
  allowed_by,
  threat,
  score,
  threshold,
  addresses,
  evidence,
}: Explanation): VNode {
  const action = allowed_by ? (
    <Action onClick={() => removeAllow(allowed_by)}>Stop allowing</Action>
  ) : (
    <div class="buttons">
      {(verdict === 'held' || verdict === 'weak') && (
        <ListAnyway domain={domain} why={reason ?? 'Its evidence is too weak.'} />
      )}
      <Allow domain={domain} />
    </div>
  );
  return (
    <>
      <Card title={threat && threat.domain !== domain ? 'Its parent is listed' : VERDICTS[verdict]} aside={action}>
        <dl>
          <dt>Guard</dt>
          <dd>{reason ? capital(reason) : 'Passes'}</dd>
          <dt>Score</dt>
          <dd>
            {score.toFixed(2)} (a name is listed at {threshold.toFixed(2)})
          </dd>
          {threat && (
            <>
              <dt>Threat</dt>
              <dd>
                <Name>{threat.domain}</Name>, as {threat.type}, <Time at={threat.timestamp} />
              </dd>
              <dt>Queries blocked</dt>
              <dd>{count(threat.blocked_by)}</dd>
            </>
          )}
          <dt>Addresses</dt>
          <dd>{addresses.length > 0 ? <Name>{addresses.join(', ')}</Name> : 'None known'}</dd>
        </dl>
      </Card>
      <Card title="What each source says">
        <Table
          rows={evidence}
          keyOf={({ source }) => source}
          empty="No source says anything of this name."
          columns={{
            Source: ({ source }) => <strong>{source}</strong>,
            Type: ({ type }) => <Kind type={type} />,
            Confidence: ({ confidence }) => confidence.toFixed(2),
            Weight: ({ weight }) => weight.toFixed(2),
            'First seen': ({ first_seen }) => <Time at={first_seen} />,
            Ends: ({ expires_at }) => <Time at={expires_at} none="with its feed" />,
            Reason: (item) => item.reason,
          }}
        />
      </Card>
    </>
  );
}
