import type { Device } from './observation.js';
import { plural } from './text.js';
import type { ThreatType } from './threat.js';

export const OUTCOMES = ['blocked', 'reached', 'earlier', 'detected'] as const;
export type Outcome = (typeof OUTCOMES)[number];
/** A `withheld` alert stands for lookups whose names the sensor didn't send, or that the server had no room for. */
export type AlertOutcome = Outcome | 'withheld';

/** Which alerts are mailed. With `urgent`, urgent alerts are sent at once and the rest in a daily digest. */
export const MAIL_CHOICES = ['urgent', 'all', 'daily', 'none'] as const;
export type MailChoice = (typeof MAIL_CHOICES)[number];

/** An alert with at least this urgency should be looked at the same day. */
export const URGENT: number = 5;

/** A botnet name shows an infection even when it is blocked. Any other name does harm only where it was reached. */
const URGENCIES: Record<Exclude<ThreatType, 'crawler'>, Record<Outcome, number>> = {
  botnet: { reached: 10, earlier: 9, detected: 8, blocked: 7 },
  malware: { reached: 7, earlier: 6, detected: 4, blocked: 2 },
  exploit: { reached: 7, earlier: 6, detected: 4, blocked: 2 },
  phishing: { reached: 6, earlier: 5, detected: 3, blocked: 1 },
};

/** Returns undefined for a type that raises no alert. */
export function urgencyOf(type: ThreatType, outcome: Outcome): number | undefined {
  return type === 'crawler' ? undefined : URGENCIES[type][outcome];
}

const OUTCOME_WORDS: Record<AlertOutcome, string> = {
  withheld: 'asked for, and only the site knows which',
  blocked: 'was asked for, and blocked',
  reached: 'was asked for while it was listed, and not seen to be blocked',
  earlier: 'was asked for before it was listed',
  detected: 'was asked for, and a detector at the site found it suspicious',
};

export function describeOutcome(outcome: AlertOutcome): string {
  return OUTCOME_WORDS[outcome];
}

export function adviceFor(type: ThreatType | '', outcome: AlertOutcome): string {
  if (outcome === 'withheld')
    return "The site's hits show which names and devices these were. Many devices asking for one name means an outbreak, or a name that was listed by mistake.";
  if (type === 'botnet')
    return outcome === 'blocked'
      ? 'The device is probably infected, though this contact was stopped. Scan it or reinstall it.'
      : 'Take the device off the network, reinstall it, and change the passwords that were used on it.';
  if (outcome === 'blocked') return 'It was stopped. If it goes on, find out what on the device keeps asking.';
  return type === 'phishing'
    ? "Ask the device's user whether they typed a password or a card number there, and change it if so."
    : 'Scan the device, and look at what it downloaded at that time.';
}

/** The command that shows hits on a sensor's machine. It assumes the state directory that the dashboard suggests. */
export function hitsCommand(sensorId: string, domain: string = ''): string {
  return `reefbell hits --state ./sensor-${sensorId} ${domain}`.trim();
}

/** What an alert is about, as the start of a sentence that `describeOutcome` ends. */
export function subjectOf(
  alert: { domain: string; type: string; domainCount: number },
  families: readonly string[],
): string {
  if (alert.domain) return `${alert.domain} (${[alert.type, ...families].join(', ')})`;
  return plural(alert.domainCount, 'listed name was', 'listed names were');
}

export function describeDevice({ address, name }: Device): string {
  return name ? `${name} (${address})` : address;
}
