import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ThreatType } from '../../../src/client/index.js';
import type { ImportRecord } from '../../../src/contract/dashboard/records.js';
import { change } from '../../lib/api.js';
import { count, typeOptions } from '../../lib/format.js';
import { href } from '../../lib/router.js';
import { Card, Heading, Name } from '../../parts/basics.js';
import { Field, Form, Labelled, Select } from '../../parts/form.js';

export function Add(): VNode {
  const [result, setResult] = useState<ImportRecord>();
  async function submit({ names, type }: Record<'names' | 'type', string>, form: HTMLFormElement): Promise<void> {
    const file = form.querySelector<HTMLInputElement>('[type=file]')?.files?.[0];
    if (Boolean(file) === Boolean(names.trim())) throw new Error('Paste some names or choose a file, but not both');
    setResult(undefined);
    const source = file?.name.slice(0, 200) ?? 'pasted';
    setResult(await change('PUT /app/console/import', { source, type: type as ThreatType }, file ?? new Blob([names])));
  }
  return (
    <div class="narrow">
      <Heading title="Add names">
        Names, URLs, hosts files, CSV, JSON, STIX or MISP. Popular sites among them are held, not listed.
      </Heading>
      <div role="status">{result && <Result {...result} />}</div>
      <Card>
        <Form clears submit="Add" onSubmit={submit}>
          <Labelled label="Paste names">
            {(ids) => <textarea {...ids} class="answer" name="names" rows={8} spellcheck={false} />}
          </Labelled>
          <Field
            label="Or upload a file"
            type="file"
            required={false}
            hint='Up to 32 MB. "reefbell import" takes larger ones.'
          />
          <Select label="Type, for entries that state none" name="type" options={typeOptions()} value="malware" />
        </Form>
      </Card>
    </div>
  );
}

function Result({ format, published, known, held, weak, addresses, skipped, examples, notes }: ImportRecord): VNode {
  const others = Object.entries({
    'were listed already': known,
    held,
    'too weak to list': weak,
    'taken as IP addresses': addresses,
  }).filter(([, amount]) => amount > 0);
  return (
    <Card
      title={`${count(published)} published`}
      aside={<a href={href(held + weak > 0 && published === 0 ? '/console/review' : '/console/threats')}>See them</a>}
    >
      <ul>
        <li>Read as {format}</li>
        {others.map(([words, amount]) => (
          <li key={words}>
            {count(amount)} {words}
          </li>
        ))}
        {Object.entries(skipped).map(([reason, amount]) => (
          <li key={reason}>
            {count(amount)} skipped: {reason}, such as <Name>{examples.skipped[reason]?.[0]?.text}</Name> at line{' '}
            {examples.skipped[reason]?.[0]?.line}
          </li>
        ))}
        {notes.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </Card>
  );
}
