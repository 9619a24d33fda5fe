import { remember } from '../core/collections.js';
import type { Horizon } from '../core/horizon.js';
import { horizonOf } from '../core/horizon.js';
import {
  ADMIN_LIMITS,
  isPaid,
  LIST_LIMITS,
  type Limits,
  PAID_PENDING_SENSOR_LIMITS,
  PENDING_SENSOR_LIMITS,
  PLAN_LIMITS,
  SENSOR_LIMITS,
} from '../core/plans.js';
import type { Principal } from '../core/principal.js';
import { audienceOf, principalOf, VISITOR } from '../core/principal.js';
import { NEVER } from '../core/time.js';
import { accountById } from '../store/accounts.js';
import { payerIdOf } from '../store/holdings.js';
import { findKey } from '../store/keys.js';
import { profileWithToken } from '../store/profiles.js';
import { findSensor } from '../store/sensors.js';
import type { Session } from '../store/store.js';
import type { Account, Key } from '../store/tables/access.js';
import { limitsOf } from './accounts.js';
import { allGrantsOf, principalFor, roleIn, topGrants } from './grants.js';
import { hashOf } from './secrets.js';

const CREDENTIALS_KEPT = 20_000;

/** The identity and rights that a key or a token gives its caller. */
export interface Credential {
  kind: Key['kind'] | 'sensor';
  id: string;
  /** The name under which the credential's requests are counted. */
  quota: string;
  limits: Limits;
  principal: Principal;
  /** How far back in the log the caller may read. */
  horizon: Horizon;
  /** Whether the credential opens the endpoints that the Free plan lacks. */
  paid?: boolean;
  /** Whether this is the token of a sensor that the operator has approved. */
  approved?: boolean;
  /** The profile whose lists the credential downloads. */
  profileId?: string;

  expiresAt: number;
  stopped: 'revoked' | 'suspended' | undefined;
}

export function accountQuota(accountId: string, kind: 'live' | 'test'): string {
  return `${kind}:${accountId}`;
}

/** Why a credential no longer works, if it doesn't. */
export function faultOf(credential: Credential | undefined, now: number): string | undefined {
  if (!credential) return 'This key is unknown; check that it was copied whole';
  if (credential.stopped === 'revoked') return 'This key was revoked; make a new one';
  if (credential.stopped === 'suspended') return "This key's account is suspended; ask the operator";
  return credential.expiresAt <= now ? 'This key has expired; use the one that replaced it' : undefined;
}

/** Looks up keys and tokens in the store, and caches them until the store's `accessVersion` changes. */
export class Credentials {
  private known = new Map<string, Credential>();

  private readonly toReload = new Set<string>();

  constructor(private readonly session: Session) {}

  async find(secret: string): Promise<Credential | undefined> {
    return this.known.get(secret) ?? this.load(secret);
  }

  /**
   * Empties the cache. List tokens are loaded again at once, so that they can still download the last good list if the
   * store then becomes unreachable.
   */
  async forget(): Promise<void> {
    for (const [secret, { kind }] of this.known) if (kind === 'list') this.toReload.add(secret);
    const known = new Map<string, Credential>();
    this.known = known;
    for (const secret of this.toReload) {
      if (this.known !== known) return;
      await this.load(secret).catch(() => undefined);
      this.toReload.delete(secret);
    }
  }

  private async load(secret: string): Promise<Credential | undefined> {
    // If `forget` is called during the read, the outdated result goes into the old map, which is no longer used.
    const { known } = this;
    const credential =
      (await (secret.startsWith('sn_') ? sensorWith : keyWith)(this.session, hashOf(secret))) ??
      (/^lt_\w+$/.test(secret) ? await profileWith(this.session, secret) : undefined);
    if (credential) remember(known, secret, credential, CREDENTIALS_KEPT);
    return credential;
  }
}

