/** When the focused control goes away with its row, the focus moves to the row in its place, or else to its card. */
export function keepFocusNearby(): void {
  let last:
    | { control: Element; rows: HTMLTableSectionElement | null; index: number; card: HTMLElement | null }
    | undefined;
  addEventListener('focusin', ({ target }) => {
    const control = target as Element;
    if (!control.closest('main')) return;
    last = {
      control,
      rows: control.closest('tbody'),
      index: control.closest('tr')?.sectionRowIndex ?? 0,
      card: control.closest('.card'),
    };
  });
  new MutationObserver(() => {
    if (!last || last.control.isConnected || document.activeElement !== document.body) return;
    const { rows, index, card } = last;
    const row = rows?.isConnected ? rows.rows[Math.min(index, rows.rows.length - 1)] : undefined;
    const next =
      row?.querySelector<HTMLElement>('a, button') ?? (card?.isConnected ? card : document.querySelector('main'));
    if (next && !next.matches('a, button')) next.tabIndex = -1;
    next?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
