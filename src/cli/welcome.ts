import { resolve } from 'node:path';
import { OPERATOR_EMAIL } from '../access/accounts.js';
import type { FirstSecrets } from '../access/first-start.js';
import { inviteLink } from '../access/invites.js';

export interface Started {
  url: string;
  listening: string;
  data: string;
  databaseUrl?: string;
  demo: boolean;
  private: boolean;
  keys: FirstSecrets | undefined;
  hasOperator: boolean;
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
}: Started): string[] {
  // Under `npm start` or npx, the command is not on the path.
  const reefbell = process.env.npm_command ? 'npx reefbell' : 'reefbell';
  const lines = [
    `Reefbell is listening on ${listening}${url === listening ? '' : `, for ${url}`}${isPrivate ? ' (private)' : ''}`,
    demo
      ? 'This is a demo: every threat is made up, and nothing is stored.'
      : `Data: ${databaseUrl ? 'in PostgreSQL' : resolve(data)}`,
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
