const DOUBLE_TAP = { milliseconds: 400, pixels: 30 };

/**
 * Ignores the second click of a double click, and the repeats of a held Enter key. By then the first press may have
 * changed the page, so that another row's button or a dialog's button would be pressed by accident.
 */
export function ignoreRepeatedPresses(): void {
  let lastTap: PointerEvent | undefined;
  let tappedAgain = false;
  function swallow(event: Event): void {
    if (!(event.target as Element).closest('a, button')) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  // Not every touch screen reports a double tap in the click's `detail`, so double taps are also detected here.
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
