import type { VNode } from 'preact';
import { OWN } from '../lib/admin.js';
import { Badge } from './basics.js';

const MOST_COUNTED = 9;

/** Shows how many urgent alerts are open. Urgent alerts are sorted first, so one short page is enough to count them. */
export function UrgentCount(): VNode | null {
  const { data } = OWN.useOperation('alerts list', { limit: MOST_COUNTED + 1, withheld: true }, 15_000);
  const amount = data?.data.filter(({ urgent }) => urgent).length ?? 0;
  if (amount === 0) return null;
  return (
    <>
      {' '}
      <Badge tone="bad">{amount > MOST_COUNTED ? `${MOST_COUNTED}+` : amount} urgent</Badge>
    </>
  );
}
