/** Who may call a route, and how the call is counted. */
export interface AccessRule {
  /** What a caller with no key is told. Without it, only a private service needs a key. */
  needsKey?: string;
  /** It needs Pro or Enterprise, or an approved sensor where those are let in. */
  isPaid?: boolean;
  /** Sensors' tokens are let in: beside keys, or alone. */
  sensors?: 'too' | 'only';
  /** The key may come as X-Api-Key too. */
  takesApiKey?: boolean;
  /** The key may come as Basic's password too. */
  takesBasic?: boolean;
  /** A quota apart from the plan's. */
  quota?: 'list' | 'sharing' | 'bouncer';
}

const ANY_KEY = 'This endpoint needs a key; send "Authorization: Bearer <key>"';
export const SHARING_KEY = 'Send a key as "Authorization: Bearer <key>", or as the password with any user name';
export const ADMINS_ONLY = "This endpoint needs an admin key (ak_...) of an operator's account";
export const MANAGERS_ONLY =
  "This endpoint needs a manage key (mk_...), which you can make on the dashboard's Developers page";
export const SENSORS_ONLY = 'This endpoint needs a sensor\'s token; send "Authorization: Bearer sn_..."';

const RULES = {
  /** Not counted at all. */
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
  /** Holds one of the plan's streams. */
  stream: { needsKey: ANY_KEY, isPaid: true },
  follower: { needsKey: ANY_KEY, isPaid: true, sensors: 'too' },
  sensor: { needsKey: SENSORS_ONLY, sensors: 'only' },
  key: { needsKey: ANY_KEY },
  /** As `key`, but no test key. */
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
