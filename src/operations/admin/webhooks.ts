import { randomBytes } from 'node:crypto';
import { urlToHttpOptions } from 'node:url';
import { newId } from '../../access/secrets.js';
import { distinct } from '../../core/collections.js';
import { Failure } from '../../core/failure.js';
import { isPaid } from '../../core/plans.js';
import { plural, printable } from '../../core/text.js';
import { floorTo, isoTime, MINUTE, SECOND } from '../../core/time.js';
import {
  isAlertEvent,
  isThreatEvent,
  PLAN_WEBHOOKS,
  usualStyle,
  WEBHOOK_EVENTS,
  type WebhookEvent,
} from '../../core/webhook.js';
import { accountById } from '../../store/accounts.js';
import { OPERATOR } from '../../store/alerts.js';
import { planUseOf } from '../../store/holdings.js';
import { readState } from '../../store/state.js';
import type { Session } from '../../store/store.js';
import type { Webhook } from '../../store/tables/webhooks.js';
import {
  addAttempt,
  allWebhooks,
  attemptsOf,
  countTest,
  deleteWebhook,
  findWebhook,
  type OwnedWebhook,
  updateWebhook,
} from '../../store/webhooks.js';
import { publicAddressesOf } from '../webhooks/destination.js';
import { testMessage } from '../webhooks/message.js';
import { deliveryRecord, eventsOf, mayHaveThreats, webhookRecord } from '../webhooks/records.js';
import { send } from '../webhooks/send.js';
import { existingWebhook } from './find-webhook.js';
import { durationOf, type Handlers } from './handler.js';
import { ownerFor } from './owner.js';

const TESTS_A_MINUTE = 10;
/** `alert.withheld` and `watch.match` have different payloads, so a webhook gets them only if it asks for them. */
const USUAL_EVENTS: readonly WebhookEvent[] = ['threat.added', 'threat.removed', 'alert'];
/** If resolving the URL's host takes longer than this, the URL is accepted. Each delivery checks the host again. */
const LONGEST_LOOKUP: number = 2 * SECOND;

async function detailOf(session: Session, id: string, now: number) {
  const webhook = await existingWebhook(session, id);
  return {
    ...(await webhookRecord(session, webhook, now)),
    secret: webhook.secret,
    old_secret_until: webhook.oldUntil > now ? isoTime(webhook.oldUntil) : null,
    deliveries: (await attemptsOf(session, id)).map(deliveryRecord),
  };
}

function newSigningSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

function urlIn(text: string): URL {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Failure('That is not an http or https URL; give one such as https://example.org/hook.');
  try {
    urlToHttpOptions(url);
  } catch {
    throw new Failure("The URL's user name or password has a stray %; write it as %25.");
  }
  return url;
}

function eventsIn(events: readonly WebhookEvent[], allowsThreats: boolean): string {
  if (events.length === 0) throw new Failure(`A webhook needs an event; give any of ${WEBHOOK_EVENTS.join(', ')}.`);
  if (!allowsThreats && events.some(isThreatEvent))
    throw new Failure('Threat events need the Pro or Enterprise plan; ask for "alert" alone, or upgrade.');
  return WEBHOOK_EVENTS.filter((event) => events.includes(event)).join(' ');
}

/**
 * Returns the changes that give a webhook these events. A newly added kind of event starts from now, with no backlog.
 */
async function withEvents(session: Session, before: OwnedWebhook, events: WebhookEvent[]): Promise<Partial<Webhook>> {
  const { epoch, head, lastAlertId, lastMatchId } = await readState(session);
  const hadThreats = eventsOf(before).some(isThreatEvent);
  return {
    events: eventsIn(events, hadThreats || mayHaveThreats(before)),
    ...(hadThreats ? {} : { epoch, threatsAfter: head }),
    ...(eventsOf(before).some(isAlertEvent) ? {} : { alertsAfter: lastAlertId }),
    ...(eventsOf(before).includes('watch.match') ? {} : { matchesAfter: lastMatchId }),
  };
}

