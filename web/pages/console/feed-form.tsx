import type { VNode } from 'preact';
import { changedIn, type Input, operate, type RowOf } from '../../lib/admin.js';
import { typeOptions } from '../../lib/format.js';
import { AudienceSelect } from '../../parts/audience.js';
import { Ask } from '../../parts/dialog.js';
import { Check, Field, Optional, Select } from '../../parts/form.js';
import { toast } from '../../parts/toasts.js';
import { LabelSelect, PROTECTS } from './protection.js';

type Feed = RowOf<'feeds list'>;

/**
 * Returns only the settings that were changed. The form shows the feed's URL with its secrets hidden, and that text
 * must never replace the real URL.
 */
function settingsFrom(values: Record<string, string>, feed?: Feed): Omit<Input<'feeds set'>, 'name'> {
  const { confidence, recent_only, restricted, no_header, protects, ...texts } = changedIn(values, {
    ...feed,
    confidence: feed?.own_confidence,
  });
  return {
    ...texts,
    ...(protects === 'candidates' ? { candidates: true, type: undefined } : { protects }),
    ...(confidence && { confidence: Number(confidence) }),
    ...(typeof feed?.own_confidence === 'number' && !values.confidence && { usual_confidence: true }),
    ...(Boolean(recent_only) !== Boolean(feed?.recent_only) && { recent_only: Boolean(recent_only) }),
    ...(restricted && { restricted: true, audience: 'internal', accept_terms: true }),
    ...(no_header && { header: '' }),
  };
}

export function AddFeed(): VNode {
  async function add({ name, url, ...values }: Record<'name' | 'url', string>): Promise<void> {
    await operate('feeds add', { ...settingsFrom(values), name, url });
    toast(`Subscribed to ${name}. Its first pull starts in a moment.`);
  }
  return (
    <Ask verb="Add" words="Add a feed" subject="a feed" onSubmit={add}>
      <Field label="Name" name="name" maxLength={64} />
      <Settings />
    </Ask>
  );
}

export function EditFeed({ feed }: { feed: Feed }): VNode {
  async function save(values: Record<string, string>): Promise<void> {
    await operate('feeds set', { ...settingsFrom(values, feed), name: feed.name });
    toast(`Changed ${feed.name}, and kept its evidence.`);
  }
  return (
    <Ask verb="Change" subject={feed.name} onSubmit={save}>
      <Settings feed={feed} />
    </Ask>
  );
}

function Settings({ feed }: { feed?: Feed }): VNode {
  return (
    <>
      <Field
        label="Address"
        name="url"
        type="url"
        defaultValue={feed?.url ?? ''}
        placeholder="https://"
        hint={
          feed
            ? 'A part that may be a secret is shown as "...". It is kept unless you replace it.'
            : "A list, a TAXII 2.1 collection, or a MISP feed's manifest.json."
        }
      />
      <div class="fields">
        <Select
          label="Type, if it states none"
          name="type"
          options={typeOptions(feed && !feed.type ? 'None' : undefined)}
          value={feed ? (feed.type ?? '') : 'malware'}
        />
        {!feed?.restricted && <AudienceSelect value={feed?.audience} />}
        <Optional label="Pull every" name="interval" defaultValue={feed?.interval} placeholder="1h" />
        <Optional
          label="Confidence"
          name="confidence"
          type="number"
          min={0}
          max={1}
          step="any"
          defaultValue={`${feed?.own_confidence ?? ''}`}
          placeholder="The usual one"
        />
      </div>
      <Optional
        label="Header"
        name="header"
        autocomplete="off"
        placeholder="Name: value"
        hint={
          feed?.has_header
            ? 'It has one, which is never shown. Empty keeps it.'
            : 'For a feed that needs a key. It is never shown again.'
        }
      />
      {feed?.has_header && <Check name="no_header">Stop sending it</Check>}
      <details>
        <summary>More</summary>
        <div class="stack">
          <div class="fields">
            <Optional label="Column" name="column" placeholder="A heading or a number" />
            <Optional label="Encoding" name="encoding" placeholder="UTF-8" />
            <Optional
              label="Age limit"
              name="max_age"
              defaultValue={feed?.max_age ?? ''}
              placeholder="Such as 90d, or 0 for none"
            />
            <Optional label="Key, for abuse.ch" name="key" autocomplete="off" />
            {!feed && (
              <Select
                label="It lists"
                name="protects"
                options={{ '': 'Threats', ...PROTECTS, candidates: 'New names, to screen for watches and campaigns' }}
              />
            )}
            {!feed && <LabelSelect />}
          </div>
          <Check name="recent_only" defaultChecked={feed?.recent_only}>
            It shows only new entries, so what leaves it ages
          </Check>
          {!feed?.restricted && <Check name="restricted">It may not be republished, and I accept its terms</Check>}
        </div>
      </details>
    </>
  );
}
