import { domainToUnicode } from 'node:url';
import { isWithin, siteOf } from '../../core/domain.js';
import { isOneTypoApart, skeletonOf } from '../../core/spelling/skeleton.js';
import { escapeRegExp } from '../../core/text.js';
import { BAIT, BRANDS, CARRIER, EVERYDAY_WORDS, OWN_DOMAINS } from './brands.js';

interface Brand {
  domain: string;
  label: string;
  skeleton: string;
  /**
   * True if the label is long and not an everyday word. It is then also matched inside other words, and with one typo.
   */
  distinctive: boolean;
}

export interface Lookalike {
  /** The part of the name that imitates the brand. */
  host: string;
  reason: string;
  /** True if no innocent explanation is likely, so that this finding alone may list the name. */
  certain: boolean;
  /** A search domain or a proxy could have produced the name, so it counts only if it resolves. */
  mustResolve?: true;
}

const SHORTEST_DISTINCTIVE = 6;

/** Tells whether a name imitates one of some brands. */
export class BrandMatcher {
  private readonly brands: Brand[];
  private readonly own: Set<string>;
  /** A quick first test. Nearly all names contain no brand, and skip the search through each brand. */
  private readonly anyBrand: RegExp;
  /** Indexes brands by their first and last two letters, since a single typo leaves one of those pairs intact. */
  private readonly byEnds = new Map<string, Brand[]>();

  constructor(watched: readonly string[]) {
    this.own = new Set([...BRANDS, ...OWN_DOMAINS, ...watched.map(siteOf)]);
    this.brands = [...watched.map(siteOf), ...BRANDS].map((domain) => {
      const label = domain.slice(0, domain.indexOf('.'));
      return {
        domain,
        label,
        skeleton: skeletonOf(label),
        distinctive: label.length >= SHORTEST_DISTINCTIVE && !EVERYDAY_WORDS.has(label),
      };
    });
    // A letter's look-alike can be punctuation, such as "?" for a glottal stop.
    this.anyBrand = new RegExp(this.brands.map(({ skeleton }) => escapeRegExp(skeleton)).join('|'));
    for (const brand of this.brands.filter(({ distinctive }) => distinctive)) {
      for (const end of endsOf(brand.label)) this.byEnds.set(end, [...(this.byEnds.get(end) ?? []), brand]);
    }
  }

  match(name: string): Lookalike | undefined {
    const site = siteOf(name);
    if (this.own.has(site)) return undefined;
    const label = site.slice(0, site.indexOf('.'));
    const skeleton = name.includes('xn--') ? name.split('.').map(skeletonOf).join('.') : skeletonOf(name);
    const present = this.anyBrand.test(skeleton)
      ? this.brands.filter((brand) => skeleton.includes(brand.skeleton))
      : [];
    // The brand's exact label under another suffix, such as `paypal.de`, most likely belongs to the brand.
    if (present.some((brand) => brand.label === label)) return undefined;

    const found = present.flatMap((brand) => inLabel(site, label, brand) ?? inSubdomain(name, site, brand) ?? []);
    return found.find(({ certain }) => certain) ?? found[0] ?? this.typo(site, label);
  }

  private typo(site: string, label: string): Lookalike | undefined {
    for (const end of endsOf(label)) {
      const brand = this.byEnds.get(end)?.find((candidate) => isOneTypoApart(candidate.label, label));
      if (brand) return { host: site, reason: `one typo away from ${brand.domain}`, certain: false };
    }
    return undefined;
  }
}

function endsOf(label: string): string[] {
  return [`${label.slice(0, 2)}<`, `>${label.slice(-2)}`];
}

/** A short or everyday brand must stand as a word of its own, or `chase` would be found in `purchase`. */
function mentions(skeleton: string, brand: Brand): boolean {
  if (brand.distinctive) return skeleton.includes(brand.skeleton);
  return (
    skeleton.split(/[.\d-]+/).includes(brand.skeleton) ||
    (brand.label.length > 3 && skeleton.startsWith(brand.skeleton))
  );
}

function inLabel(site: string, label: string, brand: Brand): Lookalike | undefined {
  const skeleton = skeletonOf(label);
  const shown = label.startsWith('xn--') ? domainToUnicode(label) : label;
  // An accent, or an l in place of an i, may be an honest spelling. A letter from another alphabet, or a digit among
  // letters, is almost always a disguise.
  const disguised =
    /[^\p{Script=Latin}\p{M}\d-]|[\u0131\u0250-\u02af]/u.test(shown) ||
    (brand.label.length > 4 && /[a-z]\d|\d[a-z]/.test(shown));
  if (skeleton === brand.skeleton) {
    return { host: site, reason: `written to look like ${brand.domain}`, certain: disguised || brand.distinctive };
  }
  if (!mentions(skeleton, brand)) return undefined;
  const misspelled = !shown.includes(brand.label);
  const bait = BAIT.exec(shown.replace(brand.label, ' '))?.[0];
  if (bait) {
    const reason = `${misspelled ? 'a look-alike of ' : ''}${brand.domain}'s name with the bait "${bait}"`;
    return { host: site, reason, certain: misspelled && (disguised || brand.distinctive) };
  }
  return label.includes(brand.domain.replaceAll('.', '-'))
    ? { host: site, reason: `${brand.domain} with a hyphen for its dot`, certain: false }
    : undefined;
}

function inSubdomain(name: string, site: string, brand: Brand): Lookalike | undefined {
  if (name === site || isWithin(name, brand.domain)) return undefined;
  const at = `.${name}`.indexOf(`.${brand.domain}`);
  const rest = name.slice(at + brand.domain.length);
  if (at >= 0 && /^[.-]/.test(rest)) {
    const reason = `${brand.domain} in front of another domain`;
    return CARRIER.test(rest)
      ? undefined
      : { host: name, reason, certain: /log-?[io]n|sign-?in|verif/.test(rest), mustResolve: true };
  }
  const subdomain = name.slice(0, -site.length - 1);
  const bait = mentions(skeletonOf(subdomain), brand) ? BAIT.exec(name.replace(brand.label, ' '))?.[0] : undefined;
  return bait
    ? { host: name, reason: `${brand.domain}'s name with the bait "${bait}"`, certain: false, mustResolve: true }
    : undefined;
}
