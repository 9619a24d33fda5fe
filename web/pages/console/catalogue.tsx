import type { VNode } from 'preact';
import { changedIn, type Input, operate, type RowOf } from '../../lib/admin.js';
import { counted } from '../../lib/format.js';
import { forPage } from '../../lib/wording.js';
import { Badge, Card } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Field } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';

type Entry = RowOf<'feeds catalogue'>;

async function enable(input: Input<'feeds enable'>): Promise<void> {
  const { enabled } = await operate('feeds enable', input);
  toast(`Enabled ${counted(enabled.length, 'feed')}. Pulling starts in a moment.`);
}

/** Shows the catalogue's feeds that are not enabled yet. */
export function Catalogue({ entries }: { entries: Entry[] }): VNode {
  const bundle = (name: string): Entry[] => entries.filter(({ bundles }) => bundles.includes(name));
  const own = bundle('own-network');
  const bundles = (
    <div class="buttons">
      {bundle('recommended').length > 0 && (
        <Action primary onClick={() => enable({ name: 'recommended' })}>
          Enable recommended feeds
        </Action>
      )}
      {own.length > 0 && (
        <Ask
          verb="Enable"
          words="Enable own-network feeds"
          subject="own-network feeds"
          onSubmit={() => enable({ name: 'own-network', accept_terms: true })}
        >
          <p>
            These large feeds are for your own resolvers. They may not be republished, so only the internal audience
            gets their names. By enabling them you accept their terms:
          </p>
          {own.map(({ name, title, terms }) => (
            <blockquote key={name}>
              <strong>{title}</strong>: {terms}
            </blockquote>
          ))}
        </Ask>
      )}
    </div>
  );
  return (
    <Card title="Catalogue" aside={bundles}>
      <Table
        rows={entries}
        keyOf={({ name }) => name}
        empty="Every feed of the catalogue is on."
        columns={{
          Feed: ({ title }) => <strong>{title}</strong>,
          Gives: ({ gives, advice }) => (
            <>
              {gives}
              {advice && <small>{forPage(advice)}</small>}
            </>
          ),
          Use: ({ use }) => (
            <Badge tone={use === 'recommended' ? 'good' : use === 'restricted' ? 'warn' : undefined}>{use}</Badge>
          ),
          Terms: ({ terms }) => terms.replace(/ \(http.*|\. Read .*/, ''),
          Actions: (entry) => <Enable {...entry} />,
        }}
      />
    </Card>
  );
}

function Enable({ name, title, use, terms, needs_key }: Entry): VNode {
  if (use !== 'restricted')
    return (
      <Action label={`Enable ${title}`} onClick={() => enable({ name })}>
        Enable
      </Action>
    );
  return (
    <Ask
      verb="Enable"
      subject={title}
      onSubmit={(values) => enable({ name, accept_terms: true, ...changedIn<{ key?: string }>(values) })}
    >
      <p>
        It may not be republished, so only the internal audience gets its names. By enabling it you accept its terms:
      </p>
      <blockquote>{terms}</blockquote>
      {needs_key && <Field label="Your key from its publisher" name="key" autocomplete="off" />}
    </Ask>
  );
}
