import { Type } from '@sinclair/typebox';
import { KIND_NAMES } from '../../core/kinds/names.js';
import { WEBHOOK_EVENTS, WEBHOOK_STYLES } from '../../core/webhook.js';
import { choice, KindChoice, orNull } from '../common.js';
import {
  duration,
  FLAG,
  flag,
  listOf,
  NUMBER,
  NUMBER_OR_NULL,
  operation,
  optional,
  TEXT,
  TEXT_OR_NULL,
  TIME,
  TIME_OR_NULL,
  text,
} from './fields.js';
import { owner } from './profiles.js';

const id = text("the webhook's id");

const settings = optional({
  name: text('what to call it', 100, 0),
  events: listOf(choice(WEBHOOK_EVENTS), `any of ${WEBHOOK_EVENTS.join(', ')}, separated by commas`),
  kind: listOf(
    KindChoice,
    `the threats to send: any of ${KIND_NAMES.join(', ')}, separated by commas; domain by default`,
  ),
  style: choice(WEBHOOK_STYLES, {
    description: 'json for a program; slack, teams, discord or ntfy for a chat message',
  }),
});

const Webhook = Type.Object({
  id: TEXT,
  url: Type.String({ description: 'Its scheme, host and port only, since the rest may be a secret.' }),
  name: TEXT,
  url_ending: Type.String({ description: 'A few last characters of the URL, to tell webhooks to one host apart.' }),
  email: TEXT_OR_NULL,
  events: Type.Array(choice(WEBHOOK_EVENTS)),
  kind: orNull(Type.Array(KindChoice)),
  style: choice(WEBHOOK_STYLES),
  enabled: FLAG,
  /** Why the webhook is turned off. */
  disabled_reason: TEXT_OR_NULL,
  /** Why the webhook gets fewer events than it asks for, such as a plan without threat events. */
  warning: TEXT_OR_NULL,
  failing_since: TIME_OR_NULL,
  /** Why the latest delivery failed. A test delivery counts too. */
  last_error: TEXT_OR_NULL,
  next_attempt_at: TIME_OR_NULL,
  created_at: TIME,
});

const Delivery = Type.Object({
  id: Type.String({ description: 'Its webhook-id, which a retry repeats.' }),
  type: choice([...WEBHOOK_EVENTS, 'test'] as const),
  time: TIME,
  delivered: FLAG,
  /** The HTTP status, if there was an answer. */
  status: NUMBER_OR_NULL,
  duration_ms: NUMBER,
  error: TEXT_OR_NULL,
});

const Detail = Type.Object({
  ...Webhook.properties,
  secret: TEXT,
  old_secret_until: TIME_OR_NULL,
  deliveries: Type.Array(Delivery, { description: 'The latest attempts, newest first.' }),
});

export const WEBHOOK_OPERATIONS = {
  'webhooks list': operation('show the webhooks', optional({ email: owner }), Type.Array(Webhook)),
  'webhooks add': operation(
    "send events to a URL from now on; by default, all that the owner's plan has",
    { url: text('an http or https URL', 2000), ...optional({ email: owner }), ...settings },
    Detail,
  ),
  'webhooks show': operation("show a webhook's secret and its recent deliveries", { id }, Detail),
  'webhooks set': operation(
    'change a webhook, or turn it on or off',
    { id, ...settings, ...optional({ enabled: flag('turn it on, to go on from where it stopped') }) },
    Detail,
  ),
  'webhooks test': operation('send a test now, and show how it went', { id }, Delivery),
  'webhooks rotate': operation(
    'give a webhook a new secret',
    { id, ...optional({ grace: duration('how long deliveries are signed with the old one too; 24h by default') }) },
    Detail,
  ),
  'webhooks remove': operation('delete a webhook', { id }, Type.Object({ id: TEXT })),
};
