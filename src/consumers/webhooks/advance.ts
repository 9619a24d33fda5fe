import { isAlertEvent } from '../../core/webhook.js';

// This file records a webhook's last delivery attempt and picks its next message. The step runs under the write lock,
// so it sees current settings and audiences. If two nodes both think that they lead, the worst result is a repeated
// message.

import { audienceOf } from '../../core/principal.js';
import { isoTime } from '../../core/time.js';
import { isThreatEvent, LONGEST_WAIT, retryWait } from '../../core/webhook.js';
import { eventsOf } from '../../operations/webhooks/records.js';
import type { Sent } from '../../operations/webhooks/send.js';
import type { LogScope } from '../../publish/scope.js';
import type { Session } from '../../store/store.js';
import type { State } from '../../store/tables/state.js';
import { addAttempt, findWebhook, type OwnedWebhook, updateWebhook } from '../../store/webhooks.js';
import { News, type Pending } from './news.js';

export interface Moment {
  session: Session;
  state: State;
  sources: LogScope['sources'];
  now: number;
}

export interface Order {
  id: string;
  /** The attempt that has just ended. */
  sent: Sent | undefined;
  /** False if the attempt should only be recorded, and no further message should be picked. */
  goOn: boolean;
}

export interface Step {
  webhook: OwnedWebhook;
  /** The message to send now, if there is one. */
  message: Pending | undefined;
  /** Whether part of the log is still unread, so that another step may find a message. */
  isBehind: boolean;
}

/** The fields of a webhook that a step can change, apart from its waiting message. */
const PROGRESS = [
  'epoch',
  'threatsAfter',
  'alertsAfter',
  'matchesAfter',
  'nextAttemptAt',
  'failures',
  'failingSince',
  'disabledReason',
  'gap',
  'gapAt',
] as const;

export async function advance(moment: Moment, { id, sent, goOn }: Order): Promise<Step | undefined> {
  const { session, state, now } = moment;
  const webhook = await findWebhook(session, id);
  if (!webhook) return undefined;
  let pending: Pending | undefined = webhook.pending ? JSON.parse(webhook.pending) : undefined;
  if (sent) await addAttempt(session, sent.attempt);
  if (pending && pending.id === sent?.attempt.messageId) {
    if (sent.attempt.error) putOff(webhook, sent, now);
    else {
      webhook[
        isThreatEvent(pending.type) ? 'threatsAfter' : isAlertEvent(pending.type) ? 'alertsAfter' : 'matchesAfter'
      ] = pending.upTo;
      Object.assign(webhook, { failures: 0, failingSince: null, nextAttemptAt: null });
      pending = undefined;
    }
  }

  const wait = (webhook.nextAttemptAt ?? now) - now;
  const isDue = goOn && !webhook.disabledReason && !webhook.suspended && (wait <= 0 || wait > 2 * LONGEST_WAIT);
  if (isDue) {
    pending = await nextMessage(moment, webhook, pending, sent !== undefined && isThreatEvent(sent.attempt.type));
    webhook.nextAttemptAt = pending ? now : null;
  }
  await updateWebhook(session, id, {
    ...Object.fromEntries(PROGRESS.map((field) => [field, webhook[field]])),
    pending: pending ? JSON.stringify(pending) : null,
  });
  return { webhook, message: isDue ? pending : undefined, isBehind: isDue && webhook.threatsAfter < state.head };
}

function putOff(webhook: OwnedWebhook, { attempt, retryAfter }: Sent, now: number): void {
  webhook.failures++;
  webhook.failingSince ??= attempt.at;
  const wait = retryWait(webhook.failures, retryAfter, now);
  webhook.nextAttemptAt = now + (wait ?? 0);
  if (attempt.status === 410) webhook.disabledReason ??= `It answered 410 Gone at ${isoTime(now)}.`;
  if (wait === undefined)
    webhook.disabledReason ??= `Every attempt since ${isoTime(webhook.failingSince)} failed. ${attempt.error}`;
}

/**
 * If the log no longer reaches back to the webhook's cursor, or its owner's audience has changed since, moves the
 * cursor to the first position that the owner may read. Returns whether the cursor moved.
 */
function skipGap(webhook: OwnedWebhook, { epoch, floor }: State, now: number): boolean {
  const audienceFrom = webhook.cursorsFrom ?? 0;
  const from = Math.max(floor, audienceFrom);
  const isStale = webhook.threatsAfter < from;
  // A restore changes the epoch. The cursor needn't move then, because the backup held both the cursor and the log.
  if ((isStale || webhook.epoch !== epoch) && eventsOf(webhook).some(isThreatEvent)) {
    webhook.gap = !isStale ? 'restore' : from === audienceFrom ? 'audience' : 'retention';
    webhook.gapAt = now;
  }
  webhook.epoch = epoch;
  if (isStale) webhook.threatsAfter = from;
  return isStale;
}

async function nextMessage(
  { session, state, sources, now }: Moment,
  webhook: OwnedWebhook,
  pending: Pending | undefined,
  isAlertsTurn: boolean,
): Promise<Pending | undefined> {
  const news = new News(webhook, { session, sources, audience: audienceOf(webhook) }, state);
  const wasStale = skipGap(webhook, state, now);
  if (pending && !(wasStale && isThreatEvent(pending.type)) && (await news.isStillDue(pending))) return pending;
  // Threats take turns with the other events, so that an alert or a match never waits behind a large import.
  const other = async (): Promise<Pending | undefined> => (await news.alert()) ?? news.matches();
  return isAlertsTurn ? ((await other()) ?? news.threats()) : ((await news.threats()) ?? other());
}
