/** How a wrapper writes the link that it carries. core/unwrap.ts has a decoder for each. */
export type LinkEncoding = 'plain' | 'percent' | 'base64' | 'proofpoint-2' | 'proofpoint-3' | 'translate';

export interface LinkWrapper {
  /** Matches the wrapper's link without its scheme. The only group captures the link inside. */
  link: RegExp;
  encoding: LinkEncoding;
}

/** A wrapper on any of these sites that has the link in one of these query parameters. */
function inParameter(sites: string, parameters: string, encoding: LinkEncoding = 'percent'): LinkWrapper {
  const host = sites.replaceAll('.', '\\.').replaceAll('*', '[a-z]{2,3}(?:\\.[a-z]{2})?').replaceAll(' ', '|');
  const link = `^(?:[\\w-]+\\.)*(?:${host})(?:/[^?#]*)?\\?(?:[^#]*?&)?(?:amp;)?(?:${parameters})=([^&#]+)`;
  return { link: new RegExp(link, 'i'), encoding };
}

/** Mail filters rewrite every link of a mail, so whoever reports the rewritten link means the one inside. */
export const MAIL_FILTERS: readonly LinkWrapper[] = [
  inParameter('safelinks.protection.outlook.com safelinks.protection.office365.us teams.cdn.office.net', 'url'),
  { link: /^urldefense(?:\.proofpoint)?\.(?:com|us)\/v3\/__(.+?__;[^!]*|.+)/i, encoding: 'proofpoint-3' },
  { link: /^urldefense(?:\.proofpoint)?\.(?:com|us)\/v2\/url\?(?:.*?&)?u=([^&]+)/i, encoding: 'proofpoint-2' },
  inParameter('urldefense.proofpoint.com urlsand.esvalabs.com scanmail.trustwave.com protect2.fireeye.com', 'u'),
  inParameter('linkprotect.cudasvc.com', 'a'),
  inParameter('check.trendmicro.com clicktime.trendmicro.com linklock.titanhq.com link.edgepilot.com', 'url|u'),
  inParameter('clicktime.symantec.com clicktime.cloud.postoffice.net', 'u|url'),
  inParameter('protection.sophos.com', 'u', 'base64'),
  // Mimecast keeps the link on its own servers, and shows only the link's domain.
  inParameter('mimecast.com mimecastprotect.com mimecast-offshore.com', 'domain'),
  { link: /^secure-web\.cisco\.com\/[^/]+\/(.+)/i, encoding: 'percent' },
  { link: /^(?:url\.avanan\.click|protect\.checkpoint\.com)\/v\d\/(?:r\d+\/)?___(.+?)___\./i, encoding: 'plain' },
];

/** Redirectors that hide their target. One with a plain URL in its query is recognised without an entry here. */
export const REDIRECTORS: readonly LinkWrapper[] = [
  { link: /^(?:www\.)?google\.[a-z]{2,3}(?:\.[a-z]{2})?\/url\?(?:.*?&)?(?:q|url)=([^&#]+)/i, encoding: 'percent' },
  { link: /^(?:www\.)?google\.[a-z]{2,3}(?:\.[a-z]{2})?\/amp\/(?:s\/)?(.+)/i, encoding: 'percent' },
  { link: /^[\w-]+\.cdn\.ampproject\.org\/[cv]\/(?:s\/)?(.+)/i, encoding: 'plain' },
  { link: /^([\w-]+\.translate\.goog(?:\/.*)?)$/i, encoding: 'translate' },
  { link: /^(?:www\.)?bing\.com\/ck\/a\?(?:.*?&)?u=a1([^&#]+)/i, encoding: 'base64' },
  { link: /^r\.search\.yahoo\.com\/.*?\/RU=([^/]+)/i, encoding: 'percent' },
  { link: /^[\w.-]+\.awstrack\.me\/L0\/([^/]+)/i, encoding: 'percent' },
  { link: /^(?:href\.li|anonym\.to)\/\?(.+)/i, encoding: 'plain' },
  { link: /^web\.archive\.org\/web\/\w+\/(.+)/i, encoding: 'plain' },
  inParameter('l.facebook.com lm.facebook.com l.instagram.com l.messenger.com', 'u'),
  inParameter('translate.google.*', 'u'),
];
