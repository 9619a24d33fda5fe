import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { OWN } from '../lib/admin.js';
import { ask } from '../lib/api.js';
import { useLoad } from '../lib/load.js';
import { openAccount } from '../lib/open-account.js';
import type { PageProps } from '../lib/page.js';
import { href } from '../lib/router.js';
import { When } from '../parts/basics.js';
import { CodeField } from '../parts/confirm-fields.js';
import { Form, NewPassword } from '../parts/form.js';
import { AuthCard, type Credentials, Email, enter, SignIn } from './auth.js';

/** The page that a one-time link opens. The link sets a password, or gives a role in an account. */
export function Invite(props: PageProps): VNode {
  const { site, hash } = props;
  const token = hash || '-';
  const loaded = useLoad('POST /app/invite/read', { token });
  const { team, email, operator } = loaded.data ?? {};
  const mustSignIn = team && !team.is_new_person;
  if (mustSignIn && !site.person) return <SignIn {...props} />;

  const join = async (): Promise<void> => openAccount((await OWN.read('invitation accept', { token })).id, '/alerts');
  return (
    <AuthCard
      title={team ? `Join ${team.account}` : operator ? "Make the operator's account" : 'Set your password'}
      words={team ? `You are invited as ${team.role === 'owner' ? 'an' : 'a'} ${team.role}.` : undefined}
    >
      <When loaded={loaded}>
        {() =>
          mustSignIn ? (
            <Form submit="Accept the invitation" onSubmit={join} />
          ) : (
            <ChoosePassword token={token} email={email} isTeam={Boolean(team)} />
          )
        }
      </When>
    </AuthCard>
  );
}

function ChoosePassword({
  token,
  email,
  isTeam,
}: {
  token: string;
  email: string | null | undefined;
  isTeam: boolean;
}): VNode {
  const [needsCode, setNeedsCode] = useState(false);

  async function submit(values: Credentials): Promise<void> {
    const entered = await ask('POST /app/invite/accept', { token, ...values });
    if (entered.needs_code) setNeedsCode(true);
    else if (isTeam) location.replace(href('/alerts'));
    else enter(entered);
  }

  return (
    <Form submit="Save and sign in" onSubmit={submit}>
      <Email value={email ?? undefined} />
      <NewPassword />
      {needsCode && <CodeField />}
    </Form>
  );
}
