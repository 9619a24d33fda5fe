import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SensorOrders } from '../contract/sensor.js';
import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { replaceFile } from '../formats/writers/replace-file.js';

const FILE = 'owner.json';

interface Owner {
  /** The sensor's id. Ids are random, so this also tells servers apart. */
  id: string;
  /** The server's URL. It is used only in messages and never compared, because a server may move. */
  server: string;
  tokenHash: string;
}

export interface OwnershipOptions {
  directory: string;
  server: string;
  token: string;
  /** Whether the owner is written to disk. This is false in a dry run. */
  saves: boolean;
}

/** The state directory and the token belong to different sensors. */
export class ForeignState extends Failure {}

/**
 * Records which sensor owns a state directory. A different sensor must not use the directory, because it would skip the
 * lines that the owner has read, and send the owner's batches as its own.
 */
export class Ownership {
  private readonly path: string;
  private readonly own: Omit<Owner, 'id'>;
  private saved: Owner | undefined;

  constructor(private readonly options: OwnershipOptions) {
    this.path = join(options.directory, FILE);
    this.own = {
      server: new URL(options.server).origin,
      tokenHash: createHash('sha256').update(options.token).digest('hex').slice(0, 16),
    };
    this.saved = readOwner(this.path);
  }

  /** True if the token has changed. Only the server can tell whether it was rotated or is another sensor's. */
  get isInDoubt(): boolean {
    return this.saved !== undefined && this.saved.tokenHash !== this.own.tokenHash;
  }

  /** Records the id that the server gave for this sensor, or throws if the state belongs to another sensor. */
  confirm({ id }: SensorOrders): void {
    const { saved, path } = this;
    const { directory, saves } = this.options;
    if (saved && saved.id !== id) {
      throw new ForeignState(
        `${directory} holds the state of sensor ${excerpt(saved.id)} of ${saved.server}, but the token is of ${excerpt(id)} of ${this.own.server}; give each sensor its own --state. If this one replaces the other, remove ${path} to carry on from its place in the logs.`,
      );
    }

    this.saved = { ...this.own, id };
    const text = JSON.stringify(this.saved);
    if (saves && text !== JSON.stringify(saved)) replaceFile(path, [text]);
  }
}

/** Returns undefined if there is no readable record. The next sensor that the server accepts then becomes the owner. */
function readOwner(path: string): Owner | undefined {
  try {
    const owner = JSON.parse(readFileSync(path, 'utf8'));
    return typeof owner.id === 'string' ? owner : undefined;
  } catch {
    return undefined;
  }
}
