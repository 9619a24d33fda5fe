import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { OutputOf } from '../../src/contract/dashboard/endpoints.js';
import { ask, CHANGED, CHANGING } from '../lib/api.js';
import { count } from '../lib/format.js';
import { UPLOADING } from '../lib/upload.js';

const INTERVAL = 500;

/** Shows the progress of an upload, and then of any long task on the server. Tasks still show after a reload. */
export function Progress(): VNode {
  const [tasks, setTasks] = useState<OutputOf<'GET /app/console/progress'>>([]);
  const [sent, setSent] = useState(1);
  useEffect(() => {
    let waiting = 0;
    let timer: number | undefined;
    const watching = new AbortController();
    function lookAfter(delay: number): void {
      clearTimeout(timer);
      timer = setTimeout(async () => {
        const running = await ask('GET /app/console/progress', {}).catch(() => []);
        if (watching.signal.aborted) return;
        setTasks(running);
        if (waiting > 0 || running.length > 0) lookAfter(INTERVAL);
      }, delay);
    }
    const note = (step: number, delay: number) => (): void => {
      waiting = Math.max(0, waiting + step);
      lookAfter(delay);
    };
    addEventListener(CHANGING, note(1, INTERVAL), watching);
    addEventListener(CHANGED, note(-1, 0), watching);
    addEventListener(UPLOADING, (event) => setSent((event as CustomEvent<number>).detail), watching);
    lookAfter(0);
    return () => watching.abort();
  }, []);
  return (
    <div role="status" class="tasks">
      {sent < 1 && (
        <p class="working">
          <progress aria-label="Uploading" value={sent} /> Uploading: {Math.floor(sent * 100)}%
        </p>
      )}
      {tasks.map(({ phase, done, total }) => (
        <p key={phase} class="working">
          <progress aria-label={phase} {...(total && { max: total, value: done })} /> {phase}: {count(done)}
          {total ? ` of ${count(total)}` : ''}
        </p>
      ))}
    </div>
  );
}
