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
}

/** Measures each in turn, round after round, so that the machine's moods fall on all alike. */
export async function compare({ title, unit, rounds, ours, peer, target }: Contest): Promise<void> {
  const all = Object.entries({ ...ours, ...(peer && { [peer.name]: peer.measure }) });
  const figures = new Map(all.map(([name]) => [name, [] as number[]]));
  for (let round = 0; round < rounds; round++)
    for (const [name, measure] of all) figures.get(name)?.push(await measure());

  report(title, '');
  for (const [name, values] of figures) report(`  ${name}`, spread(values, unit));
  const ratioOf = (name: string, other: string): number | undefined => {
    const [own, theirs] = [figures.get(name), figures.get(other)];
    return own && theirs && median(own.map((value, round) => value / (theirs[round] ?? Number.NaN)));
  };
  const [toPeer, toSqlite] = [ratioOf('SQLite', peer?.name ?? ''), ratioOf('PostgreSQL', 'SQLite')];
  if (toPeer) against(`  SQLite over ${peer?.name}`, toPeer, ...target);
  if (toSqlite) against('  PostgreSQL over SQLite', toSqlite, target[0], target[0] === 'at least' ? 0.5 : 2);
}

export function each<Value>(
  values: Record<string, Value>,
  measure: (value: Value) => Promise<number>,
): Record<string, Measure> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, () => measure(value)]));
}
