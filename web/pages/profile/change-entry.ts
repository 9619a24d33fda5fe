import type { Output } from '../../lib/admin.js';
import { toast } from '../../parts/toasts.js';
import type { Profile, ProfileProps } from './props.js';

export type Entry = Profile['entries'][number];

const OPERATIONS = {
  allow: { add: 'profiles allow', remove: 'profiles allow --remove', done: 'Allowed' },
  block: { add: 'profiles block', remove: 'profiles block --remove', done: 'Blocked' },
} as const;

/** Restores the profile's previous entry for the time that it had left. An entry that has expired is not restored. */
async function undo({ api }: ProfileProps, { id, domain, entry, previous }: Output<'profiles allow'>): Promise<void> {
  const left = previous?.expires_at ? Math.ceil((Date.parse(previous.expires_at) - Date.now()) / 1000) : undefined;
  if (previous && (left === undefined || left > 0))
    await api.operate(OPERATIONS[previous.kind].add, { id, domain, ...(left && { for: `${left}s` }) });
  else if (entry) await api.operate(OPERATIONS[entry.kind].remove, { id, domain });
}

export async function addEntry(props: ProfileProps, kind: Entry['kind'], domain: string, span?: string): Promise<void> {
  const { add, done } = OPERATIONS[kind];
  const changed = await props.api.operate(add, { id: props.profile.id, domain, ...(span && { for: span }) });
  const caveat = kind === 'allow' && changed.warning ? ` ${changed.warning}` : '';
  toast(`${done} ${changed.domain} for this network.${caveat}`, () => undo(props, changed));
}

export async function removeEntry(
  props: ProfileProps,
  { kind, domain }: Pick<Entry, 'kind' | 'domain'>,
): Promise<void> {
  const changed = await props.api.operate(OPERATIONS[kind].remove, { id: props.profile.id, domain });
  toast(`Removed the ${kind} of ${domain}.`, () => undo(props, changed));
}
