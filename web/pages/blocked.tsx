import type { VNode } from 'preact';
import { change } from '../lib/api.js';
import { useLoad } from '../lib/load.js';
import type { PageProps } from '../lib/page.js';
import { href } from '../lib/router.js';
import { Card, Heading, Name, When } from '../parts/basics.js';
import { Form, Optional } from '../parts/form.js';

/** The page that the link in a blocked DNS answer opens. Its visitor needs no account. */
export function Blocked({ site, query: { block = '-' } }: PageProps): VNode {
  const ask = ({ message }: Record<'message', string>): Promise<unknown> =>
    change('POST /app/blocked/ask', { block, message });
  return (
    <div class="narrow">
      <Heading title="This name was blocked" />
      <When loaded={useLoad('GET /app/blocked', { block }, 10_000)}>
        {({ domain, why, listed, allowed, requested }) => (
          <Card>
            <p>
              Your network blocked <Name>{domain}</Name>
              {why ? ` because ${why}.` : '. Its administrator can see the reason.'}{' '}
              {listed && (site.account || !site.private) && (
                <a href={href('/check', { name: listed })}>See the evidence</a>
              )}
            </p>
            {allowed ? (
              <p class="notice good" role="status">
                Your administrator has allowed it. It works again within a minute.
              </p>
            ) : requested ? (
              <p class="notice" role="status">
                Your administrator has been asked to allow it. This page will say when they have.
              </p>
            ) : (
              <Form submit="Ask to allow it" onSubmit={ask}>
                <Optional
                  label="Why you need it"
                  name="message"
                  maxLength={500}
                  hint="Your network's administrator reads this. Add your name, so that they can answer."
                />
              </Form>
            )}
          </Card>
        )}
      </When>
    </div>
  );
}
