import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { changedIn, type Input, type Output, operate } from '../../lib/admin.js';
import { typeOptions } from '../../lib/format.js';
import { href } from '../../lib/router.js';
import { AudienceSelect } from '../../parts/audience.js';
import { Card, Heading } from '../../parts/basics.js';
import { Check, Form, Optional, Select } from '../../parts/form.js';
import { toast } from '../../parts/toasts.js';
import { ImportSummary, totalOf } from './import-summary.js';
import { fileIn, PasteOrFile } from './paste-or-file.js';

type Values = Record<
  'type' | 'audience' | 'family' | 'tags' | 'ends' | 'column' | 'encoding' | 'ignore_tlp' | 'name',
  string
>;

interface Preview {
  input: Input<'import'>;
  file: File;
  summary: Output<'import'>;
  /** Whether Apply has been pressed. If so, the server may have stored the names even if no answer came. */
  isSent?: boolean;
}

function commaList(text: string): string[] {
  return text.split(',').flatMap((word) => word.trim() || []);
}

function inputFrom({ type, audience, family, tags, ends, column, encoding, ignore_tlp }: Values): Input<'import'> {
  return {
    ...changedIn<Input<'import'>>({ type, audience, column, encoding, valid_until: ends && `${ends}T23:59:59Z` }),
    family: commaList(family),
    tag: commaList(tags),
    ignore_tlp: ignore_tlp ? true : undefined,
  };
}

export function Add(): VNode {
  const [preview, setPreview] = useState<Preview>();
  const [added, setAdded] = useState<Output<'import'>>();
  async function look(values: Values, form: HTMLFormElement): Promise<void> {
    const file = fileIn(form, values.name.trim() || undefined);
    const input = { ...inputFrom(values), file_name: file.name };
    setPreview({ input, file, summary: await operate('import', { ...input, dry_run: true }, file) });
  }
  async function apply(shown: Preview): Promise<void> {
    setPreview({ ...shown, isSent: true });
    // Reuse the source name from the preview. If the answer is lost and the user presses Apply again, the second import
    // then goes to the same source instead of making another.
    const summary = await operate('import', { ...shown.input, source: shown.summary.source }, shown.file);
    setAdded(summary);
    toast(`Added as the source ${summary.source}.`, async () => {
      await operate('sources remove', { name: summary.source });
      setAdded(undefined);
      setPreview(undefined);
    });
  }
  return (
    <div class="narrow">
      <Heading title="Add names">
        Names, URLs and addresses, in a list, a table, a report, a saved mail, STIX or MISP. You see what would happen
        first.
      </Heading>
      <div role="status">
        {added ? (
          <ImportSummary summary={added}>
            <div class="buttons">
              <a class="button primary" href={href('/console/threats', { source: added.source })}>
                See them
              </a>
              {totalOf(added, 'held') + totalOf(added, 'weak') > 0 && (
                <a class="button" href={href('/console/review', { source: added.source })}>
                  See the names that were not listed
                </a>
              )}
              <button
                type="button"
                onClick={() => {
                  setAdded(undefined);
                  setPreview(undefined);
                }}
              >
                Add more
              </button>
            </div>
          </ImportSummary>
        ) : (
          preview && (
            <ImportSummary summary={preview.summary} isSent={preview.isSent}>
              <Form
                submit="Apply"
                onSubmit={() => apply(preview)}
                beside={
                  <button type="button" onClick={() => setPreview(undefined)}>
                    Back
                  </button>
                }
              />
            </ImportSummary>
          )
        )}
      </div>
      {/* The form is only hidden, so Back restores its values. It can't be edited while the preview is shown. */}
      {!added && (
        <div hidden={Boolean(preview)}>
          <Card>
            <Form submit="Preview" onSubmit={look}>
              <Fields />
            </Form>
          </Card>
        </div>
      )}
    </div>
  );
}

function Fields(): VNode {
  return (
    <>
      <PasteOrFile />
      <div class="fields">
        <Optional label="Name, for a paste" name="name" maxLength={100} placeholder="Optional, such as Ticket 4711" />
        <Select label="Type, for entries that state none" name="type" options={typeOptions()} value="malware" />
        <AudienceSelect />
        <Optional label="Family" name="family" placeholder="Optional" />
        <Optional label="Tags" name="tags" placeholder="Optional, with commas between" />
        <Optional label="End date" name="ends" type="date" hint="Its last day, in UTC. Without one it ages as usual." />
        <Optional label="Column" name="column" hint="A table's column of names, by heading or number." />
      </div>
      <details>
        <summary>More</summary>
        <div class="stack">
          <Optional label="Encoding" name="encoding" placeholder="UTF-8" />
          <Check name="ignore_tlp">Disregard TLP markings, since the data is mine</Check>
        </div>
      </details>
    </>
  );
}
