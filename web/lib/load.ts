import { useEffect, useRef, useState } from 'preact/hooks';
import { isTransient } from '../../src/client/errors.js';
import type { EndpointName, InputOf, OutputOf } from '../../src/contract/dashboard/endpoints.js';
import { ask, CHANGED, describeError } from './api.js';

export interface Loaded<Data> {
  data?: Data;
  error?: string;
}

const RETRY = 5000;

/** Reads an endpoint, again after every change, and every `interval` while the tab is shown. Old data outlasts an outage. */
export function useLoad<Name extends EndpointName>(
  name: Name,
  input: InputOf<Name>,
  interval?: number,
): Loaded<OutputOf<Name>> {
  return usePolled(`${name} ${JSON.stringify(input)}`, () => ask(name, input), interval);
}

/** The same for any read, which starts afresh when its `key` changes. */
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
      // A refusal would only be repeated.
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
  // What was read for an earlier choice must be neither shown nor acted on under the new one.
  return loaded.key === key ? loaded : {};
}
