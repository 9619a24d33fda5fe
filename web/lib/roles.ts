import type { Role } from '../../src/contract/admin/permissions.js';
import { roleMayRun } from '../../src/contract/admin/permissions.js';
import type { OperationName } from '../../src/contract/admin/routes.js';
import type { PagePath } from '../../src/contract/dashboard/pages.js';
import type { AccountRecord } from '../../src/contract/dashboard/records.js';

/** A role may open a page only if it may run the operation named here. Any role may open a page that isn't listed. */
const NEEDED_BY: Partial<Record<PagePath, OperationName>> = {
  '/webhooks': 'webhooks list',
  '/team': 'members list',
  '/audit-log': 'accounts log',
  '/console/add': 'import',
  '/console/protection': 'protection list',
  '/console/sources': 'sources list',
  '/console/feeds': 'feeds list',
  '/console/sensors': 'sensors approve',

  '/console/policy': 'policy show',
  '/console/accounts': 'accounts list',
  '/console/profiles': 'accounts list',
  '/console/keys': 'keys list',
  '/console/log': 'log',
};

export function mayOpen({ role }: AccountRecord, path: string): boolean {
  const needed = NEEDED_BY[path as PagePath];
  return !needed || roleMayRun(role, needed);
}

export const ROLE_CHOICES: Record<Role, string> = {
  viewer: 'Viewer: reads profiles, alerts and reports',
  technician: 'Technician: also handles alerts, and changes profiles and sensors',
  owner: 'Owner: also deletes profiles, and manages people, keys, webhooks and billing',
};

export function titleOfAccount({ name, email }: Pick<AccountRecord, 'name' | 'email'>): string {
  return name || email;
}

export function mayHaveCustomers({ plan, operator, provider }: AccountRecord): boolean {
  return !provider && (operator || plan !== 'free');
}
