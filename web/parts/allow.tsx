import type { VNode } from 'preact';
import { changedIn, type Input, operate, type RowOf } from '../lib/admin.js';
import { counted } from '../lib/format.js';
import { href } from '../lib/router.js';
import { Ask } from './dialog.js';
import { agreesToEffects } from './effects.js';
import { Check, Field, Select } from './form.js';
import { Action, toast } from './toasts.js';

type Allowed = RowOf<'allows list'>;
export type AllowValues = Record<'for' | 'note', string>;

export const SPANS = {
  '': 'For good',
  '1h': 'An hour',
  '1d': 'A day',
  '7d': 'A week',
  '30d': '30 days',
  '365d': 'A year',
};
const KEEP = 'keep';

/** Restores the previous allow with its end date and its note. An allow that has expired is not restored. */
async function restore(domain: string, previous: Allowed | null, present: Allowed | null): Promise<void> {
  const until = previous?.expires_at ?? undefined;
  if (previous && (!until || Date.parse(until) > Date.now()))
    await operate('allow', { domain, until, note: previous.note });
  else if (present) await operate('allow --remove', { domain });
}

async function isHeld(subject: string): Promise<boolean> {
  const found = await operate('explain', { subject });
  return (found.url ?? found).outcome === 'held';
}

export async function allow(input: Input<'allow'>): Promise<void> {
  if (!(await agreesToEffects('Allow', input.domain))) return;
  const made = await operate('allow', input);
  const { domain, retracted, retracted_count, previous } = made;
  const parents = retracted.filter((name) => domain.endsWith(`.${name}`));
  const among = parents.length > 0 ? `, among them its parent ${parents.join(' and ')}` : '';
  const effect = retracted_count > 0 ? `, which took ${counted(retracted_count, 'threat')} off the list${among}` : '';
  toast(previous ? `Changed the allow of ${domain}.` : `Allowed ${domain}${effect}.`, async () => {
    await restore(domain, previous, made);
    if (made.ended_release && (await isHeld(domain))) await operate('held release', { domain });
  });
}

export async function removeAllow(domain: string): Promise<void> {
  const { listed_count, previous } = await operate('allow --remove', { domain });
  const effect = listed_count > 0 ? `, which listed ${counted(listed_count, 'threat')}` : '';
  toast(`${domain} is no longer allowed${effect}.`, () => restore(domain, previous, null));
}

export function AllowFields({ present }: { present?: Allowed }): VNode {
  return (
    <>
      <Select
        label="How long"
        name="for"
        options={present?.expires_at ? { [KEEP]: 'As long as it was', ...SPANS } : SPANS}
      />
      <Field
        label="Note"
        name="note"
        placeholder="Why (optional)"
        required={false}
        maxLength={500}
        defaultValue={present?.note}
      />
    </>
  );
}

/** A button that allows a name permanently with one press. */
export function Allow({ domain }: { domain: string }): VNode {
  return (
    <Action label={`Allow ${domain}`} onClick={() => allow({ domain })}>
      Allow
    </Action>
  );
}

/** A button that asks for a duration and a note, either for a new allow or to change the existing one. */
export function AllowFor({ domain, present }: { domain: string; present?: Allowed }): VNode {
  function save({ for: span, note }: AllowValues): Promise<void> {
    const end = span === KEEP ? { until: present?.expires_at ?? undefined } : changedIn({ for: span });
    return allow({ domain, note, ...end });
  }
  return (
    <Ask verb={present ? 'Change' : 'Allow'} subject={domain} onSubmit={save}>
      <p>It stays off every list. So does all that it covers, such as subdomains, and all that would block it.</p>
      <AllowFields present={present} />
    </Ask>
  );
}

export function EvidenceLink({ domain }: { domain: string }): VNode {
  return (
    <a class="button" href={href('/console/threat', { domain })} aria-label={`Evidence on ${domain}`}>
      Evidence
    </a>
  );
}

export function ListAnyway({
  domain,
  why,
  isProtected,
}: {
  domain: string;
  why: string;
  isProtected?: boolean;
}): VNode {
  const list = (values: Record<'protected', string>): Promise<void> =>
    operate('review confirm', { domains: [domain], protected: Boolean(values.protected) }).then(() =>
      toast(`Listed ${domain}.`),
    );
  return (
    <Ask verb="List" subject={domain} danger onSubmit={list}>
      <p>It will be blocked for everyone who may see its evidence, in spite of this:</p>
      <blockquote>{why}</blockquote>
      {isProtected && (
        <Check name="protected" required>
          This is a top site, a platform or one of its own pages, and I mean to block it
        </Check>
      )}
    </Ask>
  );
}
