import type { VNode } from 'preact';
import { IMPORT_OUTCOMES, kindsInSummary } from '../../../src/contract/import-outcomes.js';
import { areUsualKinds, KIND_TITLES, type KindName } from '../../../src/contract/kinds.js';
import type { Output } from '../../lib/admin.js';
import { count } from '../../lib/format.js';
import { forPage } from '../../lib/wording.js';
import { Card, Name, type Parent } from '../../parts/basics.js';
import { Table } from '../../parts/table.js';

type Summary = Output<'import'>;

type Line = [amount: number, words: string, examples?: Summary['examples']['held'][string]];

function outcomeLines(outcomes: Summary['by_kind'][KindName]): Line[] {
  const { review, held_for, examples } = outcomes;
  return [
    [outcomes.internal, 'listed for the internal audience only'],
    [outcomes.ended, 'taken off by an end date or a revocation'],
    [outcomes.known, 'listed already'],
    [outcomes.weak - review, 'too weak to list'],
    [review, 'set aside, because the file does not mark them as threats', Object.values(examples.review).flat()],
    ...Object.entries(held_for).map(([reason, amount]): Line => [amount, `held: ${reason}`, examples.held[reason]]),
  ];
}

function Lines({ lines, unit }: { lines: Line[]; unit: string }): VNode[] {
  return lines
    .filter(([amount]) => amount > 0)
    .map(([amount, words, some = []]) => (
      <li key={words}>
        {count(amount)} {words}
        {some.slice(0, 3).map(({ line, text }) => (
          <small key={`${line} ${text}`}>
            <Name>{text}</Name> at {unit} {line}
          </small>
        ))}
      </li>
    ));
}

export function totalOf(summary: Summary, field: 'published' | 'held' | 'weak'): number {
  return Object.values(summary.by_kind).reduce((sum, outcomes) => sum + outcomes[field], 0);
}

export function ImportSummary({ summary, isSent, children }: Parent & { summary: Summary; isSent?: boolean }): VNode {
  const { dry_run, by_kind, unit, skipped, examples, preview = [], preview_total: total = 0 } = summary;
  const kinds = kindsInSummary(summary);
  const published = totalOf(summary, 'published');
  const others: Line[] = [
    [summary.narrowed, 'kept from the public by a TLP marking'],
    ...Object.entries(skipped).map(
      ([reason, amount]): Line => [amount, `skipped: ${reason}`, examples.skipped[reason]],
    ),
  ];
  return (
    <Card title={`${count(published)} ${dry_run ? 'would be published' : 'published'}`}>
      {dry_run && (
        <p class="muted">
          {isSent
            ? 'If Apply fails, press it again. The names are added only once.'
            : 'This is a preview. Nothing has changed yet.'}
        </p>
      )}
      <ul>
        <li>Read as {summary.format}</li>
        {areUsualKinds(kinds) ? (
          <Lines lines={outcomeLines(by_kind.domain)} unit={unit} />
        ) : (
          kinds.map((kind) => (
            <li key={kind}>
              {KIND_TITLES[kind]}: {count(by_kind[kind].published)} {dry_run ? 'would be published' : 'published'}
              <ul>
                <Lines lines={outcomeLines(by_kind[kind])} unit={unit} />
              </ul>
            </li>
          ))
        )}
        <Lines lines={others} unit={unit} />
        {summary.notes.map((note) => (
          <li key={note}>{forPage(note)}</li>
        ))}
      </ul>
      {children}
      {preview.length > 0 && (
        <Table
          rows={preview}
          keyOf={({ value }) => value}
          empty=""
          columns={{
            'Name, URL or address': ({ value }) => <Name>{value}</Name>,
            Type: ({ type }) => type,
            'Would be': ({ outcome }) => IMPORT_OUTCOMES[outcome],
          }}
        />
      )}
      {total > preview.length && (
        <p class="muted">
          These are the first {count(preview.length)} of {count(total)}.
        </p>
      )}
    </Card>
  );
}
