import type { ExemptionPart } from '../core/exemptions.js';
import { versionOfExemptions } from '../core/exemptions.js';
import { readExemptions } from '../store/exemptions.js';
import type { Store } from '../store/store.js';
import type { State } from '../store/tables/state.js';
import { Rebuilt } from './rebuilt.js';

export interface ExemptionTable {
  hashes: Float64Array;
  version: string;
}

/**
 * The operator's allows and protected names, as the sorted hashes that resolvers use. They are read only when a
 * resolver asks for them.
 */
export class ExemptionTables {
  /** Rises whenever a table has been read again. */
  builds: number = 0;
  private readonly tables: Record<ExemptionPart, Rebuilt<ExemptionTable | undefined>>;

  constructor(
    store: Store,
    private readonly stateNow: () => State,
  ) {
    const tableOf = (part: ExemptionPart): Rebuilt<ExemptionTable | undefined> =>
      new Rebuilt<ExemptionTable | undefined>(undefined, async () => {
        const hashes = await readExemptions(store, part);
        this.builds++;
        return { hashes, version: versionOfExemptions(hashes) };
      });
    this.tables = { allows: tableOf('allows'), protections: tableOf('protections') };
  }

  /** Waits until the table has every change that the replica knows of. */
  async latest(part: ExemptionPart): Promise<ExemptionTable> {
    const { epoch, allowsVersion, guardVersion, rangesVersion } = this.stateNow();
    const table = this.tables[part];
    table.follow(`${epoch} ${part === 'allows' ? allowsVersion : `${guardVersion} ${rangesVersion}`}`);
    await table.built();
    return table.current as ExemptionTable;
  }

  /** Like `latest`, but reading the protected names can take seconds, so their previous table is returned meanwhile. */
  async prompt(part: ExemptionPart): Promise<ExemptionTable> {
    const [latest, last] = [this.latest(part), this.tables[part].current];
    if (part === 'allows' || !last) return latest;
    latest.catch(() => undefined);
    return last;
  }
}
