import { isAtLeast, type Role } from '../../core/principal.js';
import type { OperationName } from './routes.js';

/**
 * What an operation acts on, which decides the account in which the caller needs a role.
 * - `profile`, `sensor`, `alert`, `key`, `webhook` and `invitation` are the thing that the input's `id` names.
 * - `account` is the account that the input's `email` names, or else the caller's.
 * - `holder` is the same, except that what an operator makes without naming an account belongs to the service itself.
 * - `key holder` is the same as `account`, except that a manage key belongs to the person.
 * - `customer` is the provider of the customer that the input names.
 * - `each account` is for a list, which shows the accounts where the caller has the role and leaves out all others.
 */
export type Target =
  | 'service'
  | 'person'
  | 'each account'
  | 'account'
  | 'holder'
  | 'key holder'
  | 'customer'
  | 'profile'
  | 'sensor'
  | 'alert'
  | 'key'
  | 'webhook'
  | 'invitation';

/** The lowest role that may run each operation. `requirePermission` is the one place that applies this table. */
export const PERMISSIONS: Record<OperationName, readonly [Role, Target]> = {
  // Operations on the whole service. These need a role in an operator's account.
  overview: ['viewer', 'service'],
  threats: ['viewer', 'service'],
  explain: ['viewer', 'service'],
  effects: ['viewer', 'service'],
  'allows list': ['viewer', 'service'],
  'held list': ['viewer', 'service'],
  'held releases': ['viewer', 'service'],
  'review list': ['viewer', 'service'],
  'appeals list': ['viewer', 'service'],
  'campaigns list': ['viewer', 'service'],
  'campaigns show': ['viewer', 'service'],
  'campaigns dismissed': ['viewer', 'service'],
  'campaigns confirm': ['technician', 'service'],
  'campaigns dismiss': ['technician', 'service'],
  'campaigns restore': ['technician', 'service'],
  'campaigns learn': ['technician', 'service'],
  'checklist hide': ['owner', 'service'],
  'review confirm': ['technician', 'service'],
  'review dismiss': ['technician', 'service'],
  'review restore': ['technician', 'service'],
  'held release': ['technician', 'service'],
  'held unrelease': ['technician', 'service'],
  'appeals decide': ['technician', 'service'],
  'context approve': ['technician', 'service'],
  allow: ['technician', 'service'],
  'allow --remove': ['technician', 'service'],
  import: ['owner', 'service'],
  'protection list': ['owner', 'service'],
  protect: ['owner', 'service'],
  'protect --remove': ['owner', 'service'],

  'policy show': ['owner', 'service'],
  'policy set': ['owner', 'service'],
  'policy reset': ['owner', 'service'],
  'sources list': ['owner', 'service'],
  'sources set': ['owner', 'service'],
  'sources remove': ['owner', 'service'],
  'feeds catalogue': ['owner', 'service'],
  'feeds enable': ['owner', 'service'],
  'feeds list': ['owner', 'service'],
  'feeds add': ['owner', 'service'],
  'feeds set': ['owner', 'service'],
  'feeds pull': ['owner', 'service'],
  'feeds remove': ['owner', 'service'],
  'sensors set': ['owner', 'service'],
  'sensors approve': ['owner', 'service'],
  'accounts list': ['owner', 'service'],
  'accounts set': ['owner', 'service'],
  'accounts invite': ['owner', 'service'],
  'members add': ['owner', 'service'],
  log: ['owner', 'service'],

  // Profiles, sensors and alerts.
  'profiles list': ['viewer', 'each account'],
  'sensors list': ['viewer', 'each account'],
  'alerts list': ['viewer', 'each account'],
  'alerts summary': ['viewer', 'each account'],
  'customers list': ['viewer', 'each account'],
  'profiles show': ['viewer', 'profile'],
  'profiles explain': ['viewer', 'profile'],
  'profiles activity': ['viewer', 'profile'],
  'profiles test': ['viewer', 'profile'],
  'profiles add': ['technician', 'holder'],
  'profiles set': ['technician', 'profile'],
  'profiles rotate': ['technician', 'profile'],
  'profiles unlink': ['technician', 'profile'],
  'profiles dismiss': ['technician', 'profile'],
  'profiles allow': ['technician', 'profile'],
  'profiles allow --remove': ['technician', 'profile'],
  'profiles block': ['technician', 'profile'],
  'profiles block --remove': ['technician', 'profile'],
  'profiles remove': ['owner', 'profile'],
  'sensors add': ['technician', 'holder'],
  'sensors tie': ['technician', 'sensor'],
  'sensors rotate': ['technician', 'sensor'],
  'sensors revoke': ['technician', 'sensor'],
  'alerts close': ['technician', 'alert'],
  'alerts reopen': ['technician', 'alert'],

  // Watches. The service's own watches also keep their domains off the list, so only an admin adds or removes them.
  'watch list': ['viewer', 'holder'],
  'watch matches': ['viewer', 'holder'],
  'watch evidence': ['viewer', 'holder'],
  'watch owned': ['viewer', 'holder'],
  'watch own': ['technician', 'holder'],
  'watch disown': ['technician', 'holder'],
  'watch add': ['owner', 'holder'],
  'watch remove': ['owner', 'holder'],

  // Keys and webhooks.
  'keys list': ['owner', 'each account'],
  'webhooks list': ['owner', 'each account'],
  'keys create': ['owner', 'key holder'],
  'keys rename': ['owner', 'key'],
  'keys rotate': ['owner', 'key'],
  'keys revoke': ['owner', 'key'],
  'webhooks add': ['owner', 'holder'],
  'webhooks show': ['owner', 'webhook'],
  'webhooks set': ['owner', 'webhook'],
  'webhooks test': ['owner', 'webhook'],
  'webhooks rotate': ['owner', 'webhook'],
  'webhooks remove': ['owner', 'webhook'],

  // People, customers, billing and the account itself.
  'members list': ['owner', 'each account'],
  'invitations list': ['owner', 'each account'],
  'invitations withdraw': ['owner', 'invitation'],
  'customers remove': ['owner', 'customer'],
  'members invite': ['owner', 'account'],
  'members set': ['owner', 'account'],
  'members remove': ['owner', 'account'],
  'customers add': ['owner', 'account'],
  'accounts settings': ['owner', 'account'],
  'accounts log': ['owner', 'account'],
  'accounts usage': ['owner', 'account'],
  'account delete': ['owner', 'account'],
  'billing checkout': ['owner', 'account'],
  'billing portal': ['owner', 'account'],
  'billing refresh': ['owner', 'account'],

  // What each person does for themselves, with or without a role anywhere.
  me: ['viewer', 'person'],
  'password change': ['viewer', 'person'],
  'invitation accept': ['viewer', 'person'],
  'account leave': ['viewer', 'person'],
  'account open': ['viewer', 'person'],
  'sign-in delete': ['viewer', 'person'],
  'second factor begin': ['viewer', 'person'],
  'second factor confirm': ['viewer', 'person'],
  'second factor codes': ['viewer', 'person'],
  'second factor remove': ['viewer', 'person'],
  'alerts mail': ['viewer', 'person'],
};

/** Lets a page hide what a role can't use. */
export function roleMayRun(role: Role, name: OperationName): boolean {
  return isAtLeast(role, PERMISSIONS[name][0]);
}

export { ROLES } from '../../core/principal.js';
export type { Role };
