const DOUBLE_TAP = { milliseconds: 400, pixels: 30 };

/**
 * One press is one intent. By the second half of a double click, or a held key's repeat, another row's button or
 * a dialog's may have come to be there.
 */
export function ignoreRepeatedPresses(): void {
  let lastTap: PointerEvent | undefined;
  let tappedAgain = false;
  function swallow(event: Event): void {
    if (!(event.target as Element).closest('a, button')) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  // Not every touch screen counts taps in `detail`.
  addEventListener('pointerdown', (tap) => {
    tappedAgain =
      lastTap !== undefined &&
      tap.timeStamp - lastTap.timeStamp < DOUBLE_TAP.milliseconds &&
      Math.hypot(tap.clientX - lastTap.clientX, tap.clientY - lastTap.clientY) < DOUBLE_TAP.pixels;
    lastTap = tap.pointerType === 'touch' ? tap : undefined;
  });
  addEventListener('click', (event) => event.detail > (tappedAgain ? 0 : 1) && swallow(event), { capture: true });
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && swallow(event), { capture: true });
}
