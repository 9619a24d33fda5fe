import { lineageOf, parentOf, suffixOf } from './domain.js';
import type { GuardRule } from './guard.js';
import { type Hold, isSoft, TOP_SITES } from './hold.js';
import { builtInKnowledge } from './known/index.js';
import { institutionSuffixOf } from './known/institutions.js';

/** Labels that are a platform's own hosts, although they look like tenants. */
const SERVICE_LABELS = new Set(
  'www api cdn static assets app admin login accounts mail smtp ns1 ns2 support help status docs blog'.split(' '),
);

/**
 * A set of protected names. `below` maps each parent to one such name, since blocking the parent would block it too.
 */
class Names {
  readonly exact = new Set<string>();
  readonly below = new Map<string, string>();

  add(name: string): void {
    this.exact.add(name);
    for (const parent of lineageOf(parentOf(name) ?? '')) if (!this.below.has(parent)) this.below.set(parent, name);
  }
}

interface BuiltIn {
  /** Sites, shared hosts and platforms. */
  names: Names;
  /** Hosts that many people share by path. They have no tenants, whatever the Public Suffix List says. */
  sharedHosts: Set<string>;
  /** Sites that many pages load scripts from. That is only weak evidence of innocence, so their hold is soft. */
  embedded: Names;
  /** Maps each platform to the number of labels below it that are still its own, such as a region, before tenants. */
  platforms: Map<string, number>;
}

let builtIn: BuiltIn | undefined;

function loadBuiltIn(): BuiltIn {
  const known = builtInKnowledge();
  const loaded: BuiltIn = {
    names: new Names(),
    embedded: new Names(),
    sharedHosts: new Set(known.sharedHosts),
    platforms: new Map(),
  };
  for (const name of known.embedded) loaded.embedded.add(name);
  for (const name of [...known.sites, ...known.sharedHosts]) loaded.names.add(name);
  for (const pattern of known.platforms) {
    const name = pattern.replaceAll('*.', '');
    loaded.platforms.set(name, Math.max((pattern.length - name.length) / 2, loaded.platforms.get(name) ?? 0));
    loaded.names.add(name);
  }
  return loaded;
}

/** The popular sites and platforms that must not be listed: the built-in ones, and some of the operator's. */
export class ProtectedNames {
  private readonly builtIn: BuiltIn;
  private readonly protectedNames = new Names();
  private readonly lesserSites = new Names();
  private readonly ranks = new Map<string, number>();
  private readonly platforms = new Set<string>();

  constructor(rules: readonly GuardRule[]) {
    builtIn ??= loadBuiltIn();
    this.builtIn = builtIn;
    const own = rules.filter(({ kind }) => kind === 'site' || kind === 'platform');
    // The best rank goes first, so that a parent's hold names the most popular site below it.
    for (const { kind, value, rank = 0 } of own.sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0))) {
      (rank > TOP_SITES ? this.lesserSites : this.protectedNames).add(value);
      if (rank && !this.ranks.has(value)) this.ranks.set(value, rank);
      if (kind === 'platform') this.platforms.add(value);
    }
  }

  /** Whether a name's subdomains belong to other people than the name does. */
  hasTenants(domain: string): boolean {
    return this.builtIn.platforms.has(domain) || this.platforms.has(domain) || suffixOf(`x.${domain}`) === domain;
  }

  /** Why this normalised domain must stay off the list, or undefined if it may be listed. */
  holdOn(domain: string): Hold | undefined {
    const lineage = lineageOf(domain);
    const { names, embedded } = this.builtIn;
    const firm = this.holdBy([names, this.protectedNames], domain, lineage);
    if (firm) return this.withRank(firm);
    const lesser = this.softHoldBy(this.lesserSites, domain, lineage);
    if (lesser) return this.withRank({ reason: 'ranked site', because: lesser });
    const suffix = institutionSuffixOf(domain);
    if (suffix) return { reason: 'institution', because: suffix };
    const site = this.softHoldBy(embedded, domain, lineage);
    return site ? { reason: 'embedded site', because: site } : undefined;
  }

  private withRank(hold: Hold): Hold {
    const rank = this.ranks.get(hold.because) ?? 0;
    return rank > 0 && rank > TOP_SITES === isSoft(hold) ? { ...hold, rank } : hold;
  }

  /**
   * Checks one of the softly protected lists. The firm lists are passed along too, to show which parents are platforms.
   */
  private softHoldBy(sites: Names, domain: string, lineage: string[]): string | undefined {
    if (!sites.below.has(domain) && !lineage.some((name) => sites.exact.has(name))) return undefined;
    return this.holdBy([sites, this.builtIn.names, this.protectedNames], domain, lineage)?.because;
  }

  private holdBy(lists: readonly Names[], domain: string, lineage: string[]): Hold | undefined {
    const bare = domain.startsWith('www.') ? domain.slice(4) : domain;
    const named = protects(lists, domain)
      ? domain
      : bare !== domain && protects(lists, bare)
        ? bare
        : lists.find(({ below }) => below.has(domain))?.below.get(domain);
    if (named) return { reason: 'protected', because: named };
    if (bare !== domain && suffixOf(domain) === bare) return { reason: 'protected', because: bare };
    return this.holdByParent(lists, domain, lineage);
  }

  /**
   * Uses the nearest protected parent to decide whether a name is a platform's tenant or a protected site's own host.
   */
  private holdByParent(lists: readonly Names[], domain: string, lineage: string[]): Hold | undefined {
    for (const [depth, parent] of lineage.entries()) {
      if (depth === 0 || !protects(lists, parent)) continue;
      const nearerSuffix = (suffixOf(domain) ?? '').length - parent.length;
      if (nearerSuffix > 0) return undefined;
      if (this.builtIn.sharedHosts.has(parent)) return { reason: 'protected', because: parent };

      const ownLabels = this.builtIn.platforms.get(parent) ?? (this.platforms.has(parent) ? 0 : undefined);
      if (ownLabels === undefined && nearerSuffix < 0) return { reason: 'popular site', because: parent };
      const isOwnHost = depth <= (ownLabels ?? 0) || (depth === 1 && SERVICE_LABELS.has(domain.split('.', 1)[0] ?? ''));
      return isOwnHost ? { reason: 'protected', because: parent } : undefined;
    }
    return undefined;
  }
}

function protects(lists: readonly Names[], name: string): boolean {
  return lists.some(({ exact }) => exact.has(name));
}
