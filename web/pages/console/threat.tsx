import type { VNode } from 'preact';
import type { KindName } from '../../../src/contract/kinds.js';
import { type Output, operate, useOperation } from '../../lib/admin.js';
import { capital, count } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { AllowFor, ListAnyway, removeAllow } from '../../parts/allow.js';
import { AudienceBadge } from '../../parts/audience.js';
import { Card, Heading, Kind, Name, Time, When } from '../../parts/basics.js';
import { ContextRows } from '../../parts/context.js';
import { Ask } from '../../parts/dialog.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';

type Explanation = Omit<Output<'explain'>, 'input' | 'url'>;

const VERDICTS: Record<string, string> = {
  listed: 'Listed',
  held: 'Held',
  weak: 'Too weak to list',
  unknown: 'Not listed',
};

const ABOVE: Record<KindName, string> = {
  domain: 'Its parent is listed',
  url: 'Its host or a wider URL is listed',
  address: 'A range that holds it is listed',
};

export function Threat({ query: { domain = '' } }: AccountPageProps): VNode {
  return (
    <>
      <Heading title="Evidence">
        <Name>{domain}</Name>
      </Heading>
      <When loaded={useOperation('explain', { subject: domain }, 5000)}>
        {(found) =>
          found.verdict === 'skipped' && !found.url ? (
            <p class="empty">This can't be listed: {found.reason}.</p>
          ) : (
            <>
              {found.url && <Findings {...found.url} />}
              {found.url && <h2>The URL's host</h2>}
              <Findings {...found} />
            </>
          )
        }
      </When>
    </>
  );
}

function Findings(found: Explanation): VNode {
  if (!found.value) return <p class="empty">This can't be listed: {found.reason}.</p>;
  return (
    <>
      <Standing {...found} value={found.value} />
      {found.ip && <Reputation {...found} />}
      <Evidence {...found} />
    </>
  );
}

function Reputation({
  ip,
  reputation = '',
  threat_count = 0,
  last_seen = null,
  network,
  labels = [],
}: Explanation): VNode {
  return (
    <Card title={`Reputation: ${reputation}`}>
      <dl>
        <dt>Threats</dt>
        <dd>
          <a href={href('/console/threats', { ip })}>{count(threat_count)} at this address</a>
        </dd>
        <dt>Last seen</dt>
        <dd>
          <Time at={last_seen} />
        </dd>
        <dt>Network</dt>
        <dd>
          {network
            ? [`AS${network.asn} ${network.name}`, network.country, network.range].filter(Boolean).join(', ')
            : 'Not known. The feed iptoasn names the owners of networks.'}
        </dd>
        {labels.length > 0 && (
          <>
            <dt>Labels</dt>
            <dd>{labels.join(', ')}</dd>
          </>
        )}
      </dl>
    </Card>
  );
}

function Release({ domain, why }: { domain: string; why: string }): VNode {
  async function release(): Promise<void> {
    const { listed } = await operate('held release', { domain });
    toast(`Released ${domain}, ${listed ? 'which is now listed' : 'but its evidence is too weak to list it'}.`);
  }
  return (
    <Ask verb="Release" subject={domain} danger onSubmit={release}>
      <p>Its evidence alone will decide whether it is blocked, in spite of this:</p>
      <blockquote>{why}</blockquote>
    </Ask>
  );
}

function Standing(found: Explanation & { value: string }): VNode {
  const {
    kind = 'domain',
    value: domain,
    guard,
    guard_says,
    rank,
    threat,
    audience,
    context,
    score,
    threshold,
  } = found;
  const { addresses = [], outcome: verdict = 'unknown' } = found;
  const would_list = found.would_list ?? (verdict === 'weak' && 'stronger evidence, or your word');
  const waiting = found.evidence.filter((item) => item.context_awaits_approval);
  const action =
    guard?.reason === 'allowed' ? (
      <Action onClick={() => removeAllow(guard.because)}>Stop allowing</Action>
    ) : (
      <div class="buttons">
        {verdict === 'held' && guard?.reason !== 'shared address' && (
          <Release domain={domain} why={capital(guard_says ?? found.reason ?? 'it is held')} />
        )}
        {verdict === 'weak' && <ListAnyway domain={domain} why="Its evidence is too weak." />}
        <AllowFor domain={domain} />
      </div>
    );
  return (
    <>
      <Card title={threat && threat.value !== domain ? ABOVE[kind] : VERDICTS[verdict]} aside={action}>
        <dl>
          <dt>Guard</dt>
          <dd>{capital(guard_says ?? 'passes')}</dd>
          {rank ? (
            <>
              <dt>Rank</dt>
              <dd>In the top {count(rank)}</dd>
            </>
          ) : null}
          {would_list && (
            <>
              <dt>What would list it</dt>
              <dd>{capital(would_list)}</dd>
            </>
          )}
          {found.campaign && (
            <>
              <dt>Campaign</dt>
              <dd>
                <a href={href('/console/campaign', { id: found.campaign.id })}>
                  <Name>{found.campaign.pattern}</Name>
                </a>
              </dd>
            </>
          )}
          <dt>Score</dt>
          <dd>
            {score.toFixed(2)} (listing takes {threshold.toFixed(2)})
          </dd>
          {threat && (
            <>
              <dt>Threat</dt>
              <dd>
                <a href={href('/console/threat', { domain: threat.value })}>
                  <Name>{threat.value}</Name>
                </a>
                , as {threat.type}, <Time at={threat.timestamp} />
              </dd>
              <dt>Listed for</dt>
              <dd>{audience === 'public' ? 'Everyone' : 'The internal audience only'}</dd>
              {context && (
                <ContextRows {...context} linkTo={(field, value) => href('/console/threats', { [field]: value })} />
              )}
              {threat.kind === 'domain' && (
                <>
                  <dt>Queries blocked</dt>
                  <dd>{count(threat.blocked_by)}</dd>
                </>
              )}
            </>
          )}
          {kind === 'domain' && (
            <>
              <dt>Addresses</dt>
              <dd class="values">
                {addresses.length === 0 && 'None known'}
                {addresses.map((ip) => (
                  <a key={ip} href={href('/console/threats', { ip })}>
                    {ip}
                  </a>
                ))}
              </dd>
            </>
          )}
        </dl>
      </Card>
      {waiting.length > 0 && (
        <Card
          title="Context that others can't see yet"
          aside={<Action onClick={() => operate('context approve', { domain })}>Approve context</Action>}
        >
          <p class="muted">A member's words show once a second owner agrees, or you approve them.</p>
          {waiting.map((item) => (
            <dl key={item.source}>
              <dt>From</dt>
              <dd>{item.source}</dd>
              <ContextRows {...item.context} />
            </dl>
          ))}
        </Card>
      )}
    </>
  );
}

function Evidence({ evidence }: Explanation): VNode {
  return (
    <Card title="What each source says">
      <Table
        rows={evidence}
        keyOf={(item) => `${item.source} ${item.audience} ${item.tlp}`}
        empty="No source says anything of it."
        columns={{
          Source: ({ source }) => <a href={href('/console/threats', { source })}>{source}</a>,
          Audience: (item) => (
            <>
              <AudienceBadge audience={item.audience} />
              {item.tlp && <small>TLP:{item.tlp.toUpperCase()}</small>}
            </>
          ),
          Type: ({ type }) => <Kind type={type} />,
          Confidence: ({ confidence }) => confidence.toFixed(2),
          Weight: ({ weight }) => weight.toFixed(2),
          'First seen': ({ first_seen }) => <Time at={first_seen} />,
          Ends: ({ expires_at }) => <Time at={expires_at} none="with its feed" />,
          Reason: (item) => item.reason,
        }}
      />
    </Card>
  );
}
