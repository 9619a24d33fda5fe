import { existingAccount, normaliseEmail } from '../../access/accounts.js';
import { adviceFor, hitsCommand, URGENT } from '../../core/alert.js';
import { Failure, Forbidden } from '../../core/failure.js';
import { isAtLeast } from '../../core/principal.js';
import { printable } from '../../core/text.js';
import { alertNumberIn, alertRecord, missingAlert, type ShownAlert, withContext } from '../../publish/alerts.js';
import type { AlertReader } from '../../store/alerts.js';
import {
  type AlertFilter,
  alertsByUrgency,
  alertsOfAccounts,
  EVERY_ALERT,
  findAlert,
  OPERATOR,
  setHandled,
} from '../../store/alerts.js';
import { mailingOf } from '../../store/mailings.js';
import { readState } from '../../store/state.js';
import { type Handlers, type OperationContext, PAGE_SIZE, pageFrom } from './handler.js';
import { callingPerson } from './owner.js';
import type { Permit } from './permission.js';
import { roleForAlert } from './targets.js';

function placeIn(after: string | undefined): AlertFilter['after'] {
  const [, urgency, id] = /^(\d{1,2})_(\d{1,15})$/.exec(after ?? '') ?? [];
  if (after && !id) throw new Failure('after must be the "next" of an earlier page.');
  return id ? { urgency: Number(urgency), id: Number(id) } : undefined;
}

function detailOf(alert: ShownAlert, permit: Permit) {
  return {
    ...alertRecord(alert),
    sensor_name: alert.sensorName,
    email: alert.email,
    references: [...alert.context.references],
    urgent: alert.urgency >= URGENT,
    handled: alert.handled === 1,
    may_handle: isAtLeast(roleForAlert(permit, alert.owner === OPERATOR ? null : alert.owner), 'technician'),
    advice: adviceFor(alert.type, alert.outcome),
    command: hitsCommand(alert.sensorId, alert.domain),
  };
}

/** Members of an operator's account may read every account's alerts. Naming an account narrows the list to that one. */
function readerOf({ listed, grants, isAdmin }: Permit, email: string | undefined): AlertReader {
  if (!listed || (email === undefined && listed.includes(null))) return EVERY_ALERT;
  const ids = listed.filter((id) => id !== null);
  return isAdmin
    ? { owners: { public: [], internal: ids } }
    : alertsOfAccounts(ids.flatMap((id) => grants.get(id)?.account ?? []));
}

function mark(id: string, handled: 0 | 1, context: OperationContext) {
  return context.write(async (session) => {
    const found = await findAlert(session, EVERY_ALERT, alertNumberIn(id));
    const [alert] = await withContext(session, found ? [{ ...found, handled }] : []);
    if (!alert || alertRecord(alert).id !== id) throw missingAlert(id);
    await setHandled(session, alert.id, handled);
    context.note(`${alert.domain || 'withheld names'} (${id})`);
    return detailOf(alert, context.permit);
  });
}

export const alertHandlers = {
  async 'alerts list'({ sensor, email, handled, withheld, after, limit = PAGE_SIZE }, context) {
    const { store } = context.ingest;
    const filter: AlertFilter = {
      handled: handled ? 1 : 0,
      sensorId: sensor && printable(sensor),
      after: placeIn(after),
    };
    const only = withheld || context.isCommand ? undefined : 'named';
    const rows = await alertsByUrgency(store, { ...readerOf(context.permit, email), only }, filter, limit + 1);
    return pageFrom(
      rows,
      limit,
      ({ urgency, id }) => `${urgency}_${id}`,
      (await withContext(store, rows)).map((alert) => detailOf(alert, context.permit)),
    );
  },

  'alerts close': ({ id }, context) => mark(id, 1, context),
  'alerts reopen': ({ id }, context) => mark(id, 0, context),

  async 'alerts mail'({ email, send }, context) {
    const { store } = context.ingest;
    const isAnothers = email !== undefined && normaliseEmail(email) !== context.principal.person?.email;
    const isSharedKey =
      context.principal.via === 'live key' && context.principal.person?.id !== context.principal.accountId;
    if (isSharedKey || (isAnothers && !context.permit.isAdmin))
      throw new Forbidden('Each person chooses their own mail.');
    const account = await (isAnothers ? existingAccount(store, email) : callingPerson(store, context));
    if (!send) return { email: account.email, send: (await mailingOf(store, account.id)).choice };
    await context.write(async (session) => {
      const mailing = await mailingOf(session, account.id);
      // Alerts that arrived while mail was turned off are not sent when it is turned on again.
      const { lastAlertId } = await readState(session);
      const skipped = mailing.choice === 'none' ? { sentUpTo: lastAlertId, digestUpTo: lastAlertId } : {};
      await session.upsert('mailings', [{ ...mailing, ...skipped, choice: send }]);
      context.note(`${account.email}: ${send}`);
    });
    return { email: account.email, send };
  },
} satisfies Partial<Handlers>;
