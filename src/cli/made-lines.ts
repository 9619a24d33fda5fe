import type { OperationOutput } from '../contract/admin/index.js';
import { tableOf } from './output.js';

type MadeItem = OperationOutput<'accounts set'>['made'][number];

/** Advises what to do about an item whose maker has lost their role. The advice depends on whether it still works. */
function nextStep({ kind, id, ended }: MadeItem): string {
  if (kind === 'profile' && ended) return `"reefbell profiles show ${id}" has its new token and key; set --from again`;
  if (kind === 'profile') return `reefbell profiles rotate ${id}`;
  if (kind === 'sensor') return `reefbell sensors rotate ${id}`;
  if (kind === 'webhook') return `reefbell webhooks ${ended ? `set ${id} --enabled` : `remove ${id}`}`;
  if (kind === 'key') return ended ? '"reefbell keys create" makes another' : `reefbell keys rotate ${id}`;
  return ended ? 'invite the person again' : `reefbell invitations withdraw ${id}`;
}

export function madeLines(made: MadeItem[]): string[] {
  if (made.length === 0) return [];
  const state = ({ ended }: MadeItem): string => (ended ? 'ended' : 'still works');
  return [
    '',
    'These were made in a role that has now been lost:',
    ...tableOf(made, { kind: 'kind', id: 'id', name: 'name', state, 'next step': nextStep }, ''),
  ];
}
