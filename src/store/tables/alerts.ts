import type { AlertOutcome, MailChoice, Outcome } from '../../core/alert.js';
import type { Audience } from '../../core/audience.js';
import type { ThreatType } from '../../core/threat.js';

export interface Alert {
  id: number;
  sensorId: string;
  /** An account's id, or OPERATOR. */
  owner: string;
  /** The list that its sensor read. */
  audience: Audience;
  /** Both are empty where the outcome is `withheld`. */
  domain: string;
  type: ThreatType | '';
  /** The threat's, so that what a source said can be hidden later. */
  basis: string;
  outcome: AlertOutcome;
  urgency: number;
  count: number;
  clientCount: number;
  /** For `withheld`: how many names it stands for. */
  domainCount: number;
  /** These three as JSON. `clients` has every shared address, and `devices` those that came with a name. */
  clientNumbers: string;
  clients: string;
  devices: string;
  firstSeen: number;
  lastSeen: number;
  createdAt: number;
  handled: 0 | 1;
}

export interface SensorDay {
  sensorId: string;
  day: number;
  /** Uptime is in milliseconds. */
  counter: `blocks:${ThreatType}` | `alerts:${Outcome}` | 'urgent' | 'minor' | 'uptime';
  amount: number;
}

/** A person's choice of mail, and how far through their alerts the mail has got. `accountId` is the person's id. */
export interface Mailing {
  accountId: string;
  choice: MailChoice;
  sentUpTo: number;
  digestUpTo: number;
  /** The last mail that went at once, and how many such have come close together. */
  sentAt: number;
  streak: number;
}

/** When someone was last told that a sensor is silent or a feed stale. */
export interface Notice {
  subject: string;
  at: number;
}

/** The sites' word that a name may be innocent. It is shown while the name or a parent is listed. */
export interface Doubt {
  domain: string;
  kind: 'blocked' | 'allowed';
  why: string;
  since: number;
  dismissed: 0 | 1;
}

/** A device at a sensor's site has asked for this unlisted name, or for a subdomain of it. See asked-names.ts. */
export interface AskedName {
  domain: string;
  sensorId: string;
  lastAt: number;
}
