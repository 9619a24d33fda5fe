import { remember } from '../../core/collections.js';
import { type Clock, DAY, MINUTE } from '../../core/time.js';
import { saveRefusals } from '../../store/profile-refusals.js';
import { transfersSince } from '../../store/profiles.js';
import type { Store } from '../../store/store.js';
import type { ProfileFetch, ProfileRefusal } from '../../store/tables/profiles.js';

/** An address that has transferred a zone within this time is sent a NOTIFY when the zone changes. */
const LATELY: number = 7 * DAY;
const MOST_FOR_A_PROFILE = 100;
/** Anyone who knows a zone's name can cause refused transfers, so only this many are kept between two saves. */
const MOST_UNSAVED_REFUSALS = 100;

/**
 * Records when each profile's resolvers last fetched its list. A resolver that keeps polling is saved at most once a
 * minute, unless it has fetched a new serial.
 */
export class Fetches {
  private readonly known = new Map<string, Map<string, ProfileFetch>>();
  private readonly unsaved = new Map<string, ProfileFetch>();
  private readonly unsavedRefusals = new Map<string, ProfileRefusal>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  async load(): Promise<void> {
    for (const fetch of await transfersSince(this.store, this.clock() - LATELY)) this.keep(fetch);
  }

  note(given: Omit<ProfileFetch, 'at'>): void {
    const fetch = { ...given, at: this.clock() };
    const last = this.known.get(fetch.profileId)?.get(keyOf(fetch));
    if (last?.serial === fetch.serial && Math.abs(fetch.at - last.at) < MINUTE) return;
    this.keep(fetch);
    remember(this.unsaved, `${fetch.profileId} ${keyOf(fetch)}`, fetch, 100 * MOST_FOR_A_PROFILE);
  }

  noteRefusal(given: Omit<ProfileRefusal, 'at'>): void {
    remember(
      this.unsavedRefusals,
      `${given.profileId} ${given.address}`,
      { ...given, at: this.clock() },
      MOST_UNSAVED_REFUSALS,
    );
  }

  recentTransfers(profileId: string): ProfileFetch[] {
    return [...(this.known.get(profileId)?.values() ?? [])].filter(
      ({ way, at }) => way === 'transfer' && at >= this.clock() - LATELY,
    );
  }

  async save(): Promise<void> {
    const rows = [...this.unsaved.values()];
    this.unsaved.clear();
    if (rows.length > 0) await this.store.write((session) => session.upsert('profileFetches', rows));
    const refusals = [...this.unsavedRefusals.values()];
    this.unsavedRefusals.clear();
    if (refusals.length > 0) await this.store.write((session) => saveRefusals(session, refusals));
  }

  private keep(fetch: ProfileFetch): void {
    const own = this.known.get(fetch.profileId) ?? new Map();
    this.known.set(fetch.profileId, own);
    remember(own, keyOf(fetch), fetch, MOST_FOR_A_PROFILE);
  }
}

function keyOf({ address, way }: ProfileFetch): string {
  return `${address} ${way}`;
}
