import type { VNode } from 'preact';
import { useLoad } from '../lib/load.js';
import type { PageProps } from '../lib/page.js';
import { Badge, Card, Copyable, Heading, Name, Time, When } from '../parts/basics.js';

const STATUSES = {
  open: ['Waiting for the operator', 'warn', 'stays listed until the operator has decided.'],
  approved: ['Approved', 'good', 'is off the list. Resolvers unblock it when they next fetch the list.'],
  rejected: ['Rejected', 'bad', 'stays listed while there is evidence against it.'],
} as const;

export function Appeal({ hash }: PageProps): VNode {
  const loaded = useLoad('POST /app/appeals/status', { token: hash || '-' }, 30_000);
  return (
    <div class="narrow">
      <Heading title="Your appeal" />
      <When loaded={loaded}>
        {({ domain, status, message, answer, created_at }) => (
          <Card title={STATUSES[status][0]} aside={<Badge tone={STATUSES[status][1]}>{status}</Badge>}>
            <p>
              <Name>{domain}</Name> {STATUSES[status][2]}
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
    </div>
  );
}
