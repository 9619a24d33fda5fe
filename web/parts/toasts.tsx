import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { describeError } from '../lib/api.js';
import type { Parent } from './basics.js';

interface Toast {
  text: string;
  undo?(): Promise<unknown>;
  bad?: boolean;
}

const SHOWN_FOR = 15_000;
let show: (toast: Toast) => void;

export function toast(text: string, undo?: Toast['undo']): void {
  show({ text, undo });
}

function showError(error: unknown): void {
  show({ text: describeError(error), bad: true });
}

/** A button whose failure is shown. */
export function Action({
  onClick,
  label,
  primary,
  children,
}: Parent & { onClick(): unknown; label?: string; primary?: boolean }): VNode {
  const [busy, setBusy] = useState(false);
  async function act(): Promise<void> {
    setBusy(true);
    try {
      await onClick();
    } catch (error) {
      showError(error);
    }
    setBusy(false);
  }
  return (
    <button
      type="button"
      class={primary ? 'primary' : ''}
      aria-label={label}
      aria-disabled={busy}
      onClick={() => busy || act()}
    >
      {children}
    </button>
  );
}

export function Toasts(): VNode {
  const [current, setCurrent] = useState<Toast>();
  show = setCurrent;
  const undo = current?.undo && (() => current.undo?.().then(() => toast('Undone.')));
  // What can be undone waits to be closed, and is a key away for those who don't use a pointer.
  useEffect(() => {
    const timer = undo ? undefined : setTimeout(() => setCurrent(undefined), SHOWN_FOR);
    const listening = new AbortController();
    addEventListener(
      'keydown',
      ({ key, ctrlKey, metaKey, target }) => {
        if (key === 'z' && (ctrlKey || metaKey) && !(target as Element).matches('input, textarea'))
          undo?.()?.catch(showError);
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
