import { messageOf } from '../../core/failure.js';
import { SECOND } from '../../core/time.js';

const MOST_TRIES = 3;
/** The shortest time-out is five times this. */
const LEAST_WAITING: number = SECOND;

/**
 * The driver's time-outs go by the clock, so they also fire when this thread was too busy to read an answer that had
 * come, as while it sorts a large feed. That says nothing of the server, so a read or a connection is tried again.
 */
export async function patiently<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    const { idleTime } = performance.nodeTiming;
    try {
      return await attempt();
    } catch (error) {
      const wasBusy = performance.nodeTiming.idleTime - idleTime < LEAST_WAITING;
      if (!(wasBusy && tries < MOST_TRIES && /timeout/.test(messageOf(error)))) throw error;
    }
  }
}
