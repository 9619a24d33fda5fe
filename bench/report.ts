export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;
}

export function median(values: readonly number[]): number {
  return quantile(values, 0.5);
}

export function figure(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

/** The median, and the least and the most. */
export function spread(values: readonly number[], unit: string): string {
  return `${figure(median(values))} ${unit} (${figure(Math.min(...values))} to ${figure(Math.max(...values))})`;
}

export function report(what: string, result: string): void {
  console.log(`  ${what.padEnd(58)} ${result}`);
}

export function against(
  what: string,
  value: number,
  bound: 'at least' | 'at most',
  target: number,
  unit: string = '',
): void {
  const met = bound === 'at least' ? value >= target : value <= target;
  report(what, `${figure(value)}${unit}; target ${bound} ${figure(target)}${unit}: ${met ? 'met' : 'MISSED'}`);
}
