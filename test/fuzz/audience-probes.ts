// The requests with which audiences.test.ts compares two services, and the values that those requests ask about.

import { LIST_FORMATS } from '../../src/core/list-formats.js';

const CAMPAIGN = ['one', 'two', 'three'].map((site) => `info-monex.${site}.test`);
export const NAMES = [
  ...CAMPAIGN,
  'a.test',
  'x.a.test',
  'y.x.a.test',
  'b.test',
  'x.b.test',
  'c.test',
  'd.test',
  'github.com',
];
export const ADDRESSES = ['203.0.113.1', '203.0.113.2', '2001:db8::1'];
export const RANGES = ['203.0.113.0/30'];
export const URLS = [
  'http://a.test/x',
  'http://d.test/kit/',
  'http://github.com/evil/repo/a.exe',
  'http://203.0.113.2/i',
];
export const ITEMS = [...NAMES, ...ADDRESSES, ...URLS, 'http://d.test/kit/page'];
export const EVERY_KIND = 'kind=domain,url,address';
export const COLLECTIONS = ['threats', 'urls', 'addresses'].map((alias) => `/taxii2/root/collections/${alias}/`);
export const MISP_FOLDERS = ['/misp/', '/misp/urls/', '/misp/addresses/'];
export const FAMILIES = ['Vidar', 'win.vidar', 'Emotet'];
const PERIODS = ['1h', '24h', '30d'];

export const json = (body) => ({ method: 'POST', body: JSON.stringify(body) });

