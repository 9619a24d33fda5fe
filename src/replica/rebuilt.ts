import { Coalescer } from '../core/mutex.js';

/** Holds a table in memory that takes long to build. The old table stays in use while a new one is built. */
export class Rebuilt<Table> {
  version: string = '';
  private wanted: string = '';
  private building: Promise<void> = Promise.resolve();
  private readonly builds = new Coalescer(() => this.build());

  constructor(
    public current: Table,
    private readonly read: () => Promise<Table>,
  ) {}

  follow(version: string): void {
    if (version === this.wanted) return;
    this.wanted = version;
    this.building = this.builds.run();
    // If the build fails, the next call of `follow` starts it again.
    this.building.catch(() => undefined);
  }

  /** Settles once `current` is the table for the last version that was passed to `follow`. */
  built(): Promise<void> {
    return this.building;
  }

  private async build(): Promise<void> {
    const version = this.wanted;
    try {
      this.current = await this.read();
      this.version = version;
    } catch (error) {
      this.wanted = '';
      throw error;
    }
  }
}
