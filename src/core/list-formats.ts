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
