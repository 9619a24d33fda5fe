import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { go, href, type Place } from '../lib/router.js';
import type { Parent } from './basics.js';
import { Field, Select } from './form.js';

const TYPING_PAUSE = 250;

/** Filters live in the URL, so that a view can be shared. A new filter starts from the first page. */
export function setFilter({ path, query }: Place, name: string, value: string): void {
  go(href(path, { ...query, after: undefined, [name]: value }), 'replaceState');
}

export function Search({ label, place, name = 'q' }: { label: string; place: Place; name?: string }): VNode {
  const current = place.query[name] ?? '';
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined || typed === current) return setTyped(undefined);
    const timer = setTimeout(() => setFilter(place, name, typed), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [typed, JSON.stringify(place.query)]);
  return (
    <Field
      label={label}
      type="search"
      required={false}
      value={typed ?? current}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}

interface FilterProps {
  label: string;
  name: string;
  options: Record<string, string>;
  /** The option that is selected when the URL has no value for this filter. */
  unset?: string;
  place: Place;
}

export function Filter({ label, name, options, unset = '', place }: FilterProps): VNode {
  const value = place.query[name] || unset;
  // A link may name a choice that is not on offer, such as a withdrawn source.
  const all = value in options ? options : { ...options, [value]: value };
  return (
    <Select
      label={label}
      name={name}
      options={all}
      value={value}
      onChoose={(chosen) => setFilter(place, name, chosen)}
    />
  );
}

export function Pages({
  place: { path, query },
  next,
  children,
}: Parent & { place: Place; next: string | null }): VNode {
  return (
    <div class="buttons">
      {query.after && <a href={href(path, { ...query, after: undefined })}>First page</a>}
      {next && <a href={href(path, { ...query, after: next })}>Next page</a>}
      {children}
    </div>
  );
}
