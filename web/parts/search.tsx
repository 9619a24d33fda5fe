import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { go, href, type Place } from '../lib/router.js';
import { Field } from './form.js';

const TYPING_PAUSE = 250;

/** Filters live in the URL, so that a view can be shared. A new filter starts from the first page. */
export function setFilter({ path, query }: Place, name: string, value: string): void {
  go(href(path, { ...query, before: undefined, [name]: value }), 'replaceState');
}

export function Search({ label, place }: { label: string; place: Place }): VNode {
  const current = place.query.q ?? '';
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined || typed === current) return setTyped(undefined);
    const timer = setTimeout(() => setFilter(place, 'q', typed), TYPING_PAUSE);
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
