import { against, median, report, spread } from './report.js';

type Measure = () => Promise<number>;

export interface Contest {
  title: string;
  unit: string;
  rounds: number;
  /** By database. */
  ours: Record<string, Measure>;
  peer: { name: string; measure: Measure } | undefined;
  /** For SQLite's figure over the peer's. */
  target: ['at least' | 'at most', number];
  /** The target holds for PostgreSQL too. */
  onBoth?: boolean;
}

/** Measures each in turn, round after round, so that the machine's moods fall on all alike. */
export async function compare({ title, unit, rounds, ours, peer, target, onBoth }: Contest): Promise<void> {
  const all = Object.entries({ ...ours, ...(peer && { [peer.name]: peer.measure }) });
  const figures = new Map(all.map(([name]) => [name, [] as number[]]));
  for (let round = 0; round < rounds; round++)
    for (const [name, measure] of all) figures.get(name)?.push(await measure());

  report(title, '');
  for (const [name, values] of figures) report(`  ${name}`, spread(values, unit));
  const theirs = figures.get(peer?.name ?? '');
  for (const database of onBoth ? Object.keys(ours) : ['SQLite']) {
    const own = figures.get(database);
    if (own && theirs)
      against(
        `  ratio, ${database}`,
        median(own.map((value, round) => value / (theirs[round] ?? Number.NaN))),
        ...target,
      );
  }
}

export function each<Value>(
  values: Record<string, Value>,
  measure: (value: Value) => Promise<number>,
): Record<string, Measure> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, () => measure(value)]));
}
