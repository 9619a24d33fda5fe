import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { REVIEW_CAUSE_WORDS } from '../../../src/contract/review.js';
import { changedIn, type Input, operate, type RowOf, useOperation } from '../../lib/admin.js';
import { count, counted } from '../../lib/format.js';
import { EVERY_KIND, KIND_OPTIONS } from '../../lib/kinds.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { useSteady } from '../../lib/steady.js';
import { Allow, EvidenceLink, ListAnyway } from '../../parts/allow.js';
import { Badge, Card, Heading, Kind, Name, Time, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Check } from '../../parts/form.js';
import { Filter, Pages, Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';
import { Appeals } from './appeals.js';
import { Releases } from './releases.js';
import { SourceFilter } from './sources.js';

const REASONS: Record<NonNullable<Input<'review list'>['reason']> | '', string> = {
  '': 'Any',
  doubted: 'Doubted by sites',
  'was listed': 'Was listed',
  protected: 'Protected',
  'popular site': 'Popular site',
  'ranked site': 'Ranked site',
  institution: 'Institution',
  'embedded site': 'Embedded site',
  'own page': "A protected host's own page",
  'doubtful page': 'Doubtful page',
  'sensor limit': 'Sensor limit',
  campaign: 'Fits a campaign',
  weak: 'Too weak',
};

const VIEWS = { waiting: 'Waiting', all: 'All unlisted', dismissed: 'Dismissed' };

function named(domains: string[]): string | undefined {
  return domains.length === 1 ? domains[0] : counted(domains.length, 'item');
}

/**
 * A top site, a platform, or a page that all of a platform's users need can be listed only with an extra confirmation.
 */
function isProtected(reason: string): boolean {
  return reason === 'protected' || reason === 'own page';
}

function leftAlone(chosen: string[], done: string[]): string {
  const others = chosen.filter((domain) => !done.includes(domain));
  return others.length > 0 ? ` ${named(others)} had been decided meanwhile.` : '';
}

async function dismiss(chosen: string[]): Promise<void> {
  const { domains } = await operate('review dismiss', { domains: chosen });
  toast(`Dismissed ${named(domains)}.${leftAlone(chosen, domains)}`, () => operate('review restore', { domains }));
}

async function keepListed(domain: string): Promise<void> {
  const { domains } = await operate('review dismiss', { domains: [domain] });
  toast(`${domain} stays listed.`, () => operate('review restore', { domains }));
}

async function restore(chosen: string[]): Promise<void> {
  const { domains } = await operate('review restore', { domains: chosen });
  toast(`Put ${named(domains)} back into review.`, () => operate('review dismiss', { domains }));
}

async function confirm(chosen: string[]): Promise<void> {
  const { domains } = await operate('review confirm', { domains: chosen });
  toast(`Listed ${named(domains)}.${leftAlone(chosen, domains)}`);
}

export function Review(place: AccountPageProps): VNode {
  const { q, reason, source, after, limit, show } = place.query;
  // A search looks through all unlisted names, unless Show says otherwise.
  const usualView = q || reason || source ? 'all' : 'waiting';
  const view = show || usualView;
  const dismissed = view === 'dismissed';
  const [held, watchers] = useSteady();
  const interval = held ? undefined : 15_000;
  const filters = changedIn<Input<'review list'>>({ q, reason, source, after });
  const names = useOperation(
    'review list',
    {
      ...filters,
      kind: place.query.kind || EVERY_KIND,
      dismissed: dismissed || undefined,
      all: view !== 'waiting',
      limit: Number(limit) || undefined,
    },
    interval,
  );
  const appeals = useOperation('appeals list', changedIn({ q }), interval);
  const totals = useOperation('overview', { kind: EVERY_KIND }, interval).data?.review;
  const summary = totals && (
    <span class="muted">
      {totals.doubted > 0 && (
        <>
          <a href={href(place.path, { reason: 'doubted' })}>{count(totals.doubted)} doubted by sites</a>,{' '}
        </>
      )}
      {count(totals.held)} held and {count(totals.hints)} too weak need a decision
    </span>
  );
  return (
    <>
      <Heading title="Review">
        A name waits here when a device asked for it, a sensor or a visitor reported it, or sources disagree. Search
        finds the other unlisted names too. Nothing is listed or taken off until you say so.
      </Heading>
      <search class="inline">
        <Search label="Search" place={place} />
        <Filter label="Kind" name="kind" options={KIND_OPTIONS} place={place} />
        <Filter label="Reason" name="reason" options={REASONS} place={place} />
        <SourceFilter place={place} />
        <Filter label="Show" name="show" options={VIEWS} unset={usualView} place={place} />
        <Filter
          label="Page size"
          name="limit"
          options={{ '50': '50 rows', '200': '200 rows', '1000': '1,000 rows' }}
          unset="50"
          place={place}
        />
      </search>
      <div class="stack" {...watchers}>
        {!(reason || source || after || dismissed) && (
          <Card title={totals ? `Appeals (${count(totals.appeals)})` : 'Appeals'}>
            <When loaded={appeals}>{(open) => <Appeals appeals={open} />}</When>
          </Card>
        )}
        <Card title={dismissed ? 'Dismissed reports' : 'Names, URLs and addresses'} aside={!dismissed && summary}>
          <When loaded={names}>
            {({ data, next }) => (
              <>
                <Names key={JSON.stringify(place.query)} rows={data} view={view} />
                <Pages place={place} next={next}>
                  {view === 'waiting' && (
                    <a href={href(place.path, { ...place.query, after: undefined, show: 'all' })}>
                      Also show the unlisted names that need no decision
                    </a>
                  )}
                </Pages>
              </>
            )}
          </When>
        </Card>
        <Releases />
      </div>
    </>
  );
}

function Names({ rows, view }: { rows: RowOf<'review list'>[]; view: string }): VNode {
  const dismissed = view === 'dismissed';
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const shown = rows.map(({ domain }) => domain);
  // Act only on ticked names that are still on the page.
  const chosen = shown.filter((domain) => ticked.has(domain));
  const all = chosen.length === shown.length;
  const toggle = (domain: string): void =>
    setTicked(new Set(ticked.has(domain) ? chosen.filter((other) => other !== domain) : [...chosen, domain]));
  const [verb, move] = dismissed ? ['Restore', restore] : ['Dismiss', dismiss];
  const on = (domains: string[], act: typeof move) => (): Promise<void> =>
    act(domains).then(() => setTicked(new Set()));
  // A `doubted` name is a possible false positive that is listed already, so it can't be listed again.
  const unlisted = rows
    .filter(({ domain, reason }) => ticked.has(domain) && reason !== 'doubted' && !isProtected(reason))
    .map(({ domain }) => domain);
  const toList = `${count(unlisted.length)} selected`;
  const subject = `${count(chosen.length)} selected`;
  return (
    <>
      {rows.length > 0 && (
        <div class="buttons selection">
          <Check checked={all} onChange={() => setTicked(new Set(all ? [] : shown))}>
            Select this page
          </Check>
          {chosen.length > 0 && (
            <>
              <Action onClick={on(chosen, move)}>
                {verb} {subject}
              </Action>
              {unlisted.length > 0 && (
                <Ask verb="List" subject={toList} words={`List ${toList}`} danger onSubmit={on(unlisted, confirm)}>
                  <p>These will be blocked for everyone who may see their evidence, even those that the guard holds:</p>
                  <blockquote>
                    {unlisted.slice(0, 10).join('\n')}
                    {unlisted.length > 10 && `\nand ${count(unlisted.length - 10)} more`}
                  </blockquote>
                </Ask>
              )}
            </>
          )}
        </div>
      )}
      <Table
        rows={rows}
        keyOf={({ domain, reason }) => `${domain} ${reason === 'doubted'}`}
        empty={
          dismissed
            ? 'Nothing dismissed matches.'
            : view === 'waiting'
              ? 'Nothing waits for review.'
              : 'No unlisted name matches.'
        }
        columns={{
          Reported: ({ domain }) => (
            <Check checked={ticked.has(domain)} onChange={() => toggle(domain)}>
              <Name>{domain}</Name>
            </Check>
          ),
          Type: ({ type }) => <Kind type={type} />,
          Score: ({ score }) => score.toFixed(2),
          Rank: ({ rank }) => rank && `top\u00a0${count(rank)}`,
          Why: ({ reason, why, would_list, sources, waits_because: cause }) => (
            <>
              {cause && reason !== 'doubted' && <Badge tone="warn">{REVIEW_CAUSE_WORDS[cause]}</Badge>}
              {reason === 'doubted' && <Badge tone="warn">listed</Badge>} {why}
              <small>
                From {sources.join(', ')}.{' '}
                {reason === 'doubted' ? 'It stays blocked unless you allow it.' : `What would list it: ${would_list}.`}
              </small>
            </>
          ),
          Since: ({ since }) => <Time at={since} />,
          Actions: ({ domain, reason, why }) => (
            <>
              <EvidenceLink domain={domain} />
              {reason === 'doubted' ? (
                <Allow domain={domain} />
              ) : (
                <ListAnyway domain={domain} why={why} isProtected={isProtected(reason)} />
              )}
              {reason === 'doubted' && !dismissed ? (
                <Action label={`Keep listed: ${domain}`} onClick={() => keepListed(domain)}>
                  Keep listed
                </Action>
              ) : (
                <Action label={`${verb} ${domain}`} onClick={() => move([domain])}>
                  {verb}
                </Action>
              )}
            </>
          ),
        }}
      />
    </>
  );
}