export const webhookHandlers = {
  async 'webhooks list'(_input, { ingest: { store, clock }, permit }) {
    const webhooks = await allWebhooks(store, permit.listed);
    return Promise.all(webhooks.map((own) => webhookRecord(store, own, clock())));
  },

  async 'webhooks add'({ url: text, email, events, kind, style, name = '' }, context) {
    if (context.isDemo) throw new Failure('A demo sends no webhooks.');
    const { store } = context.ingest;
    const url = urlIn(text);
    const { ownerId } = context.permit;
    const isCustomers = ownerId !== null && !(await accountById(store, ownerId ?? ''))?.operator;
    // Resolve the host before the transaction starts, so that the write lock isn't held while a name server answers.
    if (isCustomers) await publicAddressesOf(url, AbortSignal.timeout(LONGEST_LOOKUP));

    return context.write(async (session, now) => {
      const owner = await ownerFor(session, context, email, now);
      if (
        !context.permit.isAdmin &&
        owner &&
        (await planUseOf(session, owner, now)).webhooks >= PLAN_WEBHOOKS[owner.plan]
      )
        throw new Failure(`Your plan has ${plural(PLAN_WEBHOOKS[owner.plan], 'webhook')}; remove one, or upgrade.`);
      const allowsThreats = !owner || isPaid(owner);
      const { epoch, head, lastAlertId, lastMatchId } = await readState(session);
      const id = newId('whk');
      await session.upsert('webhooks', [
        {
          id,
          accountId: owner?.id ?? null,
          url: url.href,
          name: printable(name.trim()),
          ...context.permit.made,
          events: eventsIn(events ?? (allowsThreats ? USUAL_EVENTS : ['alert']), allowsThreats),
          kinds: distinct(kind ?? []).join(' ') || null,
          style: style ?? usualStyle(url),
          secret: newSigningSecret(),
          oldSecret: null,
          oldUntil: 0,
          disabledReason: null,
          epoch,
          threatsAfter: head,
          alertsAfter: lastAlertId,
          matchesAfter: lastMatchId,
          pending: null,
          nextAttemptAt: null,
          failures: 0,
          failingSince: null,
          gap: null,
          gapAt: 0,
          createdAt: now,
        },
      ]);
      context.note(`${url.origin} (${id})${owner ? ` for ${owner.email}` : ''}`);
      return detailOf(session, id, now);
    });
  },

  'webhooks show': ({ id }, context) => detailOf(context.ingest.store, id, context.ingest.clock()),

  'webhooks set': ({ id, events, kind, style, enabled, name }, context) =>
    context.write(async (session, now) => {
      const before = await existingWebhook(session, id);
      const kinds = kind ? distinct(kind).join(' ') || null : before.kinds;
      const isRestyled = (style !== undefined && style !== before.style) || kinds !== before.kinds;
      const changes: Partial<Webhook> = events ? await withEvents(session, before, events) : {};
      if (enabled && before.pending) changes.nextAttemptAt = now;
      if (enabled) Object.assign(changes, { disabledReason: null, failures: 0, failingSince: null });
      if (enabled === false) changes.disabledReason = before.disabledReason ?? 'It was turned off by hand.';
      // Drop the waiting message so that it is built again in the new format. The endpoint might never accept the old
      // one.
      if (isRestyled) Object.assign(changes, { pending: null, nextAttemptAt: null });
      await updateWebhook(session, id, {
        ...changes,
        kinds,
        style: style ?? before.style,
        name: printable(name?.trim() ?? before.name),
      });
      context.note(`${id}: ${JSON.stringify({ events, kind, style, enabled })}`);
      return detailOf(session, id, now);
    }),

  async 'webhooks test'({ id }, context) {
    const webhook = await context.write(async (session, now) => {
      const found = await existingWebhook(session, id);
      if (found.suspended) throw new Failure(`${found.email} is suspended, and is sent nothing.`);
      if (
        (await countTest(session, found.providerId ?? found.accountId ?? OPERATOR, floorTo(now, MINUTE))) >
        TESTS_A_MINUTE
      )
        throw new Failure(`An account may send ${TESTS_A_MINUTE} tests a minute; try again shortly.`);
      context.note(id);
      return found;
    });
    const now = context.ingest.clock();
    const { attempt } = await send(webhook, testMessage(webhook.style, now), now, context.oversight.signal);
    await context.write(async (session) => (await findWebhook(session, id)) && addAttempt(session, attempt));
    return deliveryRecord(attempt);
  },

  'webhooks rotate': ({ id, grace = '24h' }, context) =>
    context.write(async (session, now) => {
      await updateWebhook(session, id, {
        secret: newSigningSecret(),
        oldSecret: (await existingWebhook(session, id)).secret,
        oldUntil: now + durationOf(grace, 'The grace period', 0),
      });
      context.note(id);
      return detailOf(session, id, now);
    }),

  'webhooks remove': ({ id }, context) =>
    context.write(async (session) => {
      context.note(`${new URL((await existingWebhook(session, id)).url).origin} (${id})`);
      await deleteWebhook(session, id);
      return { id };
    }),
} satisfies Partial<Handlers>;
