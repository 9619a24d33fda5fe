import type { KindName } from '../../core/kinds/names.js';
import { isOperators } from '../../core/principal.js';
import { words } from '../../core/text.js';
import { DAY, isoTime, isoTimeOrNull } from '../../core/time.js';
import { isThreatEvent, type WebhookEvent } from '../../core/webhook.js';
import type { Session } from '../../store/store.js';
import type { Webhook, WebhookAttempt } from '../../store/tables/webhooks.js';
import { attemptsOf, countWebhooks, type OwnedWebhook } from '../../store/webhooks.js';

const GAP_SHOWN: number = 7 * DAY;
const GAPS: Record<NonNullable<Webhook['gap']>, string> = {
  audience: "the account's audience changed",
  retention: 'it was further behind than the log is kept',
  restore: 'the service was restored from a backup',
};

export function mayHaveThreats(webhook: OwnedWebhook): boolean {
  return isOperators(webhook) || (webhook.plan ?? 'free') !== 'free';
}

export function eventsOf({ events }: Webhook): WebhookEvent[] {
  return words(events) as WebhookEvent[];
}

export function kindsOf({ kinds }: Webhook): KindName[] | undefined {
  return kinds ? (words(kinds) as KindName[]) : undefined;
}

function warningFor(webhook: OwnedWebhook, now: number): string | null {
  if (webhook.suspended) return 'Nothing is sent while the account is suspended.';
  if (!eventsOf(webhook).some(isThreatEvent)) return null;
  if (!mayHaveThreats(webhook)) return 'Threat events need the Pro or Enterprise plan, and are not being sent.';
  return webhook.gap && now - webhook.gapAt < GAP_SHOWN
    ? `It may have missed changes up to ${isoTime(webhook.gapAt)}, because ${GAPS[webhook.gap]}. If you keep a copy of the list, fetch it again.`
    : null;
}

/**
 * Returns the last few characters of a URL, to tell webhooks apart. The path may be a secret, so at most a quarter of
 * it is shown.
 */
function endingOf(url: string): string {
  const { pathname, search } = new URL(url);
  const rest = pathname + search;
  return rest.slice(rest.length - Math.min(4, Math.floor(rest.length / 4)));
}

export async function webhookRecord(session: Session, webhook: OwnedWebhook, now: number) {
  const enabled = webhook.disabledReason === null;
  return {
    id: webhook.id,
    url: new URL(webhook.url).origin,
    name: webhook.name,
    url_ending: endingOf(webhook.url),
    email: webhook.email,
    events: eventsOf(webhook),
    kind: kindsOf(webhook) ?? null,
    style: webhook.style,
    enabled,
    disabled_reason: webhook.disabledReason,
    warning: warningFor(webhook, now),
    failing_since: isoTimeOrNull(webhook.failingSince),
    last_error: (await attemptsOf(session, webhook.id, 1))[0]?.error ?? null,
    next_attempt_at: enabled ? isoTimeOrNull(webhook.nextAttemptAt) : null,
    created_at: isoTime(webhook.createdAt),
  };
}

export function deliveryRecord({ messageId, type, at, status, duration, error }: Omit<WebhookAttempt, 'number'>) {
  return { id: messageId, type, time: isoTime(at), delivered: error === null, status, duration_ms: duration, error };
}

export async function webhookStates(session: Session): Promise<Record<string, number>> {
  const counted = (await countWebhooks(session)).map(({ state, amount }) => [state, amount]);
  return { working: 0, failing: 0, off: 0, ...Object.fromEntries(counted) };
}
