import { Type } from '@sinclair/typebox';
import { MAIL_CHOICES, OUTCOMES } from '../../core/alert.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { AlertRecord } from '../alerts.js';
import { choice } from '../common.js';
import {
  FLAG,
  flag,
  NUMBER,
  NUMBER_OR_NULL,
  operation,
  optional,
  PAGING,
  pageOf,
  TEXT,
  TEXT_OR_NULL,
  TEXTS,
  text,
} from './fields.js';

const Alert = Type.Object({
  ...AlertRecord.properties,
  sensor_name: TEXT_OR_NULL,
  email: TEXT_OR_NULL,
  references: TEXTS,
  urgent: FLAG,
  handled: FLAG,
  may_handle: flag("Whether the caller's role may close and reopen the alert."),
  advice: TEXT,
  command: Type.String({ description: "Names the device, on the sensor's machine." }),
});

function countsBy<Key extends string>(keys: readonly Key[]) {
  return Type.Object(Object.fromEntries(keys.map((key) => [key, NUMBER])) as Record<Key, typeof NUMBER>);
}

const Totals = { blocks: countsBy(THREAT_TYPES), alerts: countsBy(OUTCOMES) };
const email = text("the account's address", 254);
const sensor = text("only this sensor's, by its id");
const id = text("the alert's id");
const send = choice(MAIL_CHOICES, {
  description: '"urgent" sends those at once and the rest daily; or "all" at once, "daily" or "none"',
});

export const ALERT_OPERATIONS = {
  'alerts list': operation(
    'show the open alerts, the most urgent first',
    {
      ...optional({
        sensor,
        email,
        handled: flag('those that were handled instead'),
        withheld: flag('also those for lookups that a site counted and did not name'),
      }),
      ...PAGING,
    },
    pageOf(Alert),
  ),
  'alerts close': operation('mark an alert as handled, until there is new activity', { id }, Alert),
  'alerts reopen': operation('mark an alert as open again', { id }, Alert),
  'alerts mail': operation(
    'show or choose when a person is mailed their alerts',
    optional({ email: text("for an operator: the person's address", 254), send }),
    Type.Object({ email: TEXT, send }),
  ),
  'alerts summary': operation(
    "show a month's blocks, alerts and uptime, for a site or an account",
    optional({ month: text('such as 2027-01; this month by default', 7), sensor, email }),
    Type.Object({
      month: TEXT,
      ...Totals,
      sites: Type.Array(
        Type.Object({
          sensor: TEXT,
          name: TEXT,
          email: TEXT_OR_NULL,
          ...Totals,
          /** From 0 to 1. Null for a sensor that has never reported its health. */
          uptime: NUMBER_OR_NULL,
        }),
      ),
      csv: Type.String({ description: 'The sites, for a spreadsheet.' }),
    }),
  ),
};
