import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { ask, change, describeError } from '../lib/api.js';
import type { PageProps, PersonPageProps } from '../lib/page.js';
import { href } from '../lib/router.js';
import { Card, Heading, type Parent, Problem } from '../parts/basics.js';
import { CodeField } from '../parts/confirm-fields.js';
import { Field, Form, NewPassword } from '../parts/form.js';
import { Unverified } from '../parts/unverified.js';

export type Credentials = Record<'email' | 'password', string>;

export function AuthCard({ title, words, children }: Parent & { title: string; words?: string }): VNode {
  return (
    <div class="narrow auth">
      <Heading title={title}>{words}</Heading>
      <Card>{children}</Card>
    </div>
  );
}

export function Email({ value }: { value?: string }): VNode {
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

/** Opens the first page after a sign-in. Replacing the location also removes a one-time link from the history. */
export function enter({ operator }: { operator?: boolean }): void {
  const wantsProfile = new URLSearchParams(location.search).get('for') === 'profile';
  location.replace(href(wantsProfile ? '/profiles' : operator ? '/console' : '/developers'));
}

/** This form is also shown in place of any page that needs a sign-in. That page appears once the user has signed in. */
export function SignIn({ site, path }: PageProps): VNode {
  const [needsCode, setNeedsCode] = useState(false);

  async function submit(values: Credentials): Promise<void> {
    const entered = await (path === '/sign-in' ? ask : change)('POST /app/sign-in', values);
    if (entered.needs_code) setNeedsCode(true);
    else if (path === '/sign-in') enter(entered);
  }
  return (
    <AuthCard
      title="Sign in"
      words={
        path === '/verify'
          ? 'Sign in to finish verifying your address.'
          : path === '/invite'
            ? 'Sign in to accept the invitation.'
            : site.private
              ? 'This service is private.'
              : undefined
      }
    >
      <Form submit="Sign in" onSubmit={submit} beside={<a href={href('/forgot')}>Forgot your password?</a>}>
        <Email />
        <Field label="Password" name="password" type="password" autocomplete="current-password" />
        {needsCode && <CodeField />}
      </Form>
    </AuthCard>
  );
}

export function SignUp({ site }: PageProps): VNode {
  return site.private ? (
    <AuthCard title="Sign up">This service is private. Ask its operator for an invitation.</AuthCard>
  ) : (
    <AuthCard
      title="Sign up"
      words={`Free, with no card. ${site.mail ? 'We mail you a link to verify your address.' : 'You can make a key at once.'}`}
    >
      <Form
        submit="Create account"
        beside={site.mail && <a href={href('/forgot')}>Is your address taken?</a>}
        onSubmit={async (values: Credentials) => enter(await ask('POST /app/sign-up', values))}
      >
        <Email />
        <NewPassword />
      </Form>
    </AuthCard>
  );
}

export function Forgot({ site }: PageProps): VNode {
  const [sent, setSent] = useState(false);
  return (
    <AuthCard title="Reset your password">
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
    </AuthCard>
  );
}

export function Verify({ hash, site, person }: PersonPageProps): VNode {
  const [error, setError] = useState<string>();
  useEffect(() => {
    if (person.verified) return;
    change('POST /app/account/verify', { token: hash || '-' }).catch((failure) => setError(describeError(failure)));
  }, [hash, person.verified]);
  if (person.verified)
    return (
      <AuthCard title="Your address is verified">
        <p>
          {person.email} can now <a href={href('/developers')}>make a key</a>.
        </p>
      </AuthCard>
    );
  return (
    <div class="narrow">
      <Heading title="Your mailed link" />
      {error ? <Problem>{error}</Problem> : <p class="empty loading">Checking…</p>}
      {error && <Unverified site={site} />}
    </div>
  );
}
