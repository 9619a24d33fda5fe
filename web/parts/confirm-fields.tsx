import type { VNode } from 'preact';
import type { PersonRecord } from '../../src/contract/dashboard/records.js';
import { Field } from './form.js';

export function CodeField(): VNode {
  return (
    <Field
      label="Code"
      name="code"
      autocomplete="one-time-code"
      maxLength={50}
      hint="From your authenticator app, or one of your recovery codes."
    />
  );
}

/** The password, and the second factor's code if there is one, with which a person confirms a sensitive change. */
export function ConfirmFields({ person }: { person: PersonRecord }): VNode {
  return (
    <>
      <Field label="Your password" name="password" type="password" autocomplete="current-password" />
      {person.has_second_factor && <CodeField />}
    </>
  );
}
