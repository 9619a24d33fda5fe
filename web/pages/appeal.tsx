import type { VNode } from 'preact';
import type { AppealStatus } from '../../src/contract/dashboard/records.js';
import { useLoad } from '../lib/load.js';
import type { PageProps } from '../lib/page.js';
import { href } from '../lib/router.js';
import { Badge, Card, Copyable, Heading, Name, Time, When } from '../parts/basics.js';
import { Contact } from '../parts/contact.js';

const STATUSES = {
  open: ['Waiting for the operator', 'warn'],
  approved: ['Approved', 'good'],
  rejected: ['Rejected', 'bad'],
} as const;

const STILL_LISTED = {
  open: 'is listed. An appeal changes nothing until the operator has decided.',
  approved: 'is listed now, although your appeal was approved.',
  rejected: 'stays listed while there is evidence against it.',
};

/** Describes whether the name is listed now. A name can be removed or listed again whatever the appeal's outcome. */
function presentState(status: AppealStatus['status'], listed: boolean | null): string {
  if (listed === null) return 'is what you appealed for. Sign in to see whether it is listed now.';
  if (listed) return STILL_LISTED[status];
  const why = status === 'approved' ? '' : ', for another reason than your appeal';
  return `is off the list${why}. Resolvers unblock it when they next fetch the list.`;
}

export function Appeal({ site, hash }: PageProps): VNode {
  const loaded = useLoad('POST /app/appeals/status', { token: hash || '-' }, 30_000);
  return (
    <div class="narrow">
      <Heading title="Your appeal" />
      <When loaded={loaded}>
        {({ domain, status, message, answer, created_at, listed }) => (
          <Card title={STATUSES[status][0]} aside={<Badge tone={STATUSES[status][1]}>{status}</Badge>}>
            <p>
              <Name>{domain}</Name> {presentState(status, listed)}{' '}
              {listed !== false && <a href={href('/check', { name: domain })}>Check it</a>}
            </p>
            <p class="muted">
              You wrote, <Time at={created_at} />:
            </p>
            <blockquote>{message}</blockquote>
            {answer && <p class="muted">The operator answered:</p>}
            {answer && <blockquote>{answer}</blockquote>}
            <p>Keep this link. It is the only way back to this page.</p>
            <Copyable label="the status link" text={location.href} />
          </Card>
        )}
      </When>
      <Contact site={site} />
    </div>
  );
}
