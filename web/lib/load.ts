import { useEffect, useRef, useState } from 'preact/hooks';
import { isTransient } from '../../src/client/errors.js';
import type { EndpointName, InputOf, OutputOf } from '../../src/contract/dashboard/endpoints.js';
import { ask, CHANGED, describeError } from './api.js';

export interface Loaded<Data> {
  data?: Data;
  error?: string;
}

const RETRY = 5000;

/**
 * Loads an endpoint's data, and reloads it after every change and every `interval` milliseconds while the tab is
 * visible. If the server can't be reached, the data that was loaded last stays on the page.
 */
export function useLoad<Name extends EndpointName>(
  name: Name,
  input: InputOf<Name>,
  interval?: number,
): Loaded<OutputOf<Name>> {
  return usePolled(`${name} ${JSON.stringify(input)}`, () => ask(name, input), interval);
}

/** Works like `useLoad` for any function that reads data. When `key` changes, the old data is dropped. */
export function usePolled<Data>(key: string, read: () => Promise<Data>, interval?: number): Loaded<Data> {
  const [loaded, setLoaded] = useState<Loaded<Data> & { key?: string }>({});
  const pace = useRef(interval);
  pace.current = interval;
  useEffect(() => {
    let turn = 0;
    let timer: number | undefined;
    async function load(): Promise<void> {
      const own = ++turn;
      clearTimeout(timer);
      let transient = false;
      const next: Loaded<Data> = await read().then(
        (data) => ({ data }),
        (error: unknown) => {
          transient = isTransient(error);
          return { error: describeError(error) };
        },
      );
      if (own !== turn) return;
      setLoaded((last) => ({ key, data: transient && last.key === key ? last.data : undefined, ...next }));
      // Retry only after a temporary error. If the server refused the request, it would refuse a retry too.
      if (!next.error || transient)
        timer = setTimeout(tick, next.error ? RETRY : (pace.current ?? RETRY), Boolean(next.error));
    }
    function tick(failed: boolean): void {
      if (!document.hidden && (failed || pace.current)) void load();
      else timer = setTimeout(tick, RETRY / 5, failed);
    }
    const watching = new AbortController();
    addEventListener(CHANGED, load, watching);
    void load();
    return () => {
      turn++;
      clearTimeout(timer);
      watching.abort();
    };
  }, [key]);
  // Data that was loaded for an earlier key, such as another profile's id, must not be shown or acted on now.
  return loaded.key === key ? loaded : {};
}
