import type { VNode } from 'preact';
import { change } from '../lib/api.js';
import { counted } from '../lib/format.js';
import { href } from '../lib/router.js';
import { Ask } from './dialog.js';
import { Action, toast } from './toasts.js';

export async function allow(name: string): Promise<void> {
  const { domain, retracted, parents } = await change('POST /app/console/allow', { domain: name });
  const among = parents.length > 0 ? `, among them its parent ${parents.join(' and ')}` : '';
  const effect = retracted > 0 ? `, which took ${counted(retracted, 'name')} off the list${among}` : '';
  toast(`Allowed ${domain}${effect}.`, () => change('POST /app/console/allow/remove', { domain }));
}

export async function removeAllow(domain: string): Promise<void> {
  const { listed } = await change('POST /app/console/allow/remove', { domain });
  const effect = listed > 0 ? `, which listed ${counted(listed, 'name')}` : '';
  toast(`${domain} is no longer allowed${effect}.`, () => change('POST /app/console/allow', { domain }));
}

export function Allow({ domain }: { domain: string }): VNode {
  return (
    <Action label={`Allow ${domain}`} onClick={() => allow(domain)}>
      Allow
    </Action>
  );
}

export function EvidenceLink({ domain }: { domain: string }): VNode {
  return (
    <a class="button" href={href('/console/threat', { domain })} aria-label={`Evidence on ${domain}`}>
      Evidence
    </a>
  );
}

export function ListAnyway({ domain, why }: { domain: string; why: string }): VNode {
  const list = (): Promise<void> =>
    change('POST /app/console/review/list', { domain }).then(() => toast(`Listed ${domain}.`));
  return (
    <Ask verb="List" subject={domain} danger onSubmit={list}>
      <p>It will be blocked for everyone who uses this service, in spite of this:</p>
      <blockquote>{why}</blockquote>
    </Ask>
  );
}
