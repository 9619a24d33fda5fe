import { adviceFor, describeDevice, describeOutcome, hitsCommand, subjectOf } from '../../core/alert.js';
import { defang } from '../../core/defang.js';
import { plural } from '../../core/text.js';
import { isoTime } from '../../core/time.js';
import type { ShownAlert } from '../../publish/alerts.js';
import { devicesOf } from '../../publish/alerts.js';
import type { Letter } from './postbox.js';

export const MOST_IN_A_MAIL: number = 20;

function siteOf({ sensorName, sensorId }: ShownAlert): string {
  return defang(sensorName ?? sensorId);
}

function paragraphOf(alert: ShownAlert): string {
  const { domain, type, outcome, count, clientCount, firstSeen, lastSeen, context } = alert;
  const devices = devicesOf(alert).map(describeDevice);
  const who = clientCount > 0 ? ` by ${plural(clientCount, 'client')}` : '';
  const when = count > 1 ? `from ${isoTime(firstSeen)} to ${isoTime(lastSeen)}` : `at ${isoTime(lastSeen)}`;
  return [
    `At ${siteOf(alert)}, ${defang(subjectOf(alert, context.families))} ${describeOutcome(outcome)}.`,
    `${plural(count, 'lookup')}${who}, ${when}.`,

    ...context.references.slice(0, 1).map((reference) => `Reference: ${defang(reference)}`),
    adviceFor(type, outcome),
    devices.length > 0
      ? `Devices: ${defang(devices.join(', '))}`
      : `To name the device, on the sensor's machine and with its own --state: ${hitsCommand(alert.sensorId, domain && `'${defang(domain)}'`)}`,
  ].join('\n  ');
}

/** Writes a mail about `total` alerts, of which `alerts` holds the most urgent. */
export function alertLetter(alerts: readonly ShownAlert[], total: number, isDigest: boolean, url: string): Letter {
  const [first] = alerts;
  const others = total > 1 ? `, and ${plural(total - 1, 'more alert')}` : '';
  return {
    subject:
      isDigest || !first
        ? `Reefbell's daily digest: ${plural(total, 'alert')}`
        : `Reefbell: ${defang(subjectOf(first, []))}${first.domain && ' was'} asked for at ${siteOf(first)}${others}`,
    paragraphs: [
      ...alerts.map(paragraphOf),
      ...(total > alerts.length
        ? [`There are ${plural(total - alerts.length, 'more alert')}, none of them more urgent.`]
        : []),
      `All alerts, and your choice of mail: ${url}/alerts`,
    ],
  };
}
