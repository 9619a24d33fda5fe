import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../lib/format.js';

interface TableProps<Row> {
  rows: readonly Row[];
  keyOf(row: Row): string | number;
  /** Maps each column's heading to the function that renders its cell. The column named Actions holds buttons. */
  columns: Record<string, (row: Row) => ComponentChildren>;
  empty: ComponentChildren;
}

/** Rows are shown this many at a time, because rendering many more at once would freeze the page. */
const STEP = 1000;

export function Table<Row>({ rows, keyOf, columns, empty }: TableProps<Row>): VNode {
  const [shown, setShown] = useState(STEP);
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <>
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((heading) => (
              <th key={heading} scope="col">
                <span class={heading === 'Actions' ? 'unseen' : ''}>{heading}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row) => (
            <tr key={keyOf(row)}>
              {Object.entries(columns).map(([heading, cell]) => (
                <td key={heading} data-heading={heading}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <div class="buttons">
          <button type="button" onClick={() => setShown(shown + STEP)}>
            Show more of the {count(rows.length)}
          </button>
        </div>
      )}
    </>
  );
}
