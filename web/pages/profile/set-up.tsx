import type { VNode } from 'preact';
import type { ClientName } from '../../../src/contract/client-set-up.js';
import { CLIENTS, stepsForClient } from '../../../src/contract/client-set-up.js';
import { RESOLVERS, type Step, setUpFor } from '../../../src/contract/set-up.js';
import type { Place } from '../../lib/router.js';
import { Card, Choices, Copyable, Time } from '../../parts/basics.js';
import { Field, Form } from '../../parts/form.js';
import { wordsIn } from '../../parts/profile-fields.js';
import { setFilter } from '../../parts/search.js';
import type { ProfileProps, ProfileWithSecrets } from './props.js';

const CHOICES = [...RESOLVERS, 'Other'] as const;
type Choice = (typeof CHOICES)[number];

function otherSteps({ token, dns, zone, tsig }: ProfileWithSecrets, url: string): Step[] {
  const list: Step = {
    place: 'a list',
    words: 'In place of "domains", put hosts, adblock, wildcard, dnsmasq, unbound, rpz, rbldnsd, suricata or zeek.',
    lines: `${url}/v1/lists/domains?token=${token}`,
  };
  const transfer: Step = {
    place: 'a transfer',
    words: 'Or transfer it as a response policy zone, with TSIG.',
    lines: `primary ${dns}\nzone ${zone}\nkey ${tsig.algorithm}:${tsig.name}:${tsig.secret}`,
  };
  return dns ? [list, transfer] : [list];
}

export function SetUp({
  profile,
  api,
  url,
  place,
}: ProfileProps<ProfileWithSecrets> & { url: string; place: Place }): VNode {
  // The chosen resolver is kept in the URL, so that the choice survives a reload and can be shared as a link.
  const chosen = CHOICES.find((name) => name === place.query.resolver) ?? 'BIND';
  const choose = (name: Choice): void => setFilter(place, 'resolver', name);
  const { by, steps } =
    chosen === 'Other' ? { by: 'token', steps: otherSteps(profile, url) } : setUpFor(chosen, profile, url);
  return (
    <Card title="Or keep your own resolver">
      <Choices<Choice> label="Resolver" values={CHOICES} chosen={chosen} onChoose={choose} />
      {profile.old_secrets_until && (
        <p class="notice warn">
          The old token and key stop <Time at={profile.old_secrets_until} />. These lines have the new ones.
        </p>
      )}
      {by === 'address' && <Admit profile={profile} api={api} />}
      <Steps steps={steps} />
      <p class="muted">
        {by !== 'address' && 'These lines hold a secret. '}
        To test, look up <code>reefbell-check.invalid</code>: your resolver's log should show it blocked.
      </p>
    </Card>
  );
}

export function Steps({ steps }: { steps: Step[] }): VNode[] {
  return steps.map((step) => (
    <div key={step.place} class="stack">
      <p>{step.words}</p>
      <Copyable label={`the lines for ${step.place}`} text={step.lines} />
    </div>
  ));
}

export function ClientSetUp({
  profile,
  url,
  place,
}: Pick<ProfileProps<ProfileWithSecrets>, 'profile'> & { url: string; place: Place }): VNode {
  const chosen = CLIENTS.find((name) => name === place.query.client) ?? CLIENTS[0];
  return (
    <Card title="Block links and addresses too">
      <p class="muted">
        A resolver sees only names. These programs also block one file on a shared host, or an attacker's address. They
        need a paid plan.
      </p>
      <Choices<ClientName>
        label="Program"
        values={CLIENTS}
        chosen={chosen}
        onChoose={(name) => setFilter(place, 'client', name)}
      />
      <Steps steps={stepsForClient(chosen, profile.token, url)} />
      <p class="muted">These lines hold a secret.</p>
    </Card>
  );
}

function Admit({ profile: { id, from }, api }: ProfileProps<ProfileWithSecrets>): VNode {
  const add = ({ address }: Record<'address', string>): Promise<unknown> =>
    api.operate('profiles set', { id, from: [...new Set([...from, ...wordsIn(address)])] });
  return (
    <>
      <p class={from.length > 0 ? '' : 'notice warn'}>
        Unbound can't use a key, so it is known by the address that it connects from. Behind NAT, that is the public
        one. {from.length > 0 ? `These may transfer: ${from.join(', ')}.` : 'Add it first.'}
      </p>
      <Form inline clears submit="Add the address" onSubmit={add}>
        <Field label="Unbound's address" name="address" placeholder="192.0.2.53" />
      </Form>
    </>
  );
}
