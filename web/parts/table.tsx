import type { ComponentChildren, VNode } from 'preact';

interface TableProps<Row> {
  rows: readonly Row[];
  keyOf(row: Row): string | number;
  /** A cell for each heading. The column named Actions holds buttons. */
  columns: Record<string, (row: Row) => ComponentChildren>;
  empty: ComponentChildren;
}

export function Table<Row>({ rows, keyOf, columns, empty }: TableProps<Row>): VNode {
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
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
        {rows.map((row) => (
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
  );
}
