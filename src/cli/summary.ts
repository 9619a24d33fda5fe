import type { Reasons, Summary } from '../ingest/summary.js';

const HELD_AS: Record<string, string> = {
  allowed: 'on the allowlist',
  protected: 'a protected name',
  'popular site': 'a host of a popular site',
};

export function summaryLines({ reading, outcomes, skipped }: Summary): string[] {
  const { published, known, held, weak, addresses } = outcomes;
  const row = (count: number, text: string): string => `${count.toLocaleString('en-US').padStart(9)} ${text}`;
  const ifAny = (count: number, text: string): string[] => (count > 0 ? [row(count, text)] : []);
  const grouped = (verb: string, reasons: Reasons): string[] =>
    [...reasons.groups].flatMap(([reason, { count, examples }]) => [
      row(count, `${verb}: ${HELD_AS[reason] ?? reason}`),
      ...examples.map(({ line, text }) => `${' '.repeat(12)}${reading.unit} ${line}: ${text}`),
    ]);
  return [
    row(published, 'published'),
    ...ifAny(known, 'already listed'),
    ...ifAny(addresses, addresses === 1 ? 'address, for IP reputation' : 'addresses, for IP reputation'),
    ...ifAny(weak, 'too weak to list until another source agrees'),
    ...grouped('held', held),
    ...grouped('skipped', skipped),
    ...[...reading.notes].map((note) => `Note: ${note}`),
    ...(held.total > 0 ? ['"reefbell held list" shows all that is held, and why.'] : []),
  ];
}
