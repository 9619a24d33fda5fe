import type { VNode } from 'preact';
import type { ThreatOfKind } from '../../src/client/index.js';
import type { Checked, Site } from '../../src/contract/dashboard/records.js';
import type { KindName } from '../../src/contract/kinds.js';
import { ask } from '../lib/api.js';
import { useLoad } from '../lib/load.js';
import type { PageProps } from '../lib/page.js';
import { go, href } from '../lib/router.js';
import { Badge, Card, Heading, Kind, Name, Time, When } from '../parts/basics.js';
import { Contact } from '../parts/contact.js';
import { ContextRows, hasContext } from '../parts/context.js';
import { Field, Form, Labelled } from '../parts/form.js';
import { profileHref } from '../parts/profile-table.js';
import { Table } from '../parts/table.js';

const SOURCES: Record<string, string> = { sensor: 'A sensor', operator: "This service's operator" };

const WITHIN: Record<KindName, string> = {
  domain: 'is part of a listed name',
  url: 'is covered by a listed URL',
  address: 'is at a listed address or in a listed range',
};

export function CheckForm({ label, name }: { label: string; name?: string }): VNode {
  return (
    <Form<'name'> inline submit="Check" onSubmit={(values) => go(href('/check', { name: values.name.trim() }))}>
      <Field
        label={label}
        name="name"
        defaultValue={name}
        placeholder="A domain, a URL or an IP address"
        maxLength={2000}
      />
    </Form>
  );
}

export function Check({ site, query: { name } }: PageProps): VNode {
  return (
    <div class="narrow">
      <Heading title="Why is this blocked?">
        See whether this service lists a name, a link or an address, and on what evidence.
      </Heading>
      <CheckForm label="Domain, URL or address" name={name} />
      {name && (
        <div class="stack" aria-live="polite">
          <Verdict key={name} name={name} site={site} />
        </div>
      )}
      <Contact site={site} />
    </div>
  );
}

function Verdict({ name, site }: { name: string; site: Site }): VNode {
  return (
    <When loaded={useLoad('GET /app/check', { name })}>
      {(found) => (
        <>
          <OwnProfiles profiles={found.profiles} />
          {found.threat ? (
            <Listed {...found} threat={found.threat} site={site} />
          ) : found.listed_www ? (
            <Card title="Its www name is listed" aside={<Badge tone="warn">partly blocked</Badge>}>
              <p>
                This service lists <Name>{found.listed_www}</Name>, though not <Name>{found.value}</Name> itself.
              </p>
              <p>
                <a href={href('/check', { name: found.listed_www })}>See why, or appeal</a>
              </p>
            </Card>
          ) : found.domain === 'reefbell-check.invalid' ? (
            <Card title="Our test name">
              <p>Our lists hold this name so that you can test them. If it is blocked, your setup works.</p>
            </Card>
          ) : (
            <NotListed {...found} />
          )}
        </>
      )}
    </When>
  );
}

function NotListed({ value, profiles }: Pick<Checked, 'value' | 'profiles'>): VNode {
  const isBlocked = profiles.some(({ blocked }) => blocked);
  return (
    <Card title="Not listed" aside={!isBlocked && <Badge tone="good">not blocked by us</Badge>}>
      <p>
        This service doesn't list <Name>{value}</Name>. That doesn't mean that it is safe.
      </p>
      {!isBlocked && (
        <p class="muted">If it is blocked for you, another list has it, or your resolver has an old copy of ours.</p>
      )}
      <p>
        <a href={href('/report', { name: value })}>Report it as malicious</a>
      </p>
    </Card>
  );
}

function OwnProfiles({ profiles }: Pick<Checked, 'profiles'>): VNode | null {
  if (profiles.length === 0) return null;
  return (
    <Card title="On your networks">
      {profiles.map(({ id, name, blocked, why }) => (
        <p key={id}>
          <a href={profileHref({ id })}>{name}</a>{' '}
          <Badge tone={blocked ? 'bad' : 'good'}>{blocked ? 'blocked' : 'not blocked'}</Badge> {why}
        </p>
      ))}
    </Card>
  );
}

function Listed({
  kind,
  value,
  domain,
  threat,
  evidence,
  context,
  site,
}: Checked & { threat: ThreatOfKind; site: Site }): VNode {
  // If a URL is blocked because its host is listed, the appeal must be for the host.
  const appealed = threat.kind === kind ? value : (domain ?? threat.value);
  async function appeal(values: Record<'message' | 'contact', string>): Promise<void> {
    go(`${href('/appeal')}#${(await ask('POST /app/appeals', { domain: appealed, ...values })).token}`);
  }
  return (
    <>
      <Card title={`Listed as ${threat.type}`} aside={<Badge tone="bad">blocked</Badge>}>
        <p>
          {value !== threat.value && (
            <>
              <Name>{value}</Name> {WITHIN[threat.kind]}.{' '}
            </>
          )}
          <Name>{threat.value}</Name> was listed <Time at={threat.timestamp} />, with a confidence of{' '}
          {threat.confidence.toFixed(2)}.
        </p>
        {hasContext(context) && (
          <dl>
            <ContextRows {...context} />
          </dl>
        )}
        <Table
          rows={evidence.map((item, index) => ({ ...item, index }))}
          keyOf={({ index }) => index}
          empty="Its evidence has just ended."
          columns={{
            'Reported by': ({ source }) => SOURCES[source] ?? source,
            As: ({ type }) => <Kind type={type} />,
            'First seen': ({ first_seen }) => <Time at={first_seen} />,
          }}
        />
      </Card>
      <Card title="Is this a mistake?">
        <p class="muted">The operator reads each appeal. The listing stays until then.</p>
        <Form submit="Send appeal" onSubmit={appeal}>
          <Labelled label="Why should it come off the list?">
            {(ids) => <textarea {...ids} name="message" rows={4} required maxLength={2000} />}
          </Labelled>
          <Field
            label="Your e-mail address (optional)"
            name="contact"
            type="email"
            required={false}
            hint={`Only the operator sees it.${site.mail ? ' We mail you the outcome.' : ''}`}
          />
        </Form>
      </Card>
    </>
  );
}
