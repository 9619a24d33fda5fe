import type { OperationOutput } from '../contract/admin/index.js';
import { IMPORT_OUTCOMES, kindsInSummary } from '../contract/import-outcomes.js';
import type { KindName } from '../core/kinds/names.js';
import { areUsualKinds, KIND_TITLES } from '../core/kinds/names.js';
import { plural } from '../core/text.js';

export type Summary = Omit<OperationOutput<'import'>, 'source' | 'dry_run'>;

const HELD_AS: Record<string, string> = {
  allowed: 'on the allowlist',
  protected: 'a protected name',
  'popular site': 'a host of a popular site',
  'ranked site': 'a known site, until a second owner reports it',
  institution: "a school's or government's, until a second owner reports it",
  'own page': "a protected host's own page",
  'doubtful page': "on a protected host, and not clearly a user's",
  'shared address': 'a shared address',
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

type Outcomes = Summary['by_kind'][KindName];

function row(count: number, text: string): string {
  return `${count.toLocaleString('en-US').padStart(9)} ${text}`;
}

function ifAny(count: number, text: string): string[] {
  return count > 0 ? [row(count, text)] : [];
}

function grouped(
  verb: string,
  unit: string,
  countOf: (reason: string) => number,
  samples: Summary['examples']['held'],
): string[] {
  return Object.entries(samples).flatMap(([reason, own]) => [
    row(countOf(reason), `${verb}: ${HELD_AS[reason] ?? reason}`),
    ...own.map(({ line, text }) => `${' '.repeat(12)}${unit} ${line}: ${text}`),
  ]);
}

function outcomeLines(
  { published, internal, ended, known, weak, review, held_for, examples }: Outcomes,
  unit: string,
): string[] {
  return [
    row(published, 'published'),
    ...ifAny(internal, 'listed for the internal audience only'),
    ...ifAny(ended, 'taken off by an end date or a revocation'),
    ...ifAny(known, 'already listed'),
    ...ifAny(weak - review, 'too weak to list until another source agrees'),
    ...grouped('set aside', unit, () => review, examples.review),
    ...grouped('held', unit, (reason) => held_for[reason] ?? 0, examples.held),
  ];
}

function shellWord(text: string): string {
  return /^[\w./:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** These names aren't counted as waiting for review, so the summary has to say where they are. */
function findingLines(source: string, hasSetAside: boolean): string[] {
  return [
    hasSetAside
      ? 'Names that are set aside or held are not blocked. To see them, and then list any with "reefbell review confirm NAME":'
      : 'Held names are not blocked, and need nothing from you. To see them:',
    `  reefbell review list --source ${shellWord(source)}`,
  ];
}

/** `source` is where the names were stored. It is undefined if nothing was stored, as in a dry run. */
export function summaryLines(summary: Summary, source: string | undefined): string[] {
  const { by_kind: byKind, narrowed, unit, examples } = summary;
  const present = kindsInSummary(summary);
  // A summary that covers only domains needs no heading for each kind.
  const hasHeadings = !areUsualKinds(present);
  const others = [
    ...ifAny(narrowed, `${narrowed === 1 ? 'entry' : 'entries'} kept from the public by a TLP marking`),
    ...grouped('skipped', unit, (reason) => summary.skipped[reason] ?? 0, examples.skipped),
  ];
  if (summary.candidates) {
    const { read, stored, watches, campaigns } = summary.candidates;
    return [
      row(read, `${read === 1 ? 'name' : 'names'} screened`),
      row(stored, 'newly stored, because they match'),
      ...ifAny(watches, 'of those match a watch: see "reefbell watch matches"'),
      ...ifAny(campaigns, 'of those fit a campaign: see "reefbell campaigns list"'),
      ...others,
      ...summary.notes.map((note) => `Note: ${note}`),
    ];
  }
  const has = (field: 'review' | 'held'): boolean => present.some((kind) => byKind[kind][field] > 0);
  return [
    ...previewLines(summary),
    ...present.flatMap((kind) => [
      ...(hasHeadings ? [`${KIND_TITLES[kind]}:`] : []),
      ...outcomeLines(byKind[kind], unit),
    ]),
    ...(hasHeadings && others.length > 0 ? ['Entries:'] : []),
    ...others,
    ...summary.notes.map((note) => `Note: ${note}`),
    ...(source !== undefined && (has('review') || has('held')) ? findingLines(source, has('review')) : []),
  ];
}
