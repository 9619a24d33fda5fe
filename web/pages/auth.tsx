import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ask, change } from '../lib/api.js';
import { useLoad } from '../lib/load.js';
import type { PageProps } from '../lib/page.js';
import { href } from '../lib/router.js';
import { Card, Heading, type Parent, When } from '../parts/basics.js';
import { Field, Form, NewPassword } from '../parts/form.js';

type Credentials = Record<'email' | 'password', string>;

function Door({ title, words, children }: Parent & { title: string; words?: string }): VNode {
  return (
    <div class="narrow door">
      <Heading title={title}>{words}</Heading>
      <Card>{children}</Card>
    </div>
  );
}

function Email({ value }: { value?: string }): VNode {
  return (
    <Field
      label="E-mail address"
      name="email"
      type="email"
      autocomplete="username"
      defaultValue={value}
      readOnly={Boolean(value)}
    />
  );
}

/** A new document, which also takes a one-time link out of the history. */
function enter({ operator }: { operator?: boolean }): void {
  location.replace(href(operator ? '/console' : '/developers'));
}

/** It stands in for any page that needs a sign-in, which then appears in its place. */
export function SignIn({ site, path }: PageProps): VNode {
  async function submit(values: Credentials): Promise<void> {
    if (path === '/sign-in') enter(await ask('POST /app/sign-in', values));
    else await change('POST /app/sign-in', values);
  }
  return (
    <Door title="Sign in" words={site.private ? 'This service is private.' : undefined}>
      <Form submit="Sign in" onSubmit={submit} beside={<a href={href('/forgot')}>Forgot your password?</a>}>
        <Email />
        <Field label="Password" name="password" type="password" autocomplete="current-password" />
      </Form>
    </Door>
  );
}

export function SignUp({ site }: PageProps): VNode {
  return site.private ? (
    <Door title="Sign up">This service is private. Ask its operator for an invitation.</Door>
  ) : (
    <Door title="Sign up" words="Free, with no card. You can make a key at once.">
      <Form
        submit="Create account"
        onSubmit={async (values: Credentials) => enter(await ask('POST /app/sign-up', values))}
      >
        <Email />
        <NewPassword />
      </Form>
    </Door>
  );
}

export function Forgot({ site }: PageProps): VNode {
  const [sent, setSent] = useState(false);
  return (
    <Door title="Reset your password">
      {!site.mail ? (
        <p>
          This service sends no mail. Ask its operator for a link, which <code>reefbell accounts invite</code> makes.
        </p>
      ) : sent ? (
        <p role="status">If that address has an account, a link is on its way. It works for an hour.</p>
      ) : (
        <Form<'email'>
          submit="Send a link"
          onSubmit={(values) => ask('POST /app/forgot', values).then(() => setSent(true))}
        >
          <Email />
        </Form>
      )}
    </Door>
  );
}

export function Invite({ hash }: PageProps): VNode {
  const token = hash || '-';
  const loaded = useLoad('POST /app/invite/read', { token });
  return (
    <Door title={loaded.data?.operator ? "Make the operator's account" : 'Set your password'}>
      <When loaded={loaded}>
        {({ email }) => (
          <Form
            submit="Save and sign in"
            onSubmit={async (values: Credentials) => enter(await ask('POST /app/invite/accept', { token, ...values }))}
          >
            <Email value={email ?? undefined} />
            <NewPassword />
          </Form>
        )}
      </When>
    </Door>
  );
}
