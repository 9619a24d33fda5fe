import type { VNode } from 'preact';
import { Labelled, Optional } from '../../parts/form.js';

export function PasteOrFile({ rows = 8 }: { rows?: number }): VNode {
  return (
    <>
      <Labelled label="Paste names">
        {(ids) => <textarea {...ids} class="answer" rows={rows} spellcheck={false} />}
      </Labelled>
      <Optional label="Or upload a file" type="file" hint="Up to 1 GB." />
    </>
  );
}

/** Returns the chosen file or the pasted text from a form's `PasteOrFile` fields, as a file in both cases. */
export function fileIn(form: HTMLFormElement, pasteName: string = 'pasted'): File {
  const file = form.querySelector<HTMLInputElement>('[type=file]')?.files?.[0];
  const pasted = form.querySelector('textarea')?.value ?? '';
  if (Boolean(file) === Boolean(pasted.trim())) throw new Error('Paste some names or choose a file, but not both');
  return file ?? new File([pasted], pasteName.replaceAll('/', '-'));
}
