import { siteOf } from './domain.js';

export type Reputation = 'shared' | 'dangerous' | 'suspicious' | 'unknown';

/** Anyone can point a domain at an innocent address, so DNS answers alone take this many unrelated threats. */
const UNRELATED_THREATS = 3;

/** Gathers what is known of one address. */
export class AddressFacts {
  /** The time of the latest evidence or link, or 0 for none. */
  lastSeen: number = 0;
  isListed: boolean = false;
  private isTied: boolean = false;
  private readonly sites = new Set<string>();

  see(time: number): void {
    this.lastSeen = Math.max(this.lastSeen, time);
  }

  get isDangerous(): boolean {
    return this.isListed || this.isTied || this.sites.size >= UNRELATED_THREATS;
  }

  /** An active threat is linked to it. */
  addThreat(domain: () => string, isTied: boolean): void {
    this.isTied ||= isTied;
    if (!this.isDangerous) this.sites.add(siteOf(domain()));
  }

  reputation(isShared: boolean): Reputation {
    return isShared ? 'shared' : this.isDangerous ? 'dangerous' : this.lastSeen > 0 ? 'suspicious' : 'unknown';
  }
}
