import { domainToUnicode } from 'node:url';
import { isWithin, lineageOf } from '../../core/domain.js';
import type { ListFormat } from '../../core/list-formats.js';
import type { Overlay } from '../../core/overlay.js';
import { EXCEPTION } from '../../core/overlay.js';
import { CHECK_NAME } from '../../core/test-names.js';
import type { ThreatType } from '../../core/threat.js';

/**
 * The longest name that an RPZ can hold. An owner is `*.`, the name and the zone's origin, in at most 253 characters.
 * The user chooses the origin, so 32 characters are reserved for it.
 */
export const LONGEST_IN_RPZ = 218;
/** Older builds of dnsmasq refuse to start if a label has hyphens in its third and fourth places, as `ab--c` does. */
const RESERVED_HYPHENS = /(?:^|\.)(?!xn)[^.]{2}--/;

export interface Writer {
  line(name: string, type: ThreatType | 'check' | 'local'): string;
  /** The line that allows a name and its subdomains although a parent is blocked. Most formats have no such line. */
  exception?(name: string): string;
  /** Blocks a name below an exception, where `line` alone would not. */
  override?(name: string, allowedBelow: readonly string[]): string;
  /** `serial` is in Unix seconds, and rises with every edition. */
  head?(serial: number): string;
  /** Whether the program that loads the list would fail on this name. */
  breaksOn?(name: string): boolean;
}

export const WRITERS: Record<ListFormat, Writer> = {
  domains: { line: (name) => `${name}\n` },
  hosts: { line: (name) => `0.0.0.0 ${name}\n` },
  adblock: {
    line: (name) => `||${name}^\n`,
    exception: (name) => `@@||${name}^\n`,
    // `important` would also beat an exception below the name, so `denyallow` keeps the rule from matching there.
    override: (name, allowedBelow) =>
      `||${name}^$important${allowedBelow.length > 0 ? `,denyallow=${allowedBelow.join('|')}` : ''}\n`,
  },
  wildcard: {
    line: (name) => `*.${name}\n`,
    // Blocky rejects a whole list once it has met five names with invalid punycode.
    breaksOn: (name) => name.includes('xn--') && domainToUnicode(name) === '',
  },
  // dnsmasq has three ways to block a name. This one is allowed in a servers-file, which is reloaded on SIGHUP.
  dnsmasq: {
    line: (name) => `server=/${name}/\n`,
    exception: (name) => `server=/${name}/#\n`,
    breaksOn: (name) => RESERVED_HYPHENS.test(name),
  },
  unbound: {
    head: () => 'server:\n',
    line: (name) => `local-zone: "${name}." always_nxdomain\n`,
    exception: (name) => `local-zone: "${name}." always_transparent\n`,
  },
  rpz: {
    head: (serial) =>
      `$TTL 60\n@ IN SOA localhost. hostmaster.localhost. ${serial % 2 ** 32} 300 60 2592000 60\n@ IN NS localhost.\n`,
    line: (name) => `${name} CNAME .\n*.${name} CNAME .\n`,
    exception: (name) => `${name} CNAME rpz-passthru.\n*.${name} CNAME rpz-passthru.\n`,
    breaksOn: (name) => name.length > LONGEST_IN_RPZ,
  },
  suricata: { line: (name) => `${Buffer.from(name).toString('base64')}\n` },
  zeek: {
    head: () => '#fields\tindicator\tindicator_type\tmeta.source\tmeta.desc\n',
    line: (name, type) => `${name}\tIntel::DOMAIN\treefbell\t${type}\n`,
  },
  // The dnset format. RFC 5782 requires the entry `test`. It has no leading dot, so it covers no subdomains.
  rbldnsd: { head: () => '$TTL 60\n:127.0.0.2:Listed by Reefbell\ntest\n', line: (name) => `.${name}\n` },
};

/** The lines before the threats: the format's header and the check name. The plain list has neither. */
export function openingOf(format: ListFormat, serial: number): string {
  const { head, line } = WRITERS[format];
  return format === 'domains' ? '' : `${head?.(serial) ?? ''}${line(CHECK_NAME, 'check')}`;
}

/** The lines for a profile's own names, some of which may be marked as exceptions. */
export function ownLines(format: ListFormat, names: readonly string[], overlay: Overlay): string {
  const { line, exception, override, breaksOn } = WRITERS[format];
  const linesFor = (marked: string): string => {
    const name = marked.replace(EXCEPTION, '');
    if (breaksOn?.(name)) return '';
    if (name !== marked) return exception?.(name) ?? '';
    const isBelowAllow = lineageOf(name).some((parent) => overlay.allows.has(parent));
    const allowedBelow = (): string[] => [...overlay.allows].filter((allow) => isWithin(allow, name));
    return (
      line(name, 'local') + ((isBelowAllow && override?.(name, overlay.isAboveEntry(name) ? allowedBelow() : [])) || '')
    );
  };
  return names.map(linesFor).join('');
}

export function fitsInZone(name: string): boolean {
  return name.replace(EXCEPTION, '').length <= LONGEST_IN_RPZ;
}
