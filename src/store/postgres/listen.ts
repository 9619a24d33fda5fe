import pg from 'pg';
import { SECOND } from '../../core/time.js';

export const CHANNEL = 'reefbell';

/** Calls `wake` after any node's commit, and reconnects by itself. Polling finds any commits that were missed. */
export function listen(config: pg.ClientConfig, wake: () => void): () => void {
  let client: pg.Client;
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;

  function connect(): void {
    const own = new pg.Client(config);
    client = own;
    const drop = (): void => void own.end().catch(() => undefined);
    own.on('notification', wake).on('error', drop);
    own.once('end', () => {
      if (!stopped) timer = setTimeout(connect, SECOND);
    });
    own
      .connect()
      .then(() => own.query(`listen ${CHANNEL}`))
      .catch(drop);
  }

  connect();
  return () => {
    stopped = true;
    clearTimeout(timer);
    client.end().catch(() => undefined);
  };
}
