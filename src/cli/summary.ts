import type { OperationOutput } from '../contract/admin/index.js';
import { IMPORT_OUTCOMES } from '../contract/import-outcomes.js';
import { plural } from '../core/text.js';

export type Summary = Omit<OperationOutput<'import'>, 'source' | 'dry_run'>;

const HELD_AS: Record<string, string> = {
  allowed: 'on the allowlist',
  protected: 'a protected name',
  'popular site': 'a host of a popular site',
  'ranked site': 'a known site, until a second owner reports it',
  institution: "a school's or government's, until a second owner reports it",
  'embedded site': 'a widely embedded site, until a second owner reports it',
};

const PREVIEWED = 100;

function previewLines({ preview = [], preview_total: total = 0 }: Summary): string[] {
  const shown = preview.slice(0, PREVIEWED);
  if (shown.length === 0) return [];
  const width = Math.min(60, Math.max(...shown.map(({ value }) => value.length)));
  const rest =
    total > shown.length ? [`  and ${plural(total - shown.length, 'other')}; --json shows the first 1,000`] : [];
  const rows = shown.map(
    ({ value, type, outcome }) => `  ${value.padEnd(width)}  ${(type ?? '').padEnd(8)}  ${IMPORT_OUTCOMES[outcome]}`,
  );
  return ['', ...rows, ...rest, ''];
}

export function summaryLines(summary: Summary): string[] {
  const { published, internal, narrowed, ended, known, held, weak, review, addresses, unit, examples } = summary;
  const row = (count: number, text: string): string => `${count.toLocaleString('en-US').padStart(9)} ${text}`;
  const ifAny = (count: number, text: string): string[] => (count > 0 ? [row(count, text)] : []);
  const grouped = (verb: string, counts: Record<string, number>, samples: Summary['examples']['held']): string[] =>
    Object.entries(samples).flatMap(([reason, own]) => [
      row(counts[reason] ?? review, `${verb}: ${HELD_AS[reason] ?? reason}`),
      ...own.map(({ line, text }) => `${' '.repeat(12)}${unit} ${line}: ${text}`),
    ]);
  return [
    ...previewLines(summary),
    row(published, 'published'),
    ...ifAny(internal, 'listed for the internal audience only'),
    ...ifAny(narrowed, `${narrowed === 1 ? 'entry' : 'entries'} kept from the public by a TLP marking`),
    ...ifAny(ended, 'taken off by an end date or a revocation'),
    ...ifAny(known, 'already listed'),
    ...ifAny(
      addresses,
      addresses === 1 ? 'address or range, for IP reputation' : 'addresses or ranges, for IP reputation',
    ),
    ...ifAny(weak - review, 'too weak to list until another source agrees'),
    ...grouped('in review', {}, examples.review),
    ...grouped('held', summary.held_for, examples.held),
    ...grouped('skipped', summary.skipped, examples.skipped),
    ...summary.notes.map((note) => `Note: ${note}`),
    ...(review > 0 ? ['"reefbell review list" shows what waits for your word.'] : []),
    ...(held > 0 ? ['"reefbell held list" shows all that is held, and why.'] : []),
  ];
}
