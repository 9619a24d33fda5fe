import type { Made } from '../../core/principal.js';
import type { DeliveryType, WebhookStyle } from '../../core/webhook.js';

/** A webhook's URL and secrets aren't hashed, because each delivery needs them. */
export interface Webhook extends Made {
  id: string;
  /** Null if the webhook belongs to the operator. */
  accountId: string | null;
  /** The events that the webhook is told of, separated by spaces. */
  events: string;
  /** The kinds of threat that the webhook is told of, separated by spaces. Null if its owner has named none. */
  kinds: string | null;
  style: WebhookStyle;
  /** Empty if the webhook was given no name. */
  name: string;
  /** Null while the webhook is enabled. */
  disabledReason: string | null;
  /** How far the webhook has got through the log, the alerts and its owner's watch matches. */
  epoch: string;
  threatsAfter: number;
  alertsAfter: number;
  matchesAfter: number;
  /** Null unless a message is pending. */
  nextAttemptAt: number | null;
  failures: number;
  failingSince: number | null;
  /** Why and when the webhook last missed threat events. After a gap, its events no longer add up to the list. */
  gap: 'audience' | 'retention' | 'restore' | null;
  gapAt: number;
  createdAt: number;
  url: string;
  secret: string;
  oldSecret: string | null;
  oldUntil: number;
  /** As JSON: the message that is being delivered. It is stored before it is first sent. */
  pending: string | null;
}

export interface WebhookAttempt {
  webhookId: string;
  number: number;
  messageId: string;
  type: DeliveryType;
  at: number;
  status: number | null;
  duration: number;
  /** Null if the message was delivered. */
  error: string | null;
}

/** Counts test messages by owner, so that deleting and adding a webhook doesn't reset the limit. */
export interface WebhookTests {
  /** An account's id, or OPERATOR. */
  owner: string;
  minute: number;
  amount: number;
}
