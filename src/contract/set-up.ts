import { hostAndPort } from '../core/endpoint.js';

export const RESOLVERS = [
  'BIND',
  'Unbound',
  'PowerDNS Recursor 5',
  'PowerDNS Recursor 4',
  'Knot Resolver',
  'Pi-hole',
  'AdGuard Home',
  'dnsmasq',
] as const;
export type ResolverName = (typeof RESOLVERS)[number];

/** The fields of a profile that the set-up lines need. The service generates them all, so none needs escaping. */
export interface ProfileSecrets {
  zone: string;
  token: string;
  tsig: { name: string; algorithm: string; secret: string };
  /** The zone server, as HOST:PORT. */
  dns: string | null;
}

export interface Step {
  /** Where the lines go: a file, a section of a file, or a form. Each step of a set-up has a different place. */
  place: string;
  words: string;
  lines: string;
}

export interface SetUp {
  /**
   * How the resolver gets access to the list: by a zone transfer with the TSIG key, by a transfer from one of the
   * profile's `from` addresses, or by a download with the token.
   */
  by: 'key' | 'address' | 'token';
  steps: Step[];
}

interface Service extends ProfileSecrets {
  url: string;
}

/** Returns the steps that make a resolver use a profile's list. `url` is the service's URL, with no final slash. */
export function setUpFor(resolver: ResolverName, profile: ProfileSecrets, url: string): SetUp {
  return SET_UPS[resolver]({ ...profile, url });
}

const SET_UPS: Record<ResolverName, (service: Service) => SetUp> = {
  BIND: bind,
  Unbound: unbound,
  'PowerDNS Recursor 5': powerDnsYaml,
  'PowerDNS Recursor 4': powerDnsLua,
  'Knot Resolver': knot,
  'Pi-hole': piHole,
  'AdGuard Home': adGuard,
  dnsmasq,
};

function listUrl({ url, token }: Service, format: string): string {
  return `${url}/v1/lists/${format}?token=${token}`;
}

function syncStep({ url, token }: Service, format: string, file: string, reload?: string): Step {
  const reloading = reload ? ` \\\n  --reload '${reload}'` : '';
  return {
    place: 'a shell',
    words: "Keep this running on the resolver's machine. It needs Reefbell installed there, and writes the list.",
    lines: `reefbell sync --server ${url} \\\n  --key ${token} \\\n  --format ${format} --output ${file}${reloading}`,
  };
}

function bind(service: Service): SetUp {
  const { zone, tsig, dns } = service;
  const policy: Step = {
    place: 'options',
    words: 'Add this inside the options block, in named.conf.options. Then run "rndc reconfig".',
    // By default BIND holds a change back for a minute, asks a listed name's own servers before it blocks, and doesn't
    // block a signed name for a client that asks for DNSSEC records.
    lines: `response-policy { zone "${zone}"; }\n  min-update-interval 0 qname-wait-recurse no break-dnssec yes;`,
  };
  const zoneStep = (before: string, source: string): Step => ({
    place: 'named.conf.local',
    words: 'Add this to named.conf.local.',
    // Without `allow-query` and `allow-transfer`, any of the resolver's clients could read the list.
    lines: `${before}zone "${zone}" {\n${source}\n  allow-query { none; };\n  allow-transfer { none; };\n  notify no;\n};`,
  });
  if (!dns) {
    const file = `/var/lib/bind/${zone}`;
    const primary = zoneStep('', `  type primary;\n  file "${file}";`);
    return { by: 'token', steps: [syncStep(service, 'rpz', file, `rndc reload ${zone}`), primary, policy] };
  }
  const [host, port] = hostAndPort(dns);
  const secondary = zoneStep(
    `key "${tsig.name}" {\n  algorithm ${tsig.algorithm};\n  secret "${tsig.secret}";\n};\n`,
    `  type secondary;\n  primaries { ${host} port ${port} key "${tsig.name}"; };\n  file "${zone}";\n  min-refresh-time 1;\n  min-retry-time 1;`,
  );
  return { by: 'key', steps: [secondary, policy] };
}

function unbound(service: Service): SetUp {
  const { zone, dns } = service;

  const lines = [
    'server:',
    '  module-config: "respip validator iterator"',
    ...(dns ? [] : ['  tls-system-cert: yes']),
    '  local-zone: "invalid." nodefault',
    // A sensor needs every query so that it can find earlier lookups of a newly listed name. `rpz-log` logs only
    // blocks.
    '  log-queries: yes',
    'rpz:',
    `  name: ${zone}`,
    dns ? `  primary: ${hostAndPort(dns).join('@')}` : `  url: "${listUrl(service, 'rpz')}"`,
    // Without a file, Unbound blocks nothing from a restart until its next transfer.
    `  zonefile: "/var/lib/unbound/${zone}"`,
    '  rpz-log: yes',
  ].join('\n');
  const words = `Add this to unbound.conf, and restart Unbound.${dns ? '' : ' It fetches the list every 5 minutes.'}`;
  return { by: dns ? 'address' : 'token', steps: [{ place: 'unbound.conf', words, lines }] };
}

