import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Badge, Card, Kind, Name, Time, When } from '../../parts/basics.js';
import { ContextRows } from '../../parts/context.js';
import { Field, Form } from '../../parts/form.js';
import { Action } from '../../parts/toasts.js';
import { addEntry, removeEntry } from './change-entry.js';
import type { ProfileProps } from './props.js';
import { mayChange } from './props.js';

export function Why(props: ProfileProps): VNode {
  const [name, setName] = useState('');
  return (
    <Card title="Why is this blocked for us?">
      <Form<'name'> inline submit="Check" onSubmit={(values) => setName(values.name.trim())}>
        <Field label="Name or URL to check" name="name" placeholder="www.example.org" maxLength={2000} />
      </Form>
      {name && (
        <div class="stack" aria-live="polite">
          <Answer key={name} name={name} onName={setName} {...props} />
        </div>
      )}
    </Card>
  );
}

function Answer({ name, onName, ...props }: ProfileProps & { name: string; onName(name: string): void }): VNode {
  return (
    <When loaded={props.api.useOperation('profiles explain', { id: props.profile.id, domain: name }, 2000)}>
      {({ domain, blocked, blocked_www, why, threat, context, entry, decided_by }) => (
        <>
          <p>
            <Name>{domain}</Name> <Badge tone={blocked ? 'bad' : 'good'}>{blocked ? 'blocked' : 'not blocked'}</Badge>
          </p>
          <p>{why}</p>
          {threat && (
            <dl>
              <dt>Listed name</dt>
              <dd>
                <Name>{threat.domain}</Name>
              </dd>
              <dt>Type</dt>
              <dd>
                <Kind type={threat.type} />
              </dd>
              <dt>Confidence</dt>
              <dd>{threat.confidence.toFixed(2)}</dd>
              <dt>Listed</dt>
              <dd>
                <Time at={threat.timestamp} />
              </dd>
              <ContextRows {...context} />
            </dl>
          )}
          {blocked && !entry && threat && threat.domain !== domain && (
            <p class="muted">
              Allowing it opens only this name and its subdomains. The rest of <Name>{threat.domain}</Name> stays
              blocked.
            </p>
          )}
          {blocked_www && (
            <div class="buttons">
              <Action onClick={() => onName(blocked_www)}>Check {blocked_www}</Action>
            </div>
          )}
          {blocked && (threat || entry) && mayChange(props.profile) && (
            <div class="buttons">
              {entry?.kind === 'block' && decided_by?.id === props.profile.id ? (
                <Action primary onClick={() => removeEntry(props, entry)}>
                  Remove this network's block
                </Action>
              ) : (
                <Action primary onClick={() => addEntry(props, 'allow', domain)}>
                  Allow for this network
                </Action>
              )}
            </div>
          )}
        </>
      )}
    </When>
  );
}
