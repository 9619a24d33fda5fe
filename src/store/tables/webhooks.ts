import type { Made } from '../../core/principal.js';
import type { DeliveryType, WebhookStyle } from '../../core/webhook.js';

/** Its URL and secrets are kept as they are, since each delivery needs them. */
export interface Webhook extends Made {
  id: string;
  /** Null for the operator's own. */
  accountId: string | null;
  /** With spaces between. */
  events: string;
  /** The kinds of threat that it is told of, with spaces between. Null if its owner has named none. */
  kinds: string | null;
  style: WebhookStyle;
  /** Empty if it was given none. */
  name: string;
  /** Null while it is on. */
  disabledReason: string | null;
  /** How far it has got through the log, through the alerts and through its owner's watch matches. */
  epoch: string;
  threatsAfter: number;
  alertsAfter: number;
  matchesAfter: number;
  /** Null unless a message is pending. */
  nextAttemptAt: number | null;
  failures: number;
  failingSince: number | null;
  /** Why its threat events last stopped adding up to the list, and when. */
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
  /** Null if it was delivered. */
  error: string | null;
}

/** Counted for the owner, so that making a webhook anew gives no more. */
export interface WebhookTests {
  /** An account's id, or OPERATOR. */
  owner: string;
  minute: number;
  amount: number;
}
