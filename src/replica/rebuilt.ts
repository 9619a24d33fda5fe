import { Coalescer } from '../core/mutex.js';

/** A table in memory that takes long to build. A new one is built beside the one in use. */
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
    // A build that fails is started again by the next call.
    this.building.catch(() => undefined);
  }

  /** Settles once the table in use is that of the last version that was followed. */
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
