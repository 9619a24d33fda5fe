import { parse } from 'tldts';

const OPTIONS = { allowPrivateDomains: true, extractHostname: false, detectIp: false, validateHostname: false };
const REGISTRY_OPTIONS = { ...OPTIONS, allowPrivateDomains: false };

/** The public suffix of a lower-case ASCII name, or undefined if its top-level domain doesn't exist. */
export function suffixOf(name: string): string | undefined {
  const { publicSuffix, isIcann, isPrivate } = parse(name, OPTIONS);
  const known = isIcann || isPrivate || publicSuffix === 'test' || publicSuffix === 'example';
  return known && publicSuffix ? publicSuffix : undefined;
}

/** Returns the name that a registry sold, ignoring platforms. For example, `user.github.io` gives `github.io`. */
export function registeredNameOf(name: string): string | undefined {
  const { domain, publicSuffix, isIcann } = parse(name, REGISTRY_OPTIONS);
  return isIcann || publicSuffix === 'test' || publicSuffix === 'example' ? (domain ?? undefined) : undefined;
}

/** Returns the registry's suffix, ignoring platforms. For example, `user.github.io` gives `io`, and not `github.io`. */
export function registrySuffixOf(name: string): string | undefined {
  const { publicSuffix, isIcann } = parse(name, REGISTRY_OPTIONS);
  return isIcann ? (publicSuffix ?? undefined) : undefined;
}

/** The part that someone registered: the public suffix and one more label. */
export function siteOf(name: string): string {
  return parse(name, OPTIONS).domain ?? name;
}

export function parentOf(name: string): string | undefined {
  const dot = name.indexOf('.');
  return dot < 0 ? undefined : name.slice(dot + 1);
}

/** The name and its parents, without the top-level domain: `a.b.test` gives `a.b.test` and `b.test`. */
export function lineageOf(name: string): string[] {
  const names: string[] = [];
  for (let next: string | undefined = name; next?.includes('.'); next = parentOf(next)) names.push(next);
  return names;
}

export function isWithin(name: string, parent: string): boolean {
  return name === parent || name.endsWith(`.${parent}`);
}

/** `a.b.test` as `test.b.a.`, so that in sorted order a name's subdomains come right after it. */
export function treeKeyOf(name: string): string {
  let key = '';
  for (let start = 0, dot = 0; dot >= 0; start = dot + 1) {
    dot = name.indexOf('.', start);
    key = `${name.slice(start, dot < 0 ? undefined : dot)}.${key}`;
  }
  return key;
}
