/** When the focused control goes away with its row, the focus moves to the row in its place, or else to its card. */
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
    // Never its button, or a second Enter would act on that row too.
    const next =
      row?.querySelector<HTMLElement>('a:not([target])') ??
      row ??
      (card?.isConnected ? card : document.querySelector('main'));
    if (next && !next.matches('a')) next.tabIndex = -1;
    next?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
