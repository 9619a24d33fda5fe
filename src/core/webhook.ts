import type { Plan } from './plans.js';
import { DAY, HOUR, MINUTE, SECOND } from './time.js';

export const WEBHOOK_EVENTS = ['threat.added', 'threat.removed', 'alert', 'alert.withheld', 'watch.match'] as const;
export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];
/** The event that a delivery is about. Any webhook can also be sent a test. */
export type DeliveryType = WebhookEvent | 'test';

export const WEBHOOK_STYLES = ['json', 'slack', 'teams', 'discord', 'ntfy'] as const;
export type WebhookStyle = (typeof WEBHOOK_STYLES)[number];

const CHAT_HOSTS: [host: RegExp, style: WebhookStyle][] = [
  [/^hooks\.slack\.com$/, 'slack'],
  [/\.(?:webhook\.office|api\.powerplatform)\.com$/, 'teams'],
  [/(?:^|\.)discord(?:app)?\.com$/, 'discord'],
  [/^ntfy\.sh$/, 'ntfy'],
];

/** Returns the default message style for a URL. A chat service gets its own style, because it refuses any other. */
export function usualStyle({ hostname }: URL): WebhookStyle {
  return CHAT_HOSTS.find(([host]) => host.test(hostname))?.[1] ?? 'json';
}

export const PLAN_WEBHOOKS: Record<Plan, number> = { free: 2, pro: 20, enterprise: 100 };

export function isThreatEvent(event: DeliveryType): boolean {
  return event.startsWith('threat.');
}

export function isAlertEvent(event: DeliveryType): boolean {
  return event.startsWith('alert');
}

/** The waits between attempts to deliver a message. They add up to about three days. */
const RETRY_WAITS: readonly number[] = [
  ...[3 * SECOND, 10 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 4 * HOUR],
  ...Array.from({ length: 8 }, () => 8 * HOUR),
];
export const LONGEST_WAIT: number = DAY;

/** How long to wait after this many failures in a row, or undefined when it is time to give up. */
export function retryWait(failures: number, retryAfter: string, now: number): number | undefined {
  const wait = RETRY_WAITS[failures - 1];
  const asked = /^\d+$/.test(retryAfter) ? Number(retryAfter) * SECOND : Date.parse(retryAfter) - now;
  return wait && Math.max(wait, Math.min(asked || 0, LONGEST_WAIT));
}