function powerDnsYaml(service: Service): SetUp {
  const { zone, tsig, dns } = service;
  const file = `/etc/powerdns/${zone}`;
  const source = dns
    ? [
        `name: ${zone}`,
        `addresses: ['${dns}']`,
        `tsig: { name: ${tsig.name}, algo: ${tsig.algorithm}, secret: '${tsig.secret}' }`,
        'refresh: 1',
        'axfrTimeout: 600',
      ]
    : [`name: ${file}`];
  const settings: Step = {
    place: 'reefbell.yml',
    words:
      'For version 5.1 or later: save this as /etc/powerdns/recursor.d/reefbell.yml, and restart the recursor. If your settings name a lua_config_file, choose version 4 here instead.',
    // With the packet cache's default TTL, the recursor would keep giving a cached answer for a newly blocked name.
    lines: `recursor:\n  rpzs:\n    - ${[...source, 'policyName: reefbell'].join('\n      ')}\npacketcache:\n  ttl: 1`,
  };
  return dns
    ? { by: 'key', steps: [settings] }
    : { by: 'token', steps: [syncStep(service, 'rpz', file, 'rec_control reload-lua-config'), settings] };
}

function powerDnsLua(service: Service): SetUp {
  const { zone, tsig, dns } = service;
  const cache: Step = {
    place: 'recursor.conf',
    words: 'Add this to recursor.conf, or cached answers outlast a block. Then restart the recursor.',
    lines: 'packetcache-ttl=1',
  };
  const lua = (lines: string): Step => ({
    place: 'recursor.lua',
    words: 'Add this to the file that lua-config-file names, such as /etc/powerdns/recursor.lua.',
    lines,
  });
  if (!dns) {
    const file = `/etc/powerdns/${zone}`;
    const sync = syncStep(service, 'rpz', file, 'rec_control reload-lua-config');
    return { by: 'token', steps: [sync, lua(`rpzFile("${file}", { policyName = "reefbell" })`), cache] };
  }
  // Before version 5 the recursor doesn't accept NOTIFY, so it must poll. Its default transfer timeout is too short for
  // a million names.
  const lines = `rpzPrimary("${dns}", "${zone}", {
  tsigname = "${tsig.name}",
  tsigalgo = "${tsig.algorithm}",
  tsigsecret = "${tsig.secret}",
  refresh = 1, axfrTimeout = 600, policyName = "reefbell"
})`;
  return { by: 'key', steps: [lua(lines), cache] };
}

function knot(service: Service): SetUp {
  const file = `/var/lib/knot-resolver/${service.zone}`;
  const policy: Step = {
    place: 'kresd.conf',
    words:
      'Add this to kresd.conf, before any rule that forwards, and restart Knot Resolver 5. It needs lua-cqueues to notice changes.',
    lines: [
      `local reefbell = policy.rpz(policy.DENY, '${file}', true)`,
      '-- An allowed name goes on to your other rules, so that it is forwarded as usual.',
      'policy.add(function (request, query)',
      '  local action = reefbell(request, query)',
      '  if action ~= policy.PASS then return action end',
      'end)',
    ].join('\n'),
  };
  return { by: 'token', steps: [syncStep(service, 'rpz', file), policy] };
}

function piHole(service: Service): SetUp {
  const list: Step = {
    place: 'a blocklist',
    words: 'Under Lists, add this address as a blocklist.',
    lines: listUrl(service, 'adblock'),
  };
  const allows: Step = {
    place: 'an allowlist',
    words:
      'Add this address as an allowlist, so that Pi-hole 6 follows the names that this profile allows. Then run "pihole -g".',
    lines: `${listUrl(service, 'adblock')}&only=allows`,
  };
  const cron: Step = {
    place: 'cron',
    words: 'Pi-hole refreshes only weekly, so put this in /etc/cron.d/reefbell.',
    lines: '17 * * * * root /usr/local/bin/pihole -g >/dev/null',
  };
  return { by: 'token', steps: [list, allows, cron] };
}

function adGuard(service: Service): SetUp {
  const words = 'Add this address under Filters, DNS blocklists. Set the filter update interval to 1 hour.';
  return { by: 'token', steps: [{ place: 'DNS blocklists', words, lines: listUrl(service, 'adblock') }] };
}

function dnsmasq(service: Service): SetUp {
  const file = '/etc/reefbell.servers';
  const setting: Step = {
    place: 'dnsmasq.conf',
    words: 'Add this to dnsmasq.conf, and restart dnsmasq.',
    lines: `servers-file=${file}`,
  };
  return { by: 'token', steps: [syncStep(service, 'dnsmasq', file, 'pkill -HUP -x dnsmasq'), setting] };
}
