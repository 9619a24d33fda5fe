import type { Progress } from '../core/progress.js';

const CLEAR_LINE = '\r\u001b[K';
const REDRAW_INTERVAL = 100;

/** Shows one updating line while long work runs, and only in a terminal. */
export async function withProgress<Result>(work: (progress: Progress) => Promise<Result>): Promise<Result> {
  if (!process.stderr.isTTY) return work(() => undefined);
  let drawnAt = 0;
  try {
    return await work((phase, done, total) => {
      if (performance.now() - drawnAt < REDRAW_INTERVAL) return;
      drawnAt = performance.now();
      const share = total ? ` of ${total.toLocaleString('en-US')} (${Math.floor((done * 100) / total)}%)` : '';
      process.stderr.write(`${CLEAR_LINE}${phase}: ${done.toLocaleString('en-US')}${share}`);
    });
  } finally {
    process.stderr.write(CLEAR_LINE);
  }
}
