import type { HTMLAttributes } from 'preact';
import { useState } from 'preact/hooks';

/**
 * Reports whether the user is pointing at, or has focused, a control in a row. The caller then stops refreshing the
 * rows, because a row that moves could make the user act on the wrong one.
 */
export function useSteady(): [held: boolean, watchers: HTMLAttributes<HTMLDivElement>] {
  const [pointed, setPointed] = useState(false);
  const [focused, setFocused] = useState(false);
  return [
    pointed || focused,
    {
      onPointerOver: ({ target }) =>
        setPointed(Boolean((target as Element).closest('[data-heading=Actions], .check, .rows button'))),
      onPointerLeave: () => setPointed(false),
      onFocusIn: ({ target }) => setFocused((target as Element).matches(':focus-visible')),
      onFocusOut: () => setFocused(false),
    },
  ];
}
