import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { CHANGING, describeError } from '../lib/api.js';
import type { Parent } from './basics.js';

interface Toast {
  text: string;
  undo?(): Promise<unknown>;
  bad?: boolean;
}

const SHOWN_FOR = 15_000;
let show: (toast: Toast) => void;

/** Wraps an undo so that it runs only once, however often it is pressed. If it fails, it is offered again. */
function once(done: string, undo: () => Promise<unknown>): () => Promise<void> {
  let begun = false;
  return async () => {
    if (begun) return;
    begun = true;
    await undo().then(
      () => toast(`Undone: ${done}`),
      (error: unknown) => show({ text: describeError(error), bad: true, undo: once(done, undo) }),
    );
  };
}

export function toast(text: string, undo?: Toast['undo']): void {
  show({ text, undo: undo && once(text, undo) });
}

function showError(error: unknown): void {
  show({ text: describeError(error), bad: true });
}

/** A button that shows a toast if its action fails. */
export function Action({
  onClick,
  label,
  primary,
  children,
}: Parent & { onClick(): unknown; label?: string; primary?: boolean }): VNode {
  const [busy, setBusy] = useState(false);
  const acting = useRef(false);
  async function act(): Promise<void> {
    if (acting.current) return;
    acting.current = true;
    setBusy(true);
    try {
      await onClick();
    } catch (error) {
      showError(error);
    }
    acting.current = false;
    setBusy(false);
  }
  return (
    <button type="button" class={primary ? 'primary' : ''} aria-label={label} aria-disabled={busy} onClick={act}>
      {children}
    </button>
  );
}

/** Identifies the current page. Changing a filter keeps the same page, but opening another profile or name doesn't. */
function pageInView(): string {
  const query = new URLSearchParams(location.search);
  return `${location.pathname} ${query.get('id')} ${query.get('domain')}`;
}

export function Toasts(): VNode {
  const [current, setCurrent] = useState<Toast>();
  show = setCurrent;
  const undo = current?.undo;
  // A toast with Undo has no timeout. Ctrl+Z or Cmd+Z also undoes the change, for people who don't use a pointer.
  useLayoutEffect(() => {
    const timer = undo ? undefined : setTimeout(() => setCurrent(undefined), SHOWN_FOR);
    const listening = new AbortController();
    // Undo is withdrawn as soon as the user starts another change or goes to another page.
    const page = pageInView();
    const withdraw = (): void => setCurrent((shown) => (shown === current && undo ? undefined : shown));
    addEventListener(CHANGING, withdraw, listening);
    addEventListener('popstate', () => pageInView() !== page && withdraw(), listening);
    addEventListener(
      'keydown',
      ({ key, ctrlKey, metaKey, repeat, target }) => {
        const typing = (target as Element).closest('input:not([type=checkbox]), textarea, dialog');
        if (key === 'z' && (ctrlKey || metaKey) && !repeat && !typing) void undo?.();
      },
      listening,
    );
    return () => {
      clearTimeout(timer);
      listening.abort();
    };
  }, [current]);
  return (
    <div role="status">
      {current && (
        <div class={`toast ${current.bad ? 'bad' : ''}`}>
          <span>{current.text}</span>
          {undo && (
            <Action label="Undo" onClick={undo}>
              Undo (Ctrl+Z)
            </Action>
          )}
          <button type="button" onClick={() => setCurrent(undefined)}>
            Close
          </button>
        </div>
      )}
    </div>
  );
}
