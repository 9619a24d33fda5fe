import { remember } from '../core/collections.js';
import { LIST_LIMITS, type Limits, PENDING_SENSOR_LIMITS, PLAN_LIMITS, SENSOR_LIMITS } from '../core/plans.js';
import { NEVER } from '../core/time.js';
import { accountById } from '../store/accounts.js';
import { findKey } from '../store/keys.js';
import { findSensor } from '../store/sensors.js';
import type { Session } from '../store/store.js';
import type { Account, Key } from '../store/tables.js';
import { limitsOf } from './accounts.js';
import { hashOf } from './secrets.js';

const CREDENTIALS_KEPT = 20_000;

/** What a secret stands for. */
export interface Credential {
  kind: Key['kind'] | 'sensor';
  id: string;
  /** The name under which its requests are counted. */
  quota: string;
  limits: Limits;
  /** Whether it opens the endpoints that Free lacks. For a sensor, whether it is approved. */
  paid: boolean;
  /** A live key of an operator's account. */
  operator?: boolean;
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

/** Looks secrets up, and keeps what it finds until the store's access version moves. */
export class Credentials {
  private known = new Map<string, Credential>();

  private readonly toReload = new Set<string>();

  constructor(private readonly session: Session) {}

  /** No promise when the secret is known, which keeps the check of many streams' keys cheap. */
  find(secret: string): Credential | Promise<Credential | undefined> {
    return this.known.get(secret) ?? this.load(secret);
  }

  /** List tokens are read again at once, so that they still open the last good list if the store then goes away. */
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
    // If `forget` comes meanwhile, what was read goes into the abandoned map.
    const { known } = this;
    const credential = await (secret.startsWith('sn_') ? sensorWith : keyWith)(this.session, hashOf(secret));
    if (credential) remember(known, secret, credential, CREDENTIALS_KEPT);
    return credential;
  }
}

async function sensorWith(session: Session, hash: string): Promise<Credential | undefined> {
  const sensor = await findSensor(session, 'hash', hash);
  if (!sensor) return undefined;
  const { id, status, accountId } = sensor;
  const suspended = accountId !== null && (await accountById(session, accountId))?.suspended;
  return {
    kind: 'sensor',
    id,
    quota: `sensor:${id}`,
    limits: status === 'approved' ? SENSOR_LIMITS : PENDING_SENSOR_LIMITS,
    paid: status === 'approved',
    expiresAt: NEVER,
    stopped: status === 'revoked' ? 'revoked' : suspended ? 'suspended' : undefined,
  };
}

async function keyWith(session: Session, hash: string): Promise<Credential | undefined> {
  const key = await findKey(session, 'hash', hash);
  const account = key && (await accountById(session, key.accountId));
  return key && account && keyCredential(key, account);
}

function keyCredential({ id, kind, expiresAt, revokedAt }: Key, account: Account): Credential {
  return {
    kind,
    id,
    quota: kind === 'list' ? `list:${id}` : accountQuota(account.id, kind),
    limits: { live: limitsOf(account), test: PLAN_LIMITS.pro, list: LIST_LIMITS }[kind],
    paid: kind === 'test' || (kind === 'live' && account.plan !== 'free'),
    operator: kind === 'live' && account.operator === 1,
    expiresAt,
    stopped: revokedAt !== null ? 'revoked' : account.suspended ? 'suspended' : undefined,
  };
}
