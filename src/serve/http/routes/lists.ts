import { BlocklistQuery, ListQuery } from '../../../contract/lists.js';
import { readChoices } from '../../../contract/query.js';
import { LIST_FORMATS, VALUE_LIST_FORMATS } from '../../../core/list-formats.js';
import { THREAT_TYPES } from '../../../core/threat.js';
import { Refusal } from '../refusal.js';
import type { Route } from '../route.js';
import { listAnswer } from '../send-list.js';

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
    if (!format) throw new Refusal(400, `format must be one of ${[...LIST_FORMATS, ...VALUE_LIST_FORMATS].join(', ')}`);
    const types = readChoices('type', type, THREAT_TYPES);
    if (only && format !== 'adblock') throw new Refusal(400, 'only=allows needs the format adblock');
    return listAnswer(call, { format, types, minConfidence, limit, onlyAllows: only === 'allows' });
  },
};
