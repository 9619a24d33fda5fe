import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Site } from '../../src/contract/dashboard/records.js';
import { serviceUrl } from '../lib/page.js';
import { href } from '../lib/router.js';
import { Card, Choices, Copyable } from './basics.js';

interface Addresses {
  list(format: string): string;
  sync(format: string, file: string, reload: string): string;
}

const RECIPES: Record<string, (to: Addresses) => [words: string, lines: string]> = {
  'Pi-hole': ({ list }) => [
    'Add this under Lists. Pi-hole refreshes weekly, so run "pihole -g" hourly from cron.',
    list('adblock'),
  ],
  'AdGuard Home': ({ list }) => [
    'Add this under Filters, DNS blocklists, and set the update interval to 1 hour.',
    list('adblock'),
  ],
  Blocky: ({ list }) => [
    'Add this to config.yml, and the group to clientGroupsBlock.',
    `blocking:\n  denylists:\n    reefbell:\n      - ${list('wildcard')}`,
  ],
  Technitium: ({ list }) => ['Add this under Settings, Blocking.', list('wildcard')],
  OPNsense: ({ list }) => ['Add this under Services, Unbound DNS, Blocklist.', list('wildcard')],
  pfSense: ({ list }) => ['Add this to a DNSBL group of pfBlockerNG.', list('domains')],
  Unbound: ({ list }) => [
    'Add this to unbound.conf.',
    `server:\n  module-config: "respip validator iterator"\n  tls-system-cert: yes\n  local-zone: "invalid." nodefault\nrpz:\n  name: reefbell.rpz\n  rpz-log: yes\n  url: "${list('rpz')}"`,
  ],
  dnsmasq: ({ sync }) => [
    'Set servers-file=/etc/reefbell.servers in dnsmasq.conf, and keep this running.',
    sync('dnsmasq', '/etc/reefbell.servers', 'pkill -HUP -x dnsmasq'),
  ],
  BIND: ({ sync }) => [
    'Make reefbell.rpz a primary zone with this file, name it in response-policy with min-update-interval 0 and break-dnssec yes, and keep this running.',
    sync('rpz', '/var/lib/bind/reefbell.rpz', 'rndc reload reefbell.rpz'),
  ],
};

export function Sinkholes({ site }: { site: Site }): VNode {
  const [chosen, choose] = useState('Pi-hole');
  const url = serviceUrl(site);
  const [words, lines = ''] =
    RECIPES[chosen]?.({
      list: (format) => `${url}/v1/lists/${format}${site.private ? '?token=YOUR_LIST_TOKEN' : ''}`,
      sync: (format, file, reload) =>
        `reefbell sync --server ${url}${site.private ? ' --key YOUR_LIST_TOKEN' : ''} --format ${format} \\\n  --output ${file} --reload '${reload}'`,
    }) ?? [];
  return (
    <Card title="Block them on your network">
      <p>
        For a list of your own, which reaches BIND, Unbound or PowerDNS in seconds,{' '}
        <a href={site.account || site.private ? href('/profiles') : href('/sign-up', { for: 'profile' })}>
          make a profile
        </a>
        . Or use the shared list:
      </p>
      <Choices label="Sinkhole" values={Object.keys(RECIPES)} chosen={chosen} onChoose={choose} />
      <p>{words}</p>
      <Copyable label={`the lines for ${chosen}`} text={lines} />
      {chosen !== 'pfSense' && (
        <p class="muted">
          To test it, look up <code>reefbell-check.invalid</code>: your resolver's log should show it blocked.
        </p>
      )}
    </Card>
  );
}
