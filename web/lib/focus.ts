/**
 * Keeps the keyboard focus close by when the focused control is removed along with its table row. The focus moves to
 * the row that takes its place, or else to the surrounding card.
 */
export function keepFocusNearby(): void {
  let last: { control: Element; rows: Element | null; index: number; card: HTMLElement | null } | undefined;
  addEventListener('focusin', ({ target }) => {
    const control = target as Element;
    if (!control.closest('main')) return;
    const rows = control.closest('tbody, .rows');
    last = {
      control,
      rows,
      index: [...(rows?.children ?? [])].findIndex((row) => row.contains(control)),
      card: control.closest('.card'),
    };
  });
  new MutationObserver(() => {
    if (!last || last.control.isConnected || document.activeElement !== document.body) return;
    const { rows, index, card } = last;
    const row = rows?.isConnected ? ((rows.children[index] ?? rows.lastElementChild) as HTMLElement | null) : undefined;
    // Never focus the next row's button, because a second press of Enter would then act on that row too.
    const next =
      row?.querySelector<HTMLElement>('a:not([target])') ??
      row ??
      (card?.isConnected ? card : document.querySelector('main'));
    if (next && !next.matches('a')) next.tabIndex = -1;
    next?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
