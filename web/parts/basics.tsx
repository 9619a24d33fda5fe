import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count, fromNow } from '../lib/format.js';
import type { Loaded } from '../lib/load.js';

export interface Parent {
  children?: ComponentChildren;
}

export function Heading({ title, children, aside }: Parent & { title: string; aside?: ComponentChildren }): VNode {
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        {children && <p class="muted">{children}</p>}
      </div>
      {aside}
    </div>
  );
}

export function Card({ title, aside, children }: Parent & { title?: string; aside?: ComponentChildren }): VNode {
  return (
    <section class="card">
      {title && (
        <div class="heading">
          <h2>{title}</h2>
          {aside}
        </div>
      )}
      {children}
    </section>
  );
}

export function Problem({ children }: Parent): VNode | null {
  return children ? (
    <p class="notice bad" role="alert">
      {children}
    </p>
  ) : null;
}

/** Shows data once it has loaded. It also shows any error, and warns if the data may be out of date. */
export function When<Data>({
  loaded,
  children,
}: {
  loaded: Loaded<Data>;
  children: (data: Data) => ComponentChildren;
}): VNode {
  const { data, error } = loaded;
  return (
    <>
      <Problem>{error && `${error}${data === undefined ? '' : ' What is shown may be out of date.'}`}</Problem>
      {data !== undefined ? children(data) : !error && <p class="empty loading">Loading…</p>}
    </>
  );
}

export function Badge({ tone, children }: Parent & { tone?: 'good' | 'warn' | 'bad' }): VNode {
  return <span class={`badge ${tone ?? ''}`}>{children}</span>;
}

export function Kind({ type }: { type: string }): VNode {
  return <span class={`kind ${type}`}>{type}</span>;
}

/** Shows a name that may be malicious. The name is always plain text, and never a link. */
export function Name({ children }: Parent): VNode {
  return (
    <span class="name" translate={false}>
      {children}
    </span>
  );
}

export function Time({ at, none = 'never' }: { at: string | null; none?: string }): VNode {
  return at ? (
    <time dateTime={at} title={at}>
      {fromNow(at)}
    </time>
  ) : (
    <span class="muted">{none}</span>
  );
}

export function Figure({ label, value, to }: { label: string; value: number; to?: string }): VNode {
  const Tag = to ? 'a' : 'div';
  return (
    <Tag class="card figure" href={to as string}>
      <strong>{count(value)}</strong>
      <span>{label}</span>
    </Tag>
  );
}

export function Copyable({ text, label }: { text: string; label: string }): VNode {
  const [copied, setCopied] = useState<string>();
  // Browsers offer `navigator.clipboard` only on secure pages, so plain HTTP falls back to `execCommand`.
  async function copy(button: HTMLElement): Promise<void> {
    getSelection()?.selectAllChildren(button.previousElementSibling ?? button);
    await (navigator.clipboard?.writeText(text) ?? Promise.reject()).catch(() => document.execCommand('copy'));
    setCopied(text);
  }
  return (
    <div class="copyable">
      <pre data-label={label}>{text}</pre>
      <button type="button" aria-label={`Copy ${label}`} onClick={(event) => copy(event.currentTarget)}>
        {copied === text ? 'Copied' : 'Copy'}
      </button>
    </div>
  );
}

export function Choices<Value extends string>(props: {
  label: string;
  values: readonly Value[];
  chosen: Value;
  onChoose(value: Value): void;
}): VNode {
  return (
    <fieldset class="choices" aria-label={props.label}>
      {props.values.map((value) => (
        <button key={value} type="button" aria-pressed={value === props.chosen} onClick={() => props.onChoose(value)}>
          {value}
        </button>
      ))}
    </fieldset>
  );
}
