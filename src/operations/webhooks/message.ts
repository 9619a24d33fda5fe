import { newSecret } from '../../access/secrets.js';
import type { AnyThreat } from '../../contract/common.js';
import { adviceFor, describeOutcome, subjectOf } from '../../core/alert.js';
import { plural } from '../../core/text.js';
import { isoTime } from '../../core/time.js';
import type { DeliveryType, WebhookStyle } from '../../core/webhook.js';
import { alertRecord, type ShownAlert } from '../../publish/alerts.js';
import type { WatchOwner } from '../../store/watches.js';
import type { ShownMatch } from '../watch-matches.js';
import { describeMatch, matchRecord } from '../watch-matches.js';
import { chatBody } from './chat.js';

export interface Message<Type extends DeliveryType = DeliveryType> {
  id: string;
  type: Type;
  body: string;
}

const NAMES_IN_CHAT = 10;

function message<Type extends DeliveryType>(
  style: WebhookStyle,
  type: Type,
  time: number,
  data: object,
  lines: string[],
): Message<Type> {
  const body = style === 'json' ? JSON.stringify({ type, timestamp: isoTime(time), data }) : chatBody(style, lines);
  return { id: newSecret('msg_'), type, body };
}

export function threatsMessage<Type extends 'threat.added' | 'threat.removed'>(
  style: WebhookStyle,
  type: Type,
  time: number,
  threats: readonly AnyThreat[],
): Message<Type> {
  const isAdded = type === 'threat.added';
  return message(style, type, time, { threats }, [
    `Reefbell ${isAdded ? 'listed' : 'removed'} ${plural(threats.length, threats[0]?.kind ? 'threat' : 'name')}:`,
    ...threats
      .slice(0, NAMES_IN_CHAT)
      .map(({ domain, value = domain, type, status }) => `${value} (${isAdded ? type : status})`),
    ...(threats.length > NAMES_IN_CHAT ? [`and ${threats.length - NAMES_IN_CHAT} more`] : []),
  ]);
}

export function alertMessage(style: WebhookStyle, alert: ShownAlert): Message<'alert' | 'alert.withheld'> {
  const { sensorName, sensorId, type, context, outcome, count, clientCount } = alert;
  return message(
    style,
    outcome === 'withheld' ? 'alert.withheld' : 'alert',
    alert.createdAt,
    { alert: alertRecord(alert) },
    [
      `Reefbell alert at ${sensorName ?? sensorId}`,
      `${subjectOf(alert, context.families.slice(0, 3))} ${describeOutcome(outcome)}.`,
      `${plural(count, 'lookup')}${clientCount > 0 ? ` by ${plural(clientCount, 'client')}` : ''}.`,
      adviceFor(type, outcome),
    ],
  );
}

export function matchesMessage(
  style: WebhookStyle,
  watcher: WatchOwner,
  matches: readonly ShownMatch[],
): Message<'watch.match'> {
  return message(
    style,
    'watch.match',
    matches.at(-1)?.createdAt ?? 0,
    { matches: matches.map((match) => matchRecord(watcher, match)) },
    [
      `Reefbell found ${plural(matches.length, 'name')} like a watched domain:`,
      ...matches.slice(0, NAMES_IN_CHAT).map(describeMatch),
      ...(matches.length > NAMES_IN_CHAT ? [`and ${matches.length - NAMES_IN_CHAT} more`] : []),
    ],
  );
}

export function testMessage(style: WebhookStyle, now: number): Message {
  return message(style, 'test', now, {}, ['This is a test from Reefbell.']);
}
