import { messageOf } from '../../core/failure.js';
import { SECOND } from '../../core/time.js';

const MOST_TRIES = 3;
/**
 * If the thread was idle for less than this during an attempt, it counts as busy. The shortest time-out is 5 seconds.
 */
const LEAST_WAITING: number = SECOND;

/**
 * Repeats a read or a connection attempt that timed out while this thread was busy, for example sorting a large feed.
 * The driver's time-outs fire even if the answer has arrived unread, so they don't show that the server is down.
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