async function sensorWith(session: Session, hash: string): Promise<Credential | undefined> {
  const sensor = await findSensor(session, 'hash', hash);
  if (!sensor) return undefined;
  const { id, status, accountId } = sensor;
  const account = accountId === null ? undefined : await accountById(session, accountId);
  if (accountId !== null && !account) return undefined;
  // A paid account's sensor may read its profile's list before approval, since the profile's token opens that list too.
  const paid = sensor.profileId !== null && account !== undefined && isPaid(account);
  return {
    kind: 'sensor',
    id,
    quota: `sensor:${id}`,
    paid,
    limits: status === 'approved' ? SENSOR_LIMITS : paid ? PAID_PENDING_SENSOR_LIMITS : PENDING_SENSOR_LIMITS,
    principal: readerFor(account),
    horizon: horizonOf(account),
    profileId: sensor.profileId ?? undefined,
    approved: status === 'approved',
    expiresAt: NEVER,
    stopped: status === 'revoked' ? 'revoked' : account?.suspended ? 'suspended' : undefined,
  };
}

async function profileWith(session: Session, token: string): Promise<Credential | undefined> {
  const profile = await profileWithToken(session, token);
  if (!profile) return undefined;
  const { id, accountId } = profile;
  const account = accountId === null ? undefined : await accountById(session, accountId);
  if (accountId !== null && !account) return undefined;
  return {
    kind: 'list',
    id,
    profileId: id,
    quota: `list:${id}`,
    limits: LIST_LIMITS,
    paid: !account || isPaid(account),
    principal: readerFor(account),
    horizon: horizonOf(account),
    expiresAt: token === profile.token ? NEVER : profile.oldUntil,
    stopped: account?.suspended ? 'suspended' : undefined,
  };
}

async function keyWith(session: Session, hash: string): Promise<Credential | undefined> {
  const key = await findKey(session, 'hash', hash);
  const account = key && (await accountById(session, key.accountId));
  return key && account && keyCredential(key, account, await principalOfKey(session, key, account));
}

async function principalOfKey(session: Session, { kind, makerId }: Key, account: Account): Promise<Principal> {
  if (kind === 'test') return VISITOR;
  if (kind === 'list') return readerFor(account);
  if (kind === 'manage') {
    // The key acts for the account at the person's own address, or else for their only account. A person who has
    // several accounts, and none at their own address, must name one in each request.
    const grants = await allGrantsOf(session, account);
    const [first, second] = topGrants(grants);
    return principalFor(account, (grants.get(account.id) ?? (second ? undefined : first))?.account, 'manage key');
  }
  // A webhook or a profile that is made with a key counts as made by the key's maker, and so ends when that person
  // leaves.
  const maker = makerId && makerId !== account.id ? await accountById(session, makerId) : undefined;
  const grants = maker && (await allGrantsOf(session, maker));
  const answersForIt = grants && (kind === 'admin' ? roleIn(grants, null) === 'owner' : grants.has(account.id));
  return principalOf(account, `${kind} key`, answersForIt ? maker : account);
}

function keyCredential({ id, kind, expiresAt, revokedAt }: Key, account: Account, principal: Principal): Credential {
  return {
    kind,
    id,
    quota:
      kind === 'live' || kind === 'test'
        ? accountQuota(payerIdOf(account), kind)
        : `${kind}:${kind === 'manage' ? account.id : id}`,
    limits: {
      live: limitsOf(account),
      test: PLAN_LIMITS.pro,
      list: LIST_LIMITS,
      admin: ADMIN_LIMITS,
      manage: ADMIN_LIMITS,
    }[kind],
    paid: kind === 'test' || isPaid(account),
    principal,
    horizon: horizonOf(kind === 'test' ? undefined : account),
    expiresAt,
    stopped: revokedAt !== null ? 'revoked' : account.suspended ? 'suspended' : undefined,
  };
}

/** A token reads its account's list. A token with no account belongs to the service itself. */
function readerFor(account: Account | undefined): Principal {
  return {
    person: undefined,
    accountId: account?.id ?? null,
    isOperator: false,
    via: 'token',
    audience: audienceOf(account),
  };
}
