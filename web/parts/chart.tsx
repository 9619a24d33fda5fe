import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../lib/format.js';

interface ChartProps {
  label: string;
  /** Each is also the class that gives its colour. */
  series: readonly string[];
  bars: { label: string; values: Record<string, number> }[];
  /** Drawn as a line, if the bars come near enough for both to show. */
  limit?: number;
}

/** The next 2, 4, 6, 8 or 10 times a power of ten, so that its half is round too. */
function roundUp(amount: number): number {
  const step = 2 * 10 ** Math.floor(Math.log10(Math.max(amount, 2) - 1));
  return Math.max(4, Math.ceil(amount / step) * step);
}

/** Stacked bars. The legend gives the totals, or the values of the bar that is pointed at. */
export function Chart({ label, series, bars, limit }: ChartProps): VNode {
  const [pointed, setPointed] = useState<number>();
  const sumOf = (values: Record<string, number>, names: readonly string[]): number =>
    names.reduce((sum, name) => sum + (values[name] ?? 0), 0);
  const tallest = Math.max(...bars.map(({ values }) => sumOf(values, series)));
  const line = limit !== undefined && limit <= Math.max(100, tallest * 20) ? limit : undefined;
  const top = roundUp(Math.max(tallest, line ?? 0));
  const shown = pointed === undefined ? bars : bars.slice(pointed, pointed + 1);
  const height = (amount: number): string => `${(100 * amount) / top}%`;
  return (
    <figure class="chart">
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((mark) => (
          <span key={mark}>{mark.toLocaleString('en-US', { notation: 'compact' })}</span>
        ))}
      </div>
      <div
        class="bars"
        role="img"
        aria-label={`${label}: the highest bar is ${count(tallest)}`}
        onPointerLeave={() => setPointed(undefined)}
      >
        {bars.map(({ label: when, values }, index) => (
          <div key={when} class="bar" onPointerEnter={() => setPointed(index)}>
            {series.map((name) =>
              values[name] ? <i key={name} class={name} style={{ height: height(values[name]) }} /> : null,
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
            {name} <strong>{count(shown.reduce((sum, { values }) => sum + sumOf(values, [name]), 0))}</strong>
          </span>
        ))}
        <span class="muted">{pointed !== undefined && shown[0]?.label}</span>
      </figcaption>
    </figure>
  );
}
