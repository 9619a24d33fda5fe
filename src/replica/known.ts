import type { Audience } from '../core/audience.js';
import type { Campaigns } from '../core/campaigns/campaigns.js';
import type { Edition } from '../core/edition.js';
import type { Policy } from '../core/policy.js';
import { readCampaigns } from '../store/campaigns.js';
import { latestEdition } from '../store/editions.js';
import { pullTimes } from '../store/feeds.js';
import type { OwnedProfile } from '../store/profiles.js';
import { allProfiles } from '../store/profiles.js';
import { sourcesById } from '../store/sources.js';
import { policyIn, readState } from '../store/state.js';
import type { Session, Store } from '../store/store.js';
import type { State } from '../store/tables/state.js';
import type { Source } from '../store/tables/threats.js';

/** A copy of the store's small tables that answers depend on, all read at one moment. */
export interface Known {
  state: State;
  policy: Policy;
  editions: Record<Audience, Edition>;
  sources: ReadonlyMap<number, Source>;
  /** When each feed was last pulled with success, by its source's id. */
  pullTimes: ReadonlyMap<number, number>;
  profiles: ReadonlyMap<string, OwnedProfile>;
  campaigns: Record<Audience, Campaigns>;
}

/** For each table, the fields of the state that change whenever the table does. */
const VERSIONS = {
  editions: ['epoch', 'editionsVersion'],
  sources: ['epoch', 'sourcesVersion'],
  pullTimes: ['epoch', 'sourcesVersion'],
  profiles: ['epoch', 'profilesVersion', 'accessVersion'],
  campaigns: ['epoch', 'campaignsVersion'],
} as const;

/** Reads the store's one row of state, and then only the tables that the row says have changed. */
export async function readKnown(store: Store, before: Known | undefined): Promise<Known> {
  const state = await readState(store);
  if (before && Object.values(VERSIONS).every((fields) => isSame(before.state, state, fields)))
    return { ...before, state, policy: policyOf(state, before) };
  // The tables are read in one snapshot, so that no commit can fall between two of them.
  return store.snapshot((session) => readTables(session, before));
}

async function readTables(session: Session, before: Known | undefined): Promise<Known> {
  const state = await readState(session);
  const unchanged = <Table extends keyof typeof VERSIONS>(table: Table): Known[Table] | undefined =>
    before && isSame(before.state, state, VERSIONS[table]) ? before[table] : undefined;
  return {
    state,
    policy: policyOf(state, before),
    editions: unchanged('editions') ?? {
      public: await latestEdition(session, 'public'),
      internal: await latestEdition(session, 'internal'),
    },
    sources: unchanged('sources') ?? (await sourcesById(session)),
    pullTimes: unchanged('pullTimes') ?? (await pullTimes(session)),
    campaigns: unchanged('campaigns') ?? (await readCampaigns(session)),
    profiles: unchanged('profiles') ?? new Map((await allProfiles(session)).map((profile) => [profile.id, profile])),
  };
}

function policyOf(state: State, before: Known | undefined): Policy {
  return before && isSame(before.state, state, ['policy', 'pinnedPolicy']) ? before.policy : policyIn(state);
}

function isSame(before: State, now: State, fields: readonly (keyof State)[]): boolean {
  return fields.every((field) => before[field] === now[field]);
}
