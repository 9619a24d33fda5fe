import type { Step } from './set-up.js';

/** The programs that block URLs or addresses. */
export const CLIENTS = ['uBlock Origin', 'Firefox', 'Squid', 'rspamd', 'CrowdSec bouncer', 'Other firewall'] as const;
export type ClientName = (typeof CLIENTS)[number];

/** Returns the steps that make a program use a profile's list. `url` is the service's URL, with no final slash. */
export function stepsForClient(client: ClientName, token: string, url: string): Step[] {
  return STEPS[client]((format) => `${url}/v1/lists/${format}?token=${token}`, token, url);
}

const FIREFOX_PROVIDER = 'browser.safebrowsing.provider.reefbell';

const STEPS: Record<ClientName, (list: (format: string) => string, token: string, url: string) => Step[]> = {
  'uBlock Origin': (list) => [
    {
      place: 'Filter lists',
      words: "In uBlock Origin's dashboard, open Filter lists, choose Import, paste this address and apply the change.",
      lines: list('ublock'),
    },
  ],

  Firefox(list, _token, url): Step[] {
    const preferences = {
      [`${FIREFOX_PROVIDER}.pver`]: '2.2',
      [`${FIREFOX_PROVIDER}.lists`]: 'reefbell-phish-digest256,reefbell-malware-digest256',
      [`${FIREFOX_PROVIDER}.updateURL`]: list('firefox'),
      // Firefox is sent full hashes, so it never calls this URL. But it ignores a provider that has no such URL.
      [`${FIREFOX_PROVIDER}.gethashURL`]: `${url}/v1/lists/firefox`,
      [`${FIREFOX_PROVIDER}.advisoryName`]: 'Reefbell',
      [`${FIREFOX_PROVIDER}.advisoryURL`]: `${url}/check`,
      'urlclassifier.phishTable': 'goog-phish-proto,moztest-phish-simple,reefbell-phish-digest256',
      'urlclassifier.malwareTable':
        'goog-malware-proto,goog-unwanted-proto,moztest-harmful-simple,moztest-malware-simple,moztest-unwanted-simple,reefbell-malware-digest256',
    };
    return [
      {
        place: 'user.js',
        words:
          "Add this to user.js in Firefox's profile folder, which about:support shows, and restart Firefox. Google's lists stay on. Firefox fetches changes every 30 minutes.",
        lines: Object.entries(preferences)
          .map(([name, value]) => `user_pref("${name}", "${value}");`)
          .join('\n'),
      },
    ];
  },

  Squid(list): Step[] {
    const file = '/etc/squid/reefbell.acl';
    const fetch = `curl -fsS -o ${file}.new '${list('squid')}' && mv ${file}.new ${file}`;
    return [
      { place: 'a shell', words: 'Run this once, as root, to fetch the list.', lines: fetch },
      {
        place: 'reefbell.conf',
        words:
          'Save this as /etc/squid/conf.d/reefbell.conf, and run "squid -k reconfigure". Squid sees the path of an https URL only if it intercepts TLS.',
        lines: `acl reefbell url_regex "${file}"\nhttp_access deny reefbell`,
      },
      {
        place: 'cron',
        words: 'Put this in /etc/cron.d/reefbell, to fetch the list every hour.',
        lines: `17 * * * * root ${fetch} && /usr/sbin/squid -k reconfigure`,
      },
    ];
  },

  rspamd: (list) => [
    {
      place: 'multimap.conf',
      words:
        'Add this to /etc/rspamd/local.d/multimap.conf, and reload rspamd. A mail with a listed link then scores 8 more. rspamd fetches changes by itself.',
      lines: `REEFBELL_URL {\n  type = "url";\n  filter = "full";\n  regexp = true;\n  map = "${list('rspamd')}";\n  score = 8.0;\n  one_shot = true;\n}`,
    },
  ],

  'CrowdSec bouncer': (_list, token, url) => [
    {
      place: "the bouncer's settings",
      words:
        "Set these two in the bouncer's settings, such as /etc/crowdsec/bouncers/crowdsec-firewall-bouncer.yaml.local, and restart the bouncer. It gets no crawlers unless this profile names that type.",
      lines: `api_url: ${url}/crowdsec/\napi_key: ${token}`,
    },
  ],

  'Other firewall': (list) => [
    {
      place: 'an address list',
      words:
        'Give this to a firewall that fetches a list of addresses and ranges, such as an alias of the type URL Table in OPNsense or pfSense. Change the types as you need.',
      lines: `${list('addresses')}&type=phishing,malware,botnet,exploit`,
    },
  ],
};
