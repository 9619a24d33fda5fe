import { Type } from '@sinclair/typebox';
import { AudienceName, ThreatTypeName } from '../common.js';
import { FLAG, listOf, NUMBER, operation, optional, PAGING, pageOf, TEXT, TEXTS, TIME, text } from './fields.js';

const id = text("the campaign's id, or its pattern", 300);

const Campaign = Type.Object({
  id: TEXT,
  pattern: TEXT,
  type: ThreatTypeName,
  size: Type.Number({ description: 'How many different sites were listed with this pattern in the last 90 days.' }),
  audience: AudienceName,
  waiting: Type.Number({ description: 'How many unlisted names fit the pattern and have not been dismissed.' }),
});
const Dismissed = Type.Object({ id: TEXT, pattern: TEXT, dismissed_at: TIME });

export const CAMPAIGN_OPERATIONS = {
  'campaigns list': operation(
    'show the patterns that were learned from listed names, those with waiting names first',
    { ...optional({ q: text('part of a pattern') }), ...PAGING },
    pageOf(Campaign),
  ),
  'campaigns show': operation(
    "show a campaign's growth, examples, related threats and waiting names",
    { id },
    Type.Object({
      ...Campaign.properties,
      days: Type.Array(Type.Object({ day: TEXT, added: NUMBER, size: NUMBER }), {
        description: 'The latest 90 days on which sites were first seen.',
      }),
      examples: TEXTS,
      families: TEXTS,
      related: Type.Array(Type.Object({ domain: TEXT, type: ThreatTypeName, because: TEXT }), {
        description: 'Listed names that do not fit the pattern, and share an address with one of the examples.',
      }),
      matches: Type.Array(Type.Object({ domain: TEXT, since: TIME }), {
        description: 'The newest 1,000 of the waiting names.',
      }),
    }),
  ),
  'campaigns confirm': operation(
    "list a campaign's waiting names on your own word, 1,000 at a time",
    { id, ...optional({ domains: listOf(text('a domain name', 300), 'only these names, separated by commas', 1000) }) },
    Type.Object({ id: TEXT, domains: TEXTS, more: FLAG }),
  ),
  'campaigns dismiss': operation('stop using a pattern, and never learn it again', { id }, Dismissed),
  'campaigns dismissed': operation('show the dismissed campaigns', {}, Type.Array(Dismissed)),
  'campaigns restore': operation(
    'let a dismissed campaign be learned again',
    { id },
    Type.Object({ id: TEXT, pattern: TEXT }),
  ),
  'campaigns learn': operation(
    'learn the campaigns again now, which a running server does by itself',
    {},
    Type.Object({ public: NUMBER, internal: NUMBER }),
  ),
};
