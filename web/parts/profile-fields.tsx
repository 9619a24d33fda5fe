import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Input, RowOf } from '../lib/admin.js';
import { capital, TYPES } from '../lib/format.js';
import { Check, Field, Optional, Select } from './form.js';

type Profile = RowOf<'profiles list'>;

const NO_PARENT = 'none';
export type ProfileValues = Record<string, string>;

export function wordsIn(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

export function filterOf({ type, min_confidence }: Profile): string {
  const types = type.length > 0 && type.length < TYPES.length ? capital(type.join(', ')) : 'All types';
  return min_confidence > 0 ? `${types}, with confidence ${min_confidence} or more` : types;
}

export function settingsIn(values: ProfileValues): Omit<Input<'profiles set'>, 'id'> {
  const { name = '', min_confidence, from = '', notify, clients, parent } = values;
  const inherits = parent !== undefined && parent !== NO_PARENT;
  const type = TYPES.filter((each) => values[each]);
  // The server takes an empty list of types to mean all types, which is the opposite of ticking none.
  if (!inherits && type.length === 0) throw new Error('Choose at least one type');
  return {
    name: name.trim(),
    block_campaigns: Boolean(values.block_campaigns),
    parent,
    ...(!inherits && { type: type.length < TYPES.length ? type : [], min_confidence: Number(min_confidence) }),
    from: wordsIn(from),
    ...(notify !== undefined && { notify: wordsIn(notify) }),
    ...(clients !== undefined && { clients: wordsIn(clients) }),
  };
}

export function ProfileFields({
  profile,
  operator,
  parents,
}: {
  profile: Profile;
  operator: boolean;
  parents: Record<string, string>;
}): VNode {
  const [parent, setParent] = useState(profile.parent ?? NO_PARENT);
  return (
    <>
      <Field label="Name" name="name" defaultValue={profile.name} maxLength={200} />
      {Object.keys(parents).length > 0 && (
        <Select
          label="Parent profile"
          name="parent"
          options={{ [NO_PARENT]: 'None', ...parents }}
          value={parent}
          onChoose={setParent}
        />
      )}
      {parent !== NO_PARENT ? (
        <small>This profile takes its parent's filter, allows and blocks. Its own allows and blocks win.</small>
      ) : (
        <>
          <fieldset class="ticks">
            <legend>Types to block</legend>
            {TYPES.map((type) => (
              <Check key={type} name={type} defaultChecked={profile.type.length === 0 || profile.type.includes(type)}>
                {capital(type)}
              </Check>
            ))}
          </fieldset>
          <Field
            label="Least confidence"
            name="min_confidence"
            type="number"
            min={0}
            max={1}
            step="any"
            defaultValue={`${profile.min_confidence}`}
            hint="From 0 to 1. With 0, every listed name is blocked."
          />
        </>
      )}
      <Check name="block_campaigns" defaultChecked={profile.block_campaigns}>
        Have the filtering resolver also block unlisted names that fit a campaign. Some of those are innocent.
      </Check>
      <Optional
        label="Addresses that need no key"
        name="from"
        defaultValue={profile.from.join(', ')}
        hint="For Unbound: addresses or ranges that may transfer the zone, separated by commas."
      />
      {operator && (
        <Optional
          label="Clients of the server's resolver"
          name="clients"
          defaultValue={profile.clients.join(', ')}
          hint="Addresses or ranges whose queries get this profile's list, separated by commas."
        />
      )}
      {operator && (
        <Optional
          label="Also send NOTIFY to"
          name="notify"
          defaultValue={profile.notify.join(', ')}
          hint="As ADDRESS:PORT, separated by commas. Port 53 of a resolver that transfers is told anyway."
        />
      )}
    </>
  );
}
