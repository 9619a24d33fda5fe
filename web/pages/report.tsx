import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ask } from '../lib/api.js';
import type { PageProps } from '../lib/page.js';
import { Card, Heading } from '../parts/basics.js';
import { Contact } from '../parts/contact.js';
import { Field, Form, Labelled, Select } from '../parts/form.js';

const TYPES = {
  phishing: 'Phishing: steals logins',
  malware: 'Malware: harmful files',
  botnet: 'Botnet: controls machines',
  exploit: 'Exploit: attacks software',
};

export function Report({ site, query }: PageProps): VNode {
  const [sent, setSent] = useState(false);
  async function send({ type, ...values }: Record<'domain' | 'type' | 'message', string>): Promise<void> {
    setSent(false);
    await ask('POST /app/report', { ...values, type: type as keyof typeof TYPES });
    setSent(true);
  }
  return (
    <div class="narrow">
      <Heading title="Report a malicious site">A report blocks nothing by itself. The operator decides.</Heading>
      <Card>
        <Form
          clears
          submit="Send report"
          onSubmit={send}
          beside={<span role="status">{sent && 'Thank you. Your report was received.'}</span>}
        >
          <Field
            label="Domain, URL or address"
            name="domain"
            defaultValue={query.name}
            maxLength={2000}
            hint="For a page or a file on a well-known site, give the whole link. What is listed already, or allowed, is passed over."
          />
          <Select label="What it does" name="type" options={TYPES} />
          <Labelled label="What did you see? (optional)" hint="Only the operator sees it.">
            {(ids) => <textarea {...ids} name="message" rows={4} maxLength={500} />}
          </Labelled>
        </Form>
      </Card>
      <Contact site={site} />
    </div>
  );
}
