import type { TargetedPointerEvent, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../lib/format.js';

interface ChartProps {
  label: string;
  /** The name of each series is also the CSS class that gives its colour. */
  series: readonly string[];
  bars: { label: string; values: Record<string, number> }[];
  /** The limit is drawn as a line, unless it is so far above the bars that they would become too small to see. */
  limit?: number;
}

/** Rounds up to 2, 4, 6, 8 or 10 times a power of ten, so that the middle of the scale is a round number too. */
function roundUp(amount: number): number {
  const step = 2 * 10 ** Math.floor(Math.log10(Math.max(amount, 2) - 1));
  return Math.max(4, Math.ceil(amount / step) * step);
}

const MOST_CUT = 3;
const DWARFS = 8;

/**
 * Returns the height that the scale must reach. If a few bars are far taller than the rest, as after a large import,
 * they are drawn cut short so that the rest stay readable.
 */
function tallestWhole(totals: number[]): number {
  const sorted = totals.filter((total) => total > 0).sort((a, b) => b - a);
  const after = sorted.findLast((total, index) => index <= MOST_CUT && (sorted[index - 1] ?? 0) > DWARFS * total);
  // Leave room above the tallest whole bar, so that the cut bars still stand out.
  return after ? after * 1.5 : (sorted[0] ?? 0);
}

/** Stacked bars. The legend gives the totals, or the values of the bar chosen by pointer, finger or arrow keys. */
export function Chart({ label, series, bars, limit }: ChartProps): VNode {
  const [chosen, setChosen] = useState<number>();
  const totals = bars.map(({ values }) => series.reduce((sum, name) => sum + (values[name] ?? 0), 0));
  const tallest = tallestWhole(totals);
  const line = limit !== undefined && limit <= Math.max(100, tallest * 20) ? limit : undefined;
  const top = roundUp(Math.max(Math.ceil(tallest), line ?? 0));
  const cut = totals.filter((total) => total > top).sort((a, b) => b - a);
  const last = bars.length - 1;
  const at = Math.min(chosen ?? last, last);
  const shown = chosen === undefined ? bars : bars.slice(at, at + 1);
  const height = (amount: number, whole: number = top): string => `${(100 * amount) / Math.max(top, whole)}%`;
  const spoken = series.map((name) => `${name} ${count(bars[at]?.values[name] ?? 0)}`).join(', ');
  const choose = (index: number): void => setChosen(Math.max(0, Math.min(index, last)));

  function point({ clientX, currentTarget }: TargetedPointerEvent<HTMLElement>): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    choose(Math.floor(((clientX - left) / width) * bars.length));
  }
  function step(event: KeyboardEvent): void {
    const moves = { ArrowLeft: at - 1, ArrowDown: at - 1, ArrowRight: at + 1, ArrowUp: at + 1, Home: 0, End: last };
    if (event.key === 'Escape') setChosen(undefined);
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(moves[event.key as keyof typeof moves]);
  }

  return (
    <figure class="chart">
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((mark) => (
          <span key={mark}>{mark.toLocaleString('en-US', { notation: 'compact' })}</span>
        ))}
      </div>
      <div
        class="bars"
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={at}
        aria-valuetext={`${bars[at]?.label}: ${spoken}`}
        onKeyDown={step}
        onFocus={() => setChosen((index) => index ?? last)}
        onBlur={() => setChosen(undefined)}
        onPointerDown={point}
        onPointerMove={point}
        onPointerCancel={() => setChosen(undefined)}
        // On a touch screen the pointer leaves as soon as the finger lifts, so keep the bar chosen for the user to
        // read.
        onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setChosen(undefined)}
      >
        {bars.map(({ label: when, values }, index) => (
          <div key={when} class="bar" data-chosen={index === chosen} data-cut={(totals[index] ?? 0) > top}>
            {series.map((name) =>
              values[name] ? (
                <i key={name} class={name} style={{ height: height(values[name], totals[index]) }} />
              ) : null,
            )}
          </div>
        ))}
        {line !== undefined && (
          <span class="limit" style={{ bottom: height(line) }}>
            Daily limit
          </span>
        )}
      </div>
      <div class="times" aria-hidden="true">
        {[0, bars.length >> 1, bars.length - 1].map((index) => (
          <span key={index}>{bars[index]?.label}</span>
        ))}
      </div>
      <figcaption>
        {series.map((name) => (
          <span key={name} class={`kind ${name}`}>
            {name} <strong>{count(shown.reduce((sum, { values }) => sum + (values[name] ?? 0), 0))}</strong>
          </span>
        ))}
        <span class="muted">{chosen !== undefined && shown[0]?.label}</span>
        {cut.length > 0 && (
          <small>Cut short, so that the other bars show: {cut.map((total) => count(total)).join('; ')}.</small>
        )}
      </figcaption>
    </figure>
  );
}
