import { type Static, Type } from '@sinclair/typebox';
import { choice, KindChoice, orNull, ThreatTypeName } from '../common.js';
import { AddressReputation } from '../lookups.js';
import { FLAG, flag, operation, optional, TEXT, TEXTS, TIME, TIME_OR_NULL, text, whole } from './fields.js';
import { owner } from './profiles.js';

const domain = text('a domain name', 8192);
const whose = optional({ email: owner });

export const MatchRecord = Type.Object({
  domain: TEXT,
  url: Type.Optional(
    Type.String({ description: "Only where the brand is in a URL's path. `domain` is then that URL's host." }),
  ),
  watched: TEXT,
  reason: TEXT,
  listed: Type.Boolean({ description: 'Whether the name, a parent or a URL on the name is listed now.' }),
  source: Type.String({ description: 'The source that had the name first.' }),
  first_seen: TIME,
});
export type MatchRecord = Static<typeof MatchRecord>;

const internal = flag('It comes from an internal source, so the text leaves it out.');

export const WATCH_OPERATIONS = {
  'watch list': operation(
    'show the watched domains',
    whose,
    Type.Array(
      Type.Object({
        domain: TEXT,
        created_at: TIME,
        skipped_today: Type.Number({
          description: "The candidates that matched today after the watch's daily limit, and were not stored.",
        }),
      }),
    ),
  ),
  'watch add': operation(
    "watch a domain for imitations; an operator's watch also keeps the domain from being listed",
    { domain, ...whose },
    Type.Object({
      domain: TEXT,
      retracted: TEXTS,
      matches: Type.Array(MatchRecord, {
        description: 'The newest 100 of the matches among the names that are known already.',
      }),
      more: FLAG,
    }),
  ),
  'watch remove': operation(
    'stop watching a domain, and forget its matches',
    { domain, ...whose },
    Type.Object({ domain: TEXT }),
  ),
  'watch matches': operation(
    'show the names that imitate a watched domain, oldest first',
    optional({
      watched: text("only this watched domain's matches", 8192),
      newest: flag('the newest first'),
      after: text('the "next" of the page before', 50),
      limit: whole('how many, 100 by default', 1, 1000),
      email: owner,
    }),
    Type.Object({
      data: Type.Array(MatchRecord),
      next: Type.String({ description: 'What to give as `after` for the next page, or later for new matches.' }),
      more: FLAG,
    }),
  ),
  'watch evidence': operation(
    'show what is known of a match, for a takedown request',
    { name: text("the match's name, or its URL", 8192), ...whose },
    Type.Object({
      name: TEXT,
      domain: TEXT,
      listed: FLAG,
      own: FLAG,
      first_seen: TIME,
      imitates: Type.Array(Type.Object({ watched: TEXT, reason: TEXT })),
      reports: Type.Array(
        Type.Object({
          value: TEXT,
          kind: KindChoice,
          standing: choice(['listed', 'was listed', 'reported', 'seen']),
          type: orNull(ThreatTypeName),
          source: TEXT,
          first_seen: TIME,
          internal,
        }),
      ),
      addresses: Type.Array(
        Type.Object({
          ip: TEXT,
          last_seen: TIME_OR_NULL,
          shared: FLAG,
          network: AddressReputation.properties.network,
          internal,
        }),
      ),
      text: Type.String({ description: 'The same as plain text, to attach to a request.' }),
    }),
  ),
  'watch own': operation(
    'mark a name and its subdomains as your own, so that they are no matches',
    { domain, ...whose },
    Type.Object({ domain: TEXT }),
  ),
  'watch disown': operation(
    'take back the mark that a name is your own',
    { domain, ...whose },
    Type.Object({ domain: TEXT }),
  ),
  'watch owned': operation(
    'show the names that are marked as your own',
    whose,
    Type.Array(Type.Object({ domain: TEXT })),
  ),
};
