/** Who may call a route, and how the call is counted. */
export interface AccessRule {
  /** The error message for a caller with no key. If it is left out, a key is needed only on a private service. */
  needsKey?: string;
  /** The route needs the Pro or Enterprise plan. If it accepts sensors' tokens, an approved sensor qualifies too. */
  isPaid?: boolean;
  /** Whether sensors' tokens are accepted as well as keys (`too`) or instead of keys (`only`). */
  sensors?: 'too' | 'only';
  /** The key may also be sent in an X-Api-Key header. */
  takesApiKey?: boolean;
  /** The key may also be sent as the password of HTTP Basic authentication. */
  takesBasic?: boolean;
  /** A separate quota that the request counts against, in place of the plan's quota. */
  quota?: 'list' | 'sharing' | 'bouncer';
}

const ANY_KEY = 'This endpoint needs a key; send "Authorization: Bearer <key>"';
export const SHARING_KEY = 'Send a key as "Authorization: Bearer <key>", or as the password with any user name';
export const ADMINS_ONLY = "This endpoint needs an admin key (ak_...) of an operator's account";
export const MANAGERS_ONLY =
  "This endpoint needs a manage key (mk_...), which you can make on the dashboard's Developers page";
export const SENSORS_ONLY = 'This endpoint needs a sensor\'s token; send "Authorization: Bearer sn_..."';

const RULES = {
  /** The request needs no key, and counts against no quota. */
  open: {},
  anyone: {},
  list: { quota: 'list' },
  'paid list': { needsKey: ANY_KEY, isPaid: true, quota: 'list' },
  bouncer: {
    needsKey: 'This endpoint needs a list token; send "X-Api-Key: lt_..."',
    isPaid: true,
    takesApiKey: true,
    quota: 'bouncer',
  },
  paid: { needsKey: ANY_KEY, isPaid: true },
  /** The request occupies one of the plan's simultaneous streams. */
  stream: { needsKey: ANY_KEY, isPaid: true },
  follower: { needsKey: ANY_KEY, isPaid: true, sensors: 'too' },
  sensor: { needsKey: SENSORS_ONLY, sensors: 'only' },
  key: { needsKey: ANY_KEY },
  /** Like `key`, but test keys are refused. */
  account: { needsKey: ANY_KEY },
  admin: { needsKey: ADMINS_ONLY },
  manage: { needsKey: MANAGERS_ONLY },
  sharing: { needsKey: SHARING_KEY, isPaid: true, takesBasic: true, quota: 'sharing' },
} satisfies Record<string, AccessRule>;

export type Access = keyof typeof RULES;

export const ACCESS_RULES: Record<Access, AccessRule> = RULES;

export function isList(access: Access): boolean {
  return ACCESS_RULES[access].quota === 'list';
}
