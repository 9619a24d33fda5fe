import type { HTMLAttributes } from 'preact';
import { useState } from 'preact/hooks';

/** Whether a row's control is pointed at or focused. Rows must not move then, or the wrong one would be acted on. */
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
