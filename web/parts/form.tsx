import type { ComponentChildren, InputHTMLAttributes, VNode } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { describeError } from '../lib/api.js';
import { type Parent, Problem } from './basics.js';

interface FormProps<Names extends string> extends Parent {
  submit: string;
  onSubmit(values: Record<Names, string>, form: HTMLFormElement): unknown;
  inline?: boolean;
  danger?: boolean;
  /** Whether to empty the fields after the form has been submitted successfully. */
  clears?: boolean;
  beside?: ComponentChildren;
}

export function Form<Names extends string>({
  submit,
  onSubmit,
  inline,
  danger,
  clears,
  beside,
  children,
}: FormProps<Names>): VNode {
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  const sending = useRef(false);
  async function send(form: HTMLFormElement): Promise<void> {
    if (sending.current) return;
    sending.current = true;
    setState({ busy: true });
    try {
      await onSubmit(Object.fromEntries(new FormData(form)) as Record<Names, string>, form);
      if (clears) form.reset();
      setState({});
    } catch (failure) {
      setState({ error: describeError(failure) });
    }
    sending.current = false;
  }
  return (
    <form
      class={inline ? 'inline' : ''}
      onSubmit={(event) => {
        event.preventDefault();
        void send(event.currentTarget);
      }}
    >
      {children}
      <div class="buttons">
        <button type="submit" class={danger ? 'danger' : 'primary'} aria-disabled={busy}>
          {submit}
        </button>
        {beside}
      </div>
      <Problem>{error}</Problem>
    </form>
  );
}

/** Wraps any control with its label. */
export function Labelled({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children(ids: { id: string; 'aria-describedby'?: string }): VNode;
}): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Field({ label, hint, ...input }: { label: string; hint?: string } & InputHTMLAttributes): VNode {
  return (
    <Labelled label={label} hint={hint}>
      {(ids) => <input required spellcheck={false} autocapitalize="off" {...ids} {...(input as object)} />}
    </Labelled>
  );
}

export function Optional(props: Parameters<typeof Field>[0]): VNode {
  return <Field required={false} {...props} />;
}

/** A checkbox. Its name appears among the form's values only when it is ticked. */
export function Check({ children, ...input }: Parent & InputHTMLAttributes): VNode {
  return (
    <label class="check">
      <input type="checkbox" {...(input as object)} />
      {children}
    </label>
  );
}

export function NewPassword({ label = 'Password' }: { label?: string }): VNode {
  return (
    <Field
      label={label}
      name="password"
      type="password"
      autocomplete="new-password"
      minLength={8}
      maxLength={200}
      hint="8 characters or more."
    />
  );
}

interface SelectProps {
  label: string;
  name: string;
  /** Maps each option's value to its label. */
  options: Record<string, string>;
  value?: string;
  onChoose?(value: string): void;
}

export function Select({ label, name, options, value, onChoose }: SelectProps): VNode {
  const [own, setOwn] = useState(value ?? Object.keys(options)[0]);
  return (
    <Labelled label={label}>
      {(ids) => (
        <select
          {...ids}
          name={name}
          value={onChoose ? value : own}
          onChange={(event) => (onChoose ?? setOwn)(event.currentTarget.value)}
        >
          {Object.entries(options).map(([option, words]) => (
            <option key={option} value={option}>
              {words}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

const GRACES = { '24h': 'In 24 hours', '0h': 'Now', '1h': 'In an hour', '168h': 'In 7 days' };

/** Chooses how long the old secret keeps working after a rotation. */
export function GraceSelect({ label }: { label: string }): VNode {
  return <Select label={label} name="grace" options={GRACES} />;
}
