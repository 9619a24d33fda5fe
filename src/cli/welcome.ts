import { resolve } from 'node:path';
import { OPERATOR_EMAIL } from '../access/accounts.js';
import type { FirstSecrets } from '../access/first-start.js';
import { inviteLink } from '../access/invites.js';
import { canonicalAddress, isLoopback } from '../core/address.js';
import { hostAndPort } from '../core/endpoint.js';
import { CHECK_NAME } from '../core/test-names.js';
import { describeResolver } from '../dns/resolver/filter-settings.js';
import type { ResolverThreadSettings } from '../dns/resolver/resolver-thread.js';

export interface Started {
  url: string;
  listening: string;
  host: string;
  data: string;
  databaseUrl?: string;
  demo: boolean;
  private: boolean;
  keys: FirstSecrets | undefined;
  hasOperator: boolean;
  /** `address` is the one at which other machines reach the resolver. */
  filtering?: { settings: ResolverThreadSettings; address: string };
}

function filteringLines({ settings, address }: NonNullable<Started['filtering']>, dashboardHost: string): string[] {
  const [host, port] = hostAndPort(address);
  const isOnLoopback = isLoopback(dashboardHost);
  return [
    describeResolver(settings),
    ...(port === '53' && !isLoopback(host)
      ? [`  In your router's DHCP settings, make ${host} the only DNS server.`]
      : []),
    `  To test it: dig @${host}${port === '53' ? '' : ` -p ${port}`} ${CHECK_NAME}`,
    ...(isOnLoopback && !isLoopback(host)
      ? ['  The dashboard opens on this machine only. For other devices too, add --host 0.0.0.0.']
      : []),
  ];
}

/** What `serve` prints. The examples use the listening address, which works before any proxy is set up. */
export function welcome({
  url,
  listening,
  data,
  databaseUrl,
  demo,
  private: isPrivate,
  keys,
  hasOperator,
  filtering,
  host,
}: Started): string[] {
  // Under `npm start` or npx, `reefbell` is not on the user's PATH.
  const reefbell = process.env.npm_command ? 'npx reefbell' : 'reefbell';
  const lines = [
    `Reefbell is listening on ${listening}${url === listening ? '' : `, for ${url}`}${isPrivate ? ' (private)' : ''}`,
    demo
      ? 'This is a demo: every threat is made up, and nothing is stored.'
      : `Data: ${databaseUrl ? 'in PostgreSQL' : resolve(data)}`,
    ...(filtering ? filteringLines(filtering, canonicalAddress(host) ?? '0.0.0.0') : []),
  ];
  if (!keys) {
    const invitation = `To open the console: ${reefbell} accounts invite YOU@EXAMPLE.ORG --operator`;
    return [
      ...lines,
      `Need a key? ${reefbell} keys create --email ${OPERATOR_EMAIL}`,
      ...(hasOperator ? [] : [invitation]),
    ];
  }

  const curl = listening.includes('[') ? 'curl -g' : 'curl';
  const bearer = (key: string): string => `-H "Authorization: Bearer ${key}"`;
  return [
    ...lines,
    '',
    'Open this link once, to make your account and reach the console:',
    `  ${inviteLink(url, keys.invite)}`,
    '',
    demo ? 'These keys last until the demo stops.' : 'These keys are shown only now.',
    `  Operator's key, with no limits:  ${keys.live}`,
    `  Test key, for made-up threats:   ${keys.test}`,
    '',
    ...(demo
      ? []
      : ['Add threats:', `  ${reefbell} import FILE --type malware`, `  ${reefbell} feeds enable recommended`, '']),
    'Read them:',
    `  ${curl} ${bearer(keys.live)} ${listening}/v1/threats/recent`,
    `  ${curl} ${bearer(keys.test)} ${listening}/v1/threats/stats`,
    `  ${curl} ${isPrivate ? `${bearer(keys.live)} ` : ''}${listening}/blocklist.txt`,
    '',
    'Watch made-up ones arrive, until Ctrl-C:',
    `  ${curl} -N ${bearer(keys.test)} ${listening}/v1/threats/feed`,
    '',
    `The API is described at ${url}/docs`,
  ];
}
