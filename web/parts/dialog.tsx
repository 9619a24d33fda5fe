import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Copyable, type Parent } from './basics.js';
import { Form } from './form.js';

let show: (dialog: { title: string; content: ComponentChildren; onGone?(): void } | undefined) => void;

interface AskProps<Names extends string> extends Parent {
  /** The button shows `verb`. The dialog's title and screen readers also get `subject`, as in "Remove Office". */
  verb: string;
  subject: string;
  /** Text to show in place of the verb on the button that opens the dialog. */
  words?: string;
  danger?: boolean;
  /** The dialog closes afterwards, unless this function returns the result of `showSecret`. */
  onSubmit(values: Record<Names, string>): Promise<unknown>;
}

/** A button that opens a confirmation dialog before it acts. */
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

/** Shows an action's side effects and returns whether the user agrees. With no side effects, it doesn't ask. */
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

/** Shows a new secret, which can't be shown again, and optionally a command that uses the secret. */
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
    // Move the focus from a dangerous button to Cancel, so that a second press of Enter does nothing irreversible.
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
