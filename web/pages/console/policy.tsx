import type { VNode } from 'preact';
import { changedIn, operate, type RowOf, useOperation } from '../../lib/admin.js';
import { capital } from '../../lib/format.js';
import { Badge, Card, Heading, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Field } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { toast } from '../../parts/toasts.js';

const ORIGINS = { default: 'default', 'policy set': 'set by you', serve: "the server's flag" };

async function reset(names?: string[]): Promise<void> {
  await operate('policy reset', { names });
  toast('Reset, and every name was scored again.');
}

export function Policy(): VNode {
  const loaded = useOperation('policy show', {});
  const resetAll = loaded.data?.some(isStored) && (
    <Ask verb="Reset" words="Reset all" subject="all values" danger onSubmit={() => reset()}>
      <p>Every value goes back to its default, and every name is scored again.</p>
    </Ask>
  );
  return (
    <>
      <Heading title="Policy" aside={resetAll}>
        How evidence is scored, and how long it lasts. A flag that the server was started with wins.
      </Heading>
      <Card>
        <When loaded={loaded}>
          {(values) => (
            <Table
              rows={values}
              keyOf={({ name }) => name}
              empty="There are no values."
              columns={{
                Name: ({ name, meaning }) => (
                  <>
                    <strong>{name}</strong>
                    <small>{capital(meaning)}</small>
                  </>
                ),
                Value: ({ value }) => value,
                From: ({ from, overruled }) => (
                  <>
                    <Badge tone={from === 'default' ? undefined : 'warn'}>{ORIGINS[from]}</Badge>
                    {overruled && <small>It overrules what you set.</small>}
                  </>
                ),
                Actions: (row) => <Changes {...row} />,
              }}
            />
          )}
        </When>
      </Card>
    </>
  );
}

function isStored({ from, overruled }: RowOf<'policy show'>): boolean {
  return from === 'policy set' || overruled;
}

function Changes(row: RowOf<'policy show'>): VNode {
  const { name, meaning, value } = row;
  const isShare = typeof value === 'number';
  async function save(values: Record<'value', string>): Promise<void> {
    const typed = changedIn(values, { value }).value;
    if (!typed) return;
    await operate('policy set', { values: { [name]: isShare ? Number(typed) : typed } });
    toast(`Set ${name} to ${typed}, and every name was scored again.`);
  }
  return (
    <>
      {isStored(row) && (
        <Ask verb="Reset" subject={name} onSubmit={() => reset([name])}>
          <p>It goes back to its default, and every name is scored again.</p>
        </Ask>
      )}
      {row.from !== 'serve' && (
        <Ask verb="Change" subject={name} onSubmit={save}>
          <p>{capital(meaning)}. Every name is scored again, so some may be listed or come off.</p>
          {isShare ? (
            <Field
              label="Value"
              name="value"
              type="number"
              min={0}
              max={1}
              step="any"
              defaultValue={`${value}`}
              hint="From 0 to 1."
            />
          ) : (
            <Field label="Value" name="value" defaultValue={value} hint="Such as 12h or 14d." />
          )}
        </Ask>
      )}
    </>
  );
}
