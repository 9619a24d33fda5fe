import { BlocklistQuery, ValueListQuery } from '../../../contract/lists.js';
import { readChoices } from '../../../contract/query.js';
import type { ValueListFormat } from '../../../core/list-formats.js';
import { VALUE_LIST_FORMATS } from '../../../core/list-formats.js';
import { THREAT_TYPES } from '../../../core/threat.js';
import { readBody } from '../body.js';
import type { Answer, Route } from '../route.js';
import { profileOfCaller, requesterOf, valueListAnswer } from '../send-list.js';
import { inPieces } from '../send-pieces.js';

const LARGEST_UPDATE_REQUEST = 2 ** 16;

const SUMMARIES: Record<ValueListFormat, string> = {
  urls: 'The listed URLs, one a line',
  ublock: 'The listed URLs as a filter list for uBlock Origin',
  squid: "The listed URLs as a file for Squid's `url_regex`",
  rspamd: 'The listed URLs as a regular expression map for rspamd',
  addresses: 'The listed addresses and ranges, one a line, with shared addresses cut out',
};

export const VALUE_LIST_ROUTES: Route<typeof ValueListQuery>[] = VALUE_LIST_FORMATS.map((format) => ({
  method: 'GET',
  path: `/v1/lists/${format}`,
  access: 'paid list',
  summary: SUMMARIES[format],
  query: ValueListQuery,
  response: 'text/plain',
  handle: (call) =>
    valueListAnswer(call, {
      format,
      types: readChoices('type', call.query.type, THREAT_TYPES),
      minConfidence: call.query.min_confidence,
    }),
}));

export const firefox: Route<typeof BlocklistQuery> = {
  method: 'POST',
  path: '/v1/lists/firefox',
  access: 'paid list',
  isReadOnly: true,
  summary: 'The listed URLs for Firefox, as a Safe Browsing provider',
  query: BlocklistQuery,
  body: 'text/plain',
  response: 'application/octet-stream',
  async handle(call): Promise<Answer> {
    const request = (await readBody(call.request, LARGEST_UPDATE_REQUEST)).toString();
    const pieces = await call.views.firefoxUpdate(request, (await profileOfCaller(call))?.view, requesterOf(call));
    return { type: 'application/octet-stream', body: inPieces(pieces) };
  },
};
