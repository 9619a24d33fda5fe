import { parentOf, siteOf } from './domain.js';
import { namesIn } from './known/index.js';
import { PLATFORMS } from './known/platforms.js';

/** A host name, split where its ownership changes. For `www.login.shop.co.uk` the parts are `login`, `shop` and `co.uk`. */
export interface HostParts {
  /** What the site's owner put in front, without a leading `www`. It may be empty. */
  subdomain: string;
  /** The one label that someone registered, or was given by a platform. */
  label: string;
  /** A public suffix, or a platform such as `pages.dev`. */
  suffix: string;
}

const LEADING_WWW = /^www\d?(?:\.|$)/;

let platforms: Set<string> | undefined;

function knownPlatforms(): Set<string> {
  platforms ??= new Set(namesIn(PLATFORMS).filter((name) => !name.includes('*')));
  return platforms;
}

/** Returns undefined for a name that is itself a public suffix. */
export function partsOfHost(name: string): HostParts | undefined {
  let site = siteOf(name);
  // The Public Suffix List lacks many platforms, whose tenants are separate sites all the same.
  for (let tenant = name; tenant.length > site.length; tenant = parentOf(tenant) ?? '')
    if (knownPlatforms().has(parentOf(tenant) ?? '')) site = tenant;
  const dot = site.indexOf('.');
  if (dot < 0) return undefined;
  const subdomain = name.slice(0, Math.max(0, name.length - site.length - 1)).replace(LEADING_WWW, '');
  return { subdomain, label: site.slice(0, dot), suffix: site.slice(dot + 1) };
}

/** Whether a service hands out the names under a suffix. A registry's suffix starts with a short label, such as the `co` of `co.uk`. */
export function isPlatform(suffix: string): boolean {
  return suffix.indexOf('.') > 3 || knownPlatforms().has(suffix);
}
