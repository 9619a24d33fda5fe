import { remember } from '../../core/collections.js';
import { siteOf } from '../../core/domain.js';
import { Guard } from '../../core/guard.js';
import { normalise } from '../../core/normalise.js';
import type { Site } from './events.js';
import type { RequestContext } from './web-lines.js';

/** Scanners, and the harvesters that site owners most often turn away. Search engines and archives are not here. */
export const UNWANTED_AGENT: RegExp =
  /\b(?:masscan|zgrab|nikto|sqlmap|nuclei|nmap|wpscan|acunetix|dirbuster|gobuster|ZmEu|MJ12bot|AhrefsBot|SemrushBot|DotBot|BLEXBot|MegaIndex|Bytespider|DataForSeoBot|serpstatbot|EmailCollector)\b/i;

const SPAM_WORDS =
  /semalt|buttons-for|(?:free|best|get|buy|cheap)-[a-z-]{0,20}(?:seo|traffic|buttons|backlinks)|seo-(?:offer|solution|platform)|viagra|cialis\b/;
const ASSET = /\.(?:css|js|png|jpe?g|gif|svg|ico|webp|avif|woff2?)(?:\?|$)/i;
const API = /^[^?]*(?:\/(?:api|graphql|v\d)(?:[/?]|$)|\.json(?:\?|$))/;
const REPEATS = 3;
const KEPT = 20_000;

/**
 * Tells referrer spam from a real link. A spammer asks for one page again and again under one referrer, and never
 * for its images or styles. Real referrers are the site's own business, and are not reported.
 */
export class Referrers {
  private readonly visits = new Map<string, number>();
  private readonly browsers = new Map<string, true>();
  private readonly ownSites = new Map<string, true>();
  private readonly paths = new Map<string, true>();
  private guard: Guard | undefined;

  constructor(private readonly site: Pick<Site, 'isHome'>) {}

  /** The referrer's host, if this request shows it to be spam. */
  spamIn({ client, request, status, referrer, agent, virtualHost }: RequestContext): string | undefined {
    const [method, path = ''] = request.split(' ', 2);
    const isAsset = ASSET.test(path);
    // These requests show a real browser. A page's script calls an API with the page as its referrer, and a 304 means
    // that the client has a cache.
    const isBrowser = isAsset || API.test(path) || status === '304' || (method !== 'GET' && method !== 'HEAD');
    if (isBrowser) remember(this.browsers, client, true, KEPT);
    if (!isAsset) remember(this.paths, path, true, KEPT);
    const [, host = '', page = ''] = /^https?:\/\/([^/?#]+)([^#]*)/i.exec(referrer) ?? [];
    const result = normalise(host);
    if (result.kind !== 'domain') return undefined;

    // A log seldom names its own site. A referrer is taken for that site if it leads to assets or has a path served
    // here.
    const site = siteOf(result.subject);
    const isOwn = isAsset || (page.length > 1 && this.paths.has(page)) || site === siteOf(virtualHost ?? '');
    if (isOwn) remember(this.ownSites, site, true, KEPT);
    if (this.ownSites.has(site) || /bot|spider|crawl|slurp/i.test(agent)) return undefined;

    const key = `${client} ${result.subject} ${path}`;
    const visits = (this.visits.get(key) ?? 0) + 1;
    remember(this.visits, key, visits, KEPT);
    if (!SPAM_WORDS.test(result.subject) && (visits < REPEATS || this.browsers.has(client))) return undefined;
    // The pages that the site's own users came from are as private as their DNS lookups.
    if (this.site.isHome(client)) return undefined;
    this.guard ??= new Guard([]);
    return this.guard.check(result.subject) ? undefined : result.subject;
  }
}
