export const LIST_FORMATS = [
  'domains',
  'hosts',
  'adblock',
  'wildcard',
  'dnsmasq',
  'unbound',
  'rpz',
  'suricata',
  'zeek',
  'rbldnsd',
] as const;
export type ListFormat = (typeof LIST_FORMATS)[number];

/** The lists of URLs and of addresses. */
export const VALUE_LIST_FORMATS = ['urls', 'ublock', 'squid', 'rspamd', 'addresses'] as const;
export type ValueListFormat = (typeof VALUE_LIST_FORMATS)[number];
