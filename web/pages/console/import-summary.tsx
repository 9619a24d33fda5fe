import type { VNode } from 'preact';
import { IMPORT_OUTCOMES } from '../../../src/contract/import-outcomes.js';
import type { Output } from '../../lib/admin.js';
import { count } from '../../lib/format.js';
import { forPage } from '../../lib/wording.js';
import { Card, Name, type Parent } from '../../parts/basics.js';
import { Table } from '../../parts/table.js';

type Summary = Output<'import'>;

export function ImportSummary({ summary, isSent, children }: Parent & { summary: Summary; isSent?: boolean }): VNode {
  const { dry_run, published, held_for, review, skipped, examples, preview = [], preview_total: total = 0 } = summary;
  const lines: [amount: number, words: string, examples?: Summary['examples']['held'][string]][] = [
    [summary.internal, 'listed for the internal audience only'],
    [summary.narrowed, 'kept from the public by a TLP marking'],
    [summary.ended, 'taken off by an end date or a revocation'],
    [summary.known, 'listed already'],
    [summary.addresses, 'taken as IP addresses'],
    [summary.weak - review, 'too weak to list'],
    [review, 'sent to review', Object.values(examples.review).flat()],
  ];
  for (const [reason, amount] of Object.entries(held_for))
    lines.push([amount, `held: ${reason}`, examples.held[reason]]);
  for (const [reason, amount] of Object.entries(skipped))
    lines.push([amount, `skipped: ${reason}`, examples.skipped[reason]]);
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
        {lines
          .filter(([amount]) => amount > 0)
          .map(([amount, words, some = []]) => (
            <li key={words}>
              {count(amount)} {words}
              {some.slice(0, 3).map(({ line, text }) => (
                <small key={`${line} ${text}`}>
                  <Name>{text}</Name> at {summary.unit} {line}
                </small>
              ))}
            </li>
          ))}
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
            'Name or address': ({ value }) => <Name>{value}</Name>,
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
