import type { AlertOutcome, MailChoice, Outcome } from '../../core/alert.js';
import type { Audience } from '../../core/audience.js';
import type { ThreatType } from '../../core/threat.js';

export interface Alert {
  id: number;
  sensorId: string;
  /** An account's id, or OPERATOR. */
  owner: string;
  /** The audience of the list that the alert's sensor was using. */
  audience: Audience;
  /** The domain and the type are empty in a `withheld` alert. */
  domain: string;
  type: ThreatType | '';
  /**
   * The sources behind the threat's listing, so that their details can be hidden if a source later becomes internal.
   */
  basis: string;
  outcome: AlertOutcome;
  urgency: number;
  count: number;
  clientCount: number;
  /** The number of names that a `withheld` alert stands for. */
  domainCount: number;
  /**
   * The next three fields are JSON. `clients` has every address that the sensor shared, and `devices` has the addresses
   * that came with a device's name.
   */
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
  /** What `amount` counts. For `uptime`, the amount is in milliseconds. */
  counter: `blocks:${ThreatType}` | `alerts:${Outcome}` | 'urgent' | 'minor' | 'uptime';
  amount: number;
}

/** A person's choice of alert mail, and the last alert that was mailed to them. `accountId` is the person's id. */
export interface Mailing {
  accountId: string;
  choice: MailChoice;
  sentUpTo: number;
  digestUpTo: number;
  /** When the last immediate mail was sent, and how many immediate mails have been sent in quick succession. */
  sentAt: number;
  streak: number;
}

/** When someone was last told that a sensor is silent or a feed stale. */
export interface Notice {
  subject: string;
  at: number;
}

/** A sign from sensors' sites that a listed name may be innocent. It is shown while the name or a parent is listed. */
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
