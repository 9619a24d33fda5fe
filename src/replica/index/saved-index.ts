import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Cursor, headOf } from '../../core/cursor.js';
import { causeOf, codeOf } from '../../core/failure.js';
import { KIND_NAMES } from '../../core/kinds/names.js';
import { isInJournal, markJournal } from '../../store/journal.js';
import { isInHistory } from '../../store/marks.js';
import { countActive } from '../../store/state.js';
import type { Store } from '../../store/store.js';
import type { State } from '../../store/tables/state.js';
import { adoptSeeds, keepSeeds, type Seeds } from './hash.js';
import type { Index } from './index.js';
import { readIndexFile, writeIndexFile } from './index-file.js';

/** A smaller index isn't saved, because it loads from the store in a few seconds. */
const FEWEST_THREATS = 2_000_000;

/** How far an index has followed the change log and the journal. */
export interface IndexPosition {
  seq: number;
  journal: number;
  /** The position in the log at which the index was last loaded from the store. */
  loadedAt: number;
}

interface Heading {
  build: string;
  epoch: string;
  seeds: Seeds;
  log: Cursor;
  journal: Cursor;
  loadedAt: number;
}

/**
 * A copy of a large index in a file, from which a node starts many times faster than from the store.
 * The file is only a cache: whenever it can't be used, the node loads from the store.
 */
export class SavedIndex {
  /**
   * `build` identifies this build of the program. Another build can't use the file, whose layout follows the classes.
   */
  constructor(
    private readonly path: string,
    private readonly build: string,
    private readonly warn: (message: string) => void,
    private readonly fewestThreats: number = FEWEST_THREATS,
  ) {}

  /**
   * `state` is the state that the index has reached.
   * The index must not change until the promise settles. Writing blocks the thread, so call this only while no requests
   * are served.
   */
  async write(store: Store, state: State, index: Index, { journal, loadedAt }: IndexPosition): Promise<void> {
    try {
      if (countActive(state, KIND_NAMES, 'internal') < this.fewestThreats) return rmSync(this.path, { force: true });
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      const heading: Heading = {
        build: this.build,
        epoch: state.epoch,
        seeds: keepSeeds(),
        loadedAt,
        log: headOf(state),
        journal: await store.write((session) => markJournal(session, journal)),
      };
      writeIndexFile(this.path, heading, index);
    } catch (error) {
      this.warn(`The index can't be saved to ${this.path} (${causeOf(error)}), so the next start will take longer.`);
    }
  }

  async read(store: Store, state: State): Promise<{ index: Index; position: IndexPosition } | undefined> {
    try {
      const saved = await readIndexFile(this.path, (heading: Heading) => this.canCatchUp(heading, store, state));
      if (!saved) return undefined;
      const { log, journal, loadedAt } = saved.heading;
      return { index: saved.index, position: { seq: log.seq, journal: journal.seq, loadedAt } };
    } catch (error) {
      if (codeOf(error) !== 'ENOENT')
        this.warn(`The index in ${this.path} can't be read (${causeOf(error)}), so it is loaded from the store.`);
      return undefined;
    }
  }

  /** Whether the store still has the history that the file was made from, and all that has happened since. */
  private async canCatchUp(
    { build, epoch, seeds, log, journal, loadedAt }: Heading,
    store: Store,
    state: State,
  ): Promise<boolean> {
    // Past this many changes, a load from the store is quicker than following the log. A load also clears out what
    // the index still keeps of ended threats.
    const mostChanges = countActive(state, KIND_NAMES, 'internal');
    return (
      build === this.build &&
      epoch === state.epoch &&
      log.seq >= state.floor &&
      state.head - loadedAt <= mostChanges &&
      (await isInHistory(store, log)) &&
      (await isInJournal(store, journal, state.journalEnd)) &&
      adoptSeeds(seeds)
    );
  }
}