/** What a public caller asks of each route that could tell of threats: a path, whose secret to send, and a body. */
export const PROBES = {
  'GET /v1/threats/recent': () =>
    ['', '?type=botnet', '?limit=2&offset=1', `?${EVERY_KIND}`].map((query) => [`/v1/threats/recent${query}`]),
  'GET /v1/threats/stats': () =>
    PERIODS.flatMap((period) => ['', EVERY_KIND].map((kind) => [`/v1/threats/stats?period=${period}&${kind}`])),
  'GET /v1/threats/url': () => URLS.map((url) => [`/v1/threats/url?url=${url}`]),
  'GET /v1/threats/ip/:ip': () => ADDRESSES.map((ip) => [`/v1/threats/ip/${ip}`, 'key']),
  'GET /v1/threats/domain/:name': () =>
    NAMES.flatMap((name) => [undefined, 'key'].map((who) => [`/v1/threats/domain/${name}`, who])),
  'GET /v1/threats/domain/:name/related': () => NAMES.map((name) => [`/v1/threats/domain/${name}/related`, 'key']),
  'GET /v1/sensor/campaigns': () => [['/v1/sensor/campaigns', 'member']],
  'GET /v1/watched': () => [['/v1/watched', 'ann']],
  'GET /v1/watch/matches': () => [['/v1/watch/matches', 'ann']],
  'GET /v1/watch/evidence/:name': () => NAMES.map((name) => [`/v1/watch/evidence/${name}`, 'ann']),
  'POST /v1/threats/lookup': () => [['/v1/threats/lookup', 'key', json({ items: ITEMS })]],
  'GET /v1/threats/search': () =>
    [
      '',
      'q=a.test',
      'family=vidar',
      'tag=one',
      'limit=2',
      'campaign=info-monex.*.test',
      EVERY_KIND,
      `${EVERY_KIND}&ip=${RANGES[0]}`,
    ].map((query) => [`/v1/threats/search?${query}`, 'key']),
  'GET /blocklist.txt': () => [undefined, 'list', 'profile'].map((who) => ['/blocklist.txt', who]),
  'GET /v1/profiles/:id/explanations/:domain': ({ profile }) =>
    NAMES.map((name) => [`/v1/profiles/${profile.id}/explanations/${name}`, 'key']),
  'GET /v1/lists/:format': () =>
    [...LIST_FORMATS, 'domains?min_confidence=0.8', 'domains?limit=2', 'zeek?type=malware'].flatMap((list) =>
      [undefined, 'profile'].map((who) => [`/v1/lists/${list}`, who]),
    ),
  ...Object.fromEntries(
    ['addresses', 'urls', 'ublock', 'squid', 'rspamd'].map((format) => [
      `GET /v1/lists/${format}`,
      () => ['key', 'profile'].map((who) => [`/v1/lists/${format}`, who]),
    ]),
  ),
  'POST /v1/lists/firefox': () => [
    ['/v1/lists/firefox', 'key', { method: 'POST', body: 'reefbell-phish-digest256;\nreefbell-malware-digest256;\n' }],
  ],
  'GET /crowdsec/v1/decisions/stream': () => [
    ['/crowdsec/v1/decisions/stream', 'profile'],
    ['/crowdsec/v1/decisions/stream?startup=true', 'key'],
  ],
  'GET /crowdsec/v1/decisions': () => ['', ...ADDRESSES].map((ip) => [`/crowdsec/v1/decisions?ip=${ip}`, 'key']),
  'GET /v1/changes': ({ cursor }) =>
    ['', '&updates=true', '&limit=3', `&updates=true&${EVERY_KIND}`].flatMap((query) =>
      ['key', 'member'].map((who) => [`/v1/changes?after=${cursor}${query}`, who]),
    ),
  'GET /v1/export': () =>
    ['jsonl', 'csv', 'stix'].flatMap((format) =>
      ['', EVERY_KIND].map((kind) => [`/v1/export?format=${format}&${kind}`, 'key']),
    ),
  ...Object.fromEntries(
    ['objects/', 'manifest/', 'objects/:id/', 'objects/:id/versions/'].map((path) => [
      `GET /taxii2/root/collections/:collection/${path}`,
      ({ indicators }) =>
        COLLECTIONS.flatMap((collection) =>
          (path.includes(':id') ? indicators[collection] : ['']).map((id) => [
            collection + path.replace(':id', id),
            'key',
          ]),
        ),
    ]),
  ),
  ...Object.fromEntries(
    MISP_FOLDERS.flatMap((folder) => [
      ...['manifest.json', 'hashes.csv'].map((file) => [`GET ${folder}${file}`, () => [[folder + file, 'key']]]),
      [`GET ${folder}:event`, ({ events }) => events[folder].map((uuid) => [`${folder}${uuid}.json`, 'key'])],
    ]),
  ),
  'GET /v1/sources': () => [['/v1/sources']],
  'GET /v1/alerts': () => [['/v1/alerts', 'ann']],
  'GET /v1/alerts/by-urgency': () => [['/v1/alerts/by-urgency', 'ann']],
  'GET /v1/alerts/summary': () => [['/v1/alerts/summary', 'ann']],
  'GET /v1/sensor/list': () =>
    ['', '?times=true', '?times=true&types=true', '?kind=address'].map((query) => [
      `/v1/sensor/list${query}`,
      'member',
    ]),
  'GET /v1/sensor/news': () => [['/v1/sensor/news', 'member']],
  'GET /v1/sensor/exemptions/:part': () =>
    ['allows', 'protections'].map((part) => [`/v1/sensor/exemptions/${part}`, 'member']),
  'GET /v1/profiles/:id/activity': ({ bobsProfile }) => [[`/v1/profiles/${bobsProfile.id}/activity`, 'bob']],
  // Links that an internal profile's resolver gave out, and that were passed on to a stranger.
  'GET /app/blocked': ({ linkFor }) => NAMES.map((name) => [`/app/blocked?block=${linkFor(name)}`]),
  'GET /v1/sensor/orders': () => [['/v1/sensor/orders', 'member']],
  'POST /v1/sensor/health': () => [
    ['/v1/sensor/health', 'member', json({ lines_read: 1, lines_understood: 1, spooled_batches: 0 })],
  ],
  'GET /metrics': () => [['/metrics', 'key']],
  'GET /app/site': () => [['/app/site']],
  'GET /app/front': () => PERIODS.map((period) => [`/app/front?period=${period}`]),
  'GET /app/check': () => ITEMS.map((name) => [`/app/check?name=${name}`]),
  'POST /app/appeals': () => ITEMS.map((domain) => ['/app/appeals', undefined, json({ domain, message: 'Ours.' })]),
  'POST /app/report': () =>
    NAMES.slice(2).map((domain) => ['/app/report', undefined, json({ domain, type: 'botnet' })]),
  'POST /app/appeals/status': ({ appeals }) =>
    appeals.map((token) => ['/app/appeals/status', undefined, json({ token })]),
};
/** These are compared as the history is played. */
export const PLAYED = ['GET /v1/threats/feed', 'POST /v1/reports', 'POST /v1/webhooks'];
/** These raise alerts at a pace of their own, so test/resolver/accounts.test.ts holds them to their audience. */
export const RESOLVED = ['GET /dns-query/:id', 'POST /dns-query/:id'];
/** This counts alerts, and test/access/providers.test.ts holds the counts to each customer's audience. */
export const COUNTED = ['GET /v1/customers'];
/** These read no threats and no evidence. */
export const UNRELATED = [
  /^GET \/(?:healthz|readyz|docs|openapi\.json|assets\/.*)$/,
  /^(?:GET|POST) \/app\/(?:sign-|forgot|invite\/|account\/)/,
  /^\w+ \/v1\/(?:me|keys|sensors|members|member-invitations|invitations|settings|audit-log|usage|deletion|billing)\b/,
  /^(?:POST|DELETE) \/v1\/customers/,
  /^GET \/taxii2\/(?:root\/(?:collections\/(?::collection\/)?)?)?$|^(?:POST|DELETE) \/taxii2\//,
  /^POST \/stripe\/webhook$/,
  // Adding a watch gives its matches as the list of matches does.
  /^(?:PUT|DELETE) \/v1\/watched\/|^\w+ \/v1\/watch\/own-names/,
  // An agent is told only how many alerts it sent.
  /^\w+ \/crowdsec\/v1\/(?:usage-metrics|watchers\/login|alerts|heartbeat|allowlists)$/,
  /^PUT \/v1\/sensors\/:id\/profile$|^POST \/v1\/alerts\/mail$/,
  /^GET \/v1\/webhooks$|^\w+ \/v1\/webhooks\/:id(?:\/rotate|\/test)?$/,
  /^\w+ \/resolver\/|^POST \/app\/blocked\/ask$|^\w+ \/v1\/profiles\/:id\/(?:link$|requests|device-tests)/,
  // These find an alert as the list does.
  /^POST \/v1\/alerts\/:id\/(?:close|reopen)$/,
  /^\w+ \/v1\/profiles(?:\/:id(?:\/rotate|\/(?:allows|blocks)\/:domain)?)?$/,
];
