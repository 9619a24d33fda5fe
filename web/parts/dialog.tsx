import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Copyable, type Parent } from './basics.js';
import { Form } from './form.js';

let show: (dialog: { title: string; content: ComponentChildren; onGone?(): void } | undefined) => void;

interface AskProps<Names extends string> extends Parent {
  /** The button's word, and for screen readers what it acts on. */
  verb: string;
  subject: string;
  /** On the first button, in place of the verb. */
  words?: string;
  danger?: boolean;
  /** The dialog closes after it, unless it gives what `showSecret` gave. */
  onSubmit(values: Record<Names, string>): Promise<unknown>;
}

/** A button that asks before it acts. */
export function Ask<Names extends string>({
  verb,
  subject,
  words,
  danger,
  onSubmit,
  children,
}: AskProps<Names>): VNode {
  const title = `${verb} ${subject}`;
  async function submit(values: Record<Names, string>): Promise<void> {
    const next = await onSubmit(values);
    if (next !== SHOWN) show(undefined);
  }
  const content = (
    <Form submit={verb} danger={danger} onSubmit={submit} beside={<Close>Cancel</Close>}>
      {children}
    </Form>
  );
  return (
    <button type="button" aria-label={title} aria-haspopup="dialog" onClick={() => show({ title, content })}>
      {words ?? verb}
    </button>
  );
}

/** Says what else an action will change, and tells whether the user still wants it. With nothing to say, it doesn't ask. */
export function agreesTo(verb: string, subject: string, effects: readonly string[]): Promise<boolean> {
  if (effects.length === 0) return Promise.resolve(true);
  return new Promise((resolve) => {
    const agree = (): void => {
      resolve(true);
      show(undefined);
    };
    const content = (
      <Form submit={verb} danger onSubmit={agree} beside={<Close>Cancel</Close>}>
        {effects.map((effect) => (
          <p key={effect}>{effect}</p>
        ))}
      </Form>
    );
    show({ title: `${verb} ${subject}?`, content, onGone: () => resolve(false) });
  });
}

function Close({ children }: Parent): VNode {
  return (
    <button type="button" onClick={() => show(undefined)}>
      {children}
    </button>
  );
}

const SHOWN = Symbol('another dialog is shown');

/** Shows a secret for the only time, beside a line that uses it. */
export function showSecret(title: string, secret: string, use?: { words: string; line: string }): typeof SHOWN {
  const content = (
    <>
      <p class="notice warn">Copy it now. It is shown only this once.</p>
      <Copyable label="the secret" text={secret} />
      {use && <p>{use.words}</p>}
      {use && <Copyable label="the command" text={use.line} />}
      <div class="buttons">
        <Close>Done</Close>
      </div>
    </>
  );
  show({ title, content });
  return SHOWN;
}

/** The browser's own dialog, which keeps the focus inside and closes on Escape. */
export function Dialogs(): VNode {
  const [current, setCurrent] = useState<Parameters<typeof show>[0]>();
  const element = useRef<HTMLDialogElement>(null);
  show = setCurrent;
  useEffect(() => addEventListener('popstate', () => setCurrent(undefined)), []);
  useLayoutEffect(() => {
    if (!current) element.current?.close();
    else if (!element.current?.open) element.current?.showModal();
    else element.current.querySelector('button')?.focus();
    // Or a second press of Enter would do what can't be undone.
    element.current?.querySelector<HTMLElement>('.danger:focus + button')?.focus();
    return current?.onGone;
  }, [current]);
  return (
    <dialog ref={element} aria-label={current?.title} onClose={() => element.current?.open || setCurrent(undefined)}>
      {current && (
        <div key={current.title} class="stack">
          <h2>{current.title}</h2>
          {current.content}
        </div>
      )}
    </dialog>
  );
}
