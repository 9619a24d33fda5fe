import { BlocklistQuery, ListQuery } from '../../../contract/lists.js';
import { LIST_FORMATS } from '../../../core/list-formats.js';
import { isThreatType, THREAT_TYPES } from '../../../core/threat.js';
import { Refusal } from '../refusal.js';
import type { Route } from '../route.js';
import { addressListAnswer, listAnswer } from '../send-list.js';

export const blocklist: Route<typeof BlocklistQuery> = {
  method: 'GET',
  path: '/blocklist.txt',
  access: 'list',
  summary: 'Every active domain, one a line',
  description: 'It answers conditional requests, and `X-Reefbell-Cursor` says where in the change log it stands.',
  query: BlocklistQuery,
  response: 'text/plain',
  handle: (call) => listAnswer(call, { format: 'domains' }),
};

export const addressList: Route<typeof BlocklistQuery> = {
  method: 'GET',
  path: '/v1/lists/addresses',
  access: 'paid list',
  summary: 'Addresses and ranges that are listed themselves, one a line',
  description: 'For a firewall. Shared addresses are left out, and cut out of ranges.',
  query: BlocklistQuery,
  response: 'text/plain',
  handle: addressListAnswer,
};

export const lists: Route<typeof ListQuery> = {
  method: 'GET',
  path: '/v1/lists/:format',
  access: 'list',
  summary: "The blocklist in a resolver's or an IDS's own format",
  description: '`X-Reefbell-Left-Out` counts the names that would break the format.',
  params: { format: `One of ${LIST_FORMATS.map((format) => `\`${format}\``).join(', ')}.` },
  query: ListQuery,
  response: 'text/plain',

  handle(call) {
    const { type, min_confidence: minConfidence, limit, only } = call.query;
    const format = LIST_FORMATS.find((known) => known === call.params.format);
    if (!format) throw new Refusal(400, `format must be one of ${LIST_FORMATS.join(', ')}`);
    const types = type?.split(',').map((each) => each.trim());
    if (types && !types.every(isThreatType))
      throw new Refusal(400, `type must be some of ${THREAT_TYPES.join(', ')}, separated by commas`);
    if (only && format !== 'adblock') throw new Refusal(400, 'only=allows needs the format adblock');
    return listAnswer(call, { format, types, minConfidence, limit, onlyAllows: only === 'allows' });
  },
};
