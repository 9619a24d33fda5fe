import type { VNode } from 'preact';
import type { AccountRecord } from '../../../src/contract/dashboard/records.js';
import { operationsOf, type RowOf } from '../../lib/admin.js';
import { counted, deviceText, exactTime } from '../../lib/format.js';
import { OUTCOMES } from '../../lib/outcomes.js';
import { EvidenceLink } from '../../parts/allow.js';
import { Badge, Copyable, Kind, Name } from '../../parts/basics.js';
import { ContextRows } from '../../parts/context.js';
import { Action, toast } from '../../parts/toasts.js';

interface Props {
  alert: RowOf<'alerts list'>;
  account: AccountRecord;
}

export function AlertItem({ alert, account }: Props): VNode {
  const title = titleOf(alert);
  const { domain, client_count, devices, first_seen, last_seen } = alert;
  const [first, last] = [exactTime(first_seen), exactTime(last_seen)];
  const pressing = alert.urgent && !alert.handled;
  return (
    <li class="alert" data-urgent={pressing}>
      <div class="heading">
        <div class="buttons">
          <h2>{domain ? <Name>{domain}</Name> : title}</h2>
          {alert.urgent && <Badge tone={pressing ? 'bad' : undefined}>urgent</Badge>}
          {alert.handled && <Badge tone="good">handled</Badge>}
          {alert.type && <Kind type={alert.type} />}
        </div>
        <div class="buttons actions">
          {account.operator && domain && <EvidenceLink domain={domain} />}
          {alert.may_handle && <Mark alert={alert} account={account} />}
        </div>
      </div>
      <div class="halves">
        <dl>
          <dt>Outcome</dt>
          <dd>{OUTCOMES[alert.outcome].meaning}</dd>
          <dt>Site</dt>
          <dd>
            {alert.sensor_name ?? alert.sensor}
            {(account.operator || alert.email !== account.email) && (
              <span class="muted"> · {alert.email ?? 'the operator'}</span>
            )}
          </dd>
          <dt>Activity</dt>
          <dd>
            {counted(alert.count, 'lookup')}
            {client_count > 0 && ` by ${counted(client_count, 'client')}`}
          </dd>
          {devices.length > 0 && (
            <>
              <dt>{devices.length > 1 ? 'Devices' : 'Device'}</dt>
              <dd>
                <Name>{devices.map(deviceText).join(', ')}</Name>
              </dd>
            </>
          )}
          <dt>When</dt>
          <dd>
            <time dateTime={first_seen}>{first}</time>
            {last !== first && (
              <>
                {' '}
                to <time dateTime={last_seen}>{last}</time>
              </>
            )}
          </dd>
          <ContextRows families={alert.families} tags={[]} references={alert.references} />
        </dl>
        <div class="next">
          <p>
            <strong>What to do.</strong> {alert.advice}
          </p>
          {devices.length === 0 && (
            <>
              <small>To name the device, run this on the sensor's machine, with its own --state:</small>
              <Copyable label={`the command for ${title}`} text={alert.command} />
            </>
          )}
        </div>
      </div>
    </li>
  );
}

function titleOf({ domain, domain_count }: Props['alert']): string {
  return domain ?? counted(domain_count ?? 0, 'withheld name');
}

function Mark({ alert, account }: Props): VNode {
  const { id, handled } = alert;
  const title = titleOf(alert);
  const { operate } = operationsOf(account);
  const close = (): Promise<unknown> => operate('alerts close', { id });
  const reopen = (): Promise<unknown> => operate('alerts reopen', { id });
  return handled ? (
    <Action label={`Reopen ${title}`} onClick={() => reopen().then(() => toast(`Reopened ${title}.`, close))}>
      Reopen
    </Action>
  ) : (
    <Action
      label={`Mark as handled: ${title}`}
      onClick={() => close().then(() => toast(`Marked ${title} as handled. New activity opens it again.`, reopen))}
    >
      Mark as handled
    </Action>
  );
}
