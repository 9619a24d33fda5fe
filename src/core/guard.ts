import { AddressRanges } from './address.js';
import { lineageOf, parentOf, suffixOf } from './domain.js';
import { builtInKnowledge } from './known/index.js';

export type Protection = 'site' | 'platform' | 'address';

/** One of the operator's rules. A release lets one name past the protections, but never past an allow. */
export interface GuardRule {
  kind: 'allow' | 'release' | Protection;
  value: string;
}

export type HoldReason = 'allowed' | 'protected' | 'popular site' | 'sensor limit';

export interface Hold {
  reason: HoldReason;
  /** The allowed or protected name that stops it. */
  because: string;
}

export function describeHold(domain: string, { reason, because }: Hold): string {
  if (reason === 'sensor limit') return 'its sensor is past its hourly listings';
  if (reason === 'popular site') return `a host of the popular site ${because}`;
  const state = reason === 'allowed' ? 'allowed' : 'protected';
  if (domain === because) return reason === 'allowed' ? 'allowed' : 'a protected name';
  return `${domain.endsWith(`.${because}`) ? 'part of' : 'a parent of'} ${because}, which is ${state}`;
}

/** A platform's own hosts, which look like tenants. */
const SERVICE_LABELS = new Set(
  'www api cdn static assets app admin login accounts mail smtp ns1 ns2 support help status docs blog'.split(' '),
);

/** The rules that keep innocent names off the list. Immutable: build a new one when the rules change. */
export class Guard {
  private readonly allowed = new Set<string>();
  private readonly released = new Set<string>();
  /** Sites, shared hosts and platforms. */
  private readonly protectedNames = new Set<string>();
  /** Hosts that many people share by path. They have no tenants, whatever the Public Suffix List says. */
  private readonly sharedHosts = new Set<string>();
  /** A platform, and how many labels below it are still its own (a region, say) before tenants begin. */
  private readonly platforms = new Map<string, number>();
  private readonly allowedBelow = new Map<string, string>();
  private readonly protectedBelow = new Map<string, string>();
  private readonly sharedAddresses: AddressRanges;

  constructor(rules: readonly GuardRule[]) {
    const known = builtInKnowledge();
    const ranges = [...known.addresses];
    for (const site of known.sites) this.protect(site);
    for (const host of known.sharedHosts) {
      this.protect(host);
      this.sharedHosts.add(host);
    }
    for (const platform of known.platforms) this.addPlatform(platform);
    for (const { kind, value } of rules) {
      if (kind === 'allow') this.add(value, this.allowed, this.allowedBelow);
      else if (kind === 'release') this.released.add(value);
      else if (kind === 'site') this.protect(value);
      else if (kind === 'platform') this.addPlatform(value);
      else ranges.push(value);
    }
    this.sharedAddresses = new AddressRanges(ranges);
  }

  /** Why this normalised domain must stay off the list, if it must. */
  check(domain: string): Hold | undefined {
    const lineage = lineageOf(domain);
    const allowed = lineage.find((name) => this.allowed.has(name)) ?? this.allowedBelow.get(domain);
    if (allowed) return { reason: 'allowed', because: allowed };
    if (this.released.has(domain)) return undefined;

    const bare = domain.startsWith('www.') ? domain.slice(4) : domain;
    const named = this.protectedNames.has(domain)
      ? domain
      : this.protectedNames.has(bare)
        ? bare
        : this.protectedBelow.get(domain);
    if (named) return { reason: 'protected', because: named };
    if (bare !== domain && suffixOf(domain) === bare) return { reason: 'protected', because: bare };
    return this.checkParents(domain, lineage);
  }

  isSharedAddress(address: string): boolean {
    return this.sharedAddresses.has(address);
  }

  /** The nearest parent that is known decides between a tenant and a popular site's own host. */
  private checkParents(domain: string, lineage: string[]): Hold | undefined {
    for (const [depth, parent] of lineage.entries()) {
      if (depth === 0 || !this.protectedNames.has(parent)) continue;
      const nearerSuffix = (suffixOf(domain) ?? '').length - parent.length;
      if (nearerSuffix > 0) return undefined;
      if (this.sharedHosts.has(parent)) return { reason: 'protected', because: parent };

      const ownLabels = this.platforms.get(parent);
      if (ownLabels === undefined && nearerSuffix < 0) return { reason: 'popular site', because: parent };
      const isOwnHost = depth <= (ownLabels ?? 0) || (depth === 1 && SERVICE_LABELS.has(domain.split('.', 1)[0] ?? ''));
      return isOwnHost ? { reason: 'protected', because: parent } : undefined;
    }
    return undefined;
  }

  private protect(name: string): void {
    this.add(name, this.protectedNames, this.protectedBelow);
  }

  private addPlatform(pattern: string): void {
    const name = pattern.replaceAll('*.', '');
    const ownLabels = (pattern.length - name.length) / 2;
    this.platforms.set(name, Math.max(ownLabels, this.platforms.get(name) ?? 0));
    this.protect(name);
  }

  private add(name: string, names: Set<string>, below: Map<string, string>): void {
    names.add(name);
    this.markParents(name, below);
  }

  /** Some consumers block whole subtrees, so a parent is as dangerous to list as the name itself. */
  private markParents(name: string, below: Map<string, string>): void {
    for (const parent of lineageOf(parentOf(name) ?? '')) if (!below.has(parent)) below.set(parent, name);
  }
}
