import { Type } from '@sinclair/typebox';
import { AUDIENCES } from '../../core/audience.js';
import { perKind } from '../../core/kinds/names.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { AudienceName, choice, time } from '../common.js';
import { IMPORT_OUTCOMES } from '../import-outcomes.js';
import {
  addressLabel,
  duration,
  FLAG,
  flag,
  listOf,
  NUMBER,
  NUMBER_OR_NULL,
  operation,
  optional,
  share,
  TEXT,
  TEXT_OR_NULL,
  TEXTS,
  TIME,
  TIME_OR_NULL,
  text,
} from './fields.js';

export const sourceAudience = choice(AUDIENCES, {
  description: "public, or internal to keep what it says to the operator's own networks",
});
const name = text('its name', 300);
const reading = {
  type: choice(THREAT_TYPES, { description: `for entries that state none: ${THREAT_TYPES.join(', ')}` }),
  column: text("a table's column of names, by its heading or its number"),
  encoding: text('for a file that is not UTF-8, such as windows-1251'),
  audience: sourceAudience,
  ignore_tlp: flag('disregard TLP markings; only for data that you own'),
};

const Examples = Type.Record(TEXT, Type.Array(Type.Object({ line: NUMBER, text: TEXT })));
const Outcomes = Type.Object({
  published: NUMBER,
  internal: NUMBER,
  ended: NUMBER,
  known: NUMBER,
  held: NUMBER,
  weak: NUMBER,
  review: Type.Number({ description: 'Those of the weak that a document only mentions.' }),
  held_for: Type.Record(TEXT, NUMBER),
  examples: Type.Object({ held: Examples, review: Examples }),
});
const Summary = Type.Object({
  format: TEXT,
  unit: TEXT,
  ...Outcomes.properties,
  narrowed: NUMBER,
  urls: Type.Number({ description: 'The distinct URLs in the file, whether they were listed or not.' }),
  addresses: Type.Number({ description: 'The same for addresses and ranges.' }),
  by_kind: Type.Object(
    perKind(() => Outcomes),
    { description: 'The counts at the top are those of domains.' },
  ),
  skipped: Type.Record(TEXT, NUMBER),
  examples: Type.Object({ held: Examples, review: Examples, skipped: Examples }),
  notes: TEXTS,
  candidates: Type.Optional(
    Type.Object(
      { read: NUMBER, stored: NUMBER, watches: NUMBER, campaigns: NUMBER },
      {
        description:
          'For candidates: the names read, those newly stored, and how many of those match a watch and a campaign.',
      },
    ),
  ),
  preview: Type.Optional(
    Type.Array(Type.Object({ line: NUMBER, value: TEXT, type: TEXT_OR_NULL, outcome: TEXT }), {
      description: `In a dry run, the file's first 1,000 names, URLs and addresses. An outcome is one of ${Object.keys(IMPORT_OUTCOMES).join(', ')}.`,
    }),
  ),
  preview_total: Type.Optional(Type.Number({ description: 'In a dry run, how many of those there are in all.' })),
});

export const Withdrawn = { evidence: NUMBER, retracted: NUMBER };
const Pulled = Type.Object({
  name: TEXT,
  ...Type.Partial(Summary).properties,
  entries: NUMBER,
  changed: NUMBER,
  dropped: NUMBER,
});

const Feed = Type.Object({
  name: TEXT,
  url: TEXT_OR_NULL,
  type: TEXT_OR_NULL,
  audience: AudienceName,
  restricted: FLAG,
  has_header: FLAG,
  recent_only: FLAG,
  interval: TEXT,
  confidence: NUMBER_OR_NULL,
  own_confidence: NUMBER_OR_NULL,
  max_age: TEXT_OR_NULL,
  last_good_pull: TIME_OR_NULL,
  next_pull: TIME,
  entries: NUMBER,
  counted: Type.Boolean({ description: 'Until it is true, `unique` and `blocks` are not known.' }),
  unique: NUMBER,
  held: NUMBER,
  allowed: NUMBER,
  blocks: NUMBER,
  skipped: NUMBER,
  last_error: TEXT_OR_NULL,
  shrunk: Type.Boolean({ description: 'Its last pull lost more than half, and needs a forced one.' }),
  stale: FLAG,
  expires_at: TIME_OR_NULL,
});

const secrets = {
  header: text('a header that the feed needs, as "Name: value"; empty for none', 8192, 0),
  key: text("the publisher's key, for abuse.ch"),
  accept_terms: flag('for a feed that may not be republished'),
};
const feedSettings = optional({
  ...reading,
  ...secrets,
  interval: duration('how often to pull it; 1h by default'),
  max_age: duration('end each entry this long after its date; 365d by default for a MISP feed, and 0 for no limit'),
  confidence: share('for entries that state none; stated ones are scaled with it'),
  copies: listOf(name, 'the sources that it takes names from'),
  recent_only: flag('it shows only new entries, so what leaves it ages and is not removed'),
  restricted: flag('it may not be republished, so it is always internal'),
});

const PolicyValue = Type.Object({
  name: TEXT,
  meaning: TEXT,
  value: Type.Union([NUMBER, TEXT]),
  from: choice(['default', 'policy set', 'serve']),
  overruled: FLAG,
});

export const SOURCE_OPERATIONS = {
  import: operation(
    'add the threats in a file; importing again adds, renews and applies stated ends',
    optional({
      source: text('the name to keep the evidence under; over HTTP, a new one each time by default'),
      file_name: text("what the file was called, for a new source's name", 4096),
      format: text('found by content unless given'),
      ...reading,
      family: listOf(text('a family', 1000), 'a malware family, for every entry; may be repeated', 1000),
      tag: listOf(text('a tag', 1000), 'a tag, for every entry; may be repeated', 1000),
      valid_until: time('an end date for entries that state no earlier one'),
      candidates: flag('nobody has accused these names; keep only those that match a watch or a campaign'),
      dry_run: flag('say what would happen, and change nothing'),
    }),
    Type.Object({ source: TEXT, dry_run: FLAG, ...Summary.properties }),
  ),
  'sources list': operation(
    'show every source',
    {},
    Type.Array(
      Type.Object({
        name: TEXT,
        kind: TEXT,
        audience: AudienceName,
        restricted: FLAG,
        trust: NUMBER,
        entries: NUMBER,
        created_at: TIME,
      }),
    ),
  ),
  'sources set': operation(
    "change a source's audience, and judge its evidence again",
    { name, audience: sourceAudience },
    Type.Object({ name: TEXT, audience: AudienceName, marked: FLAG }),
  ),
  'sources remove': operation(
    "withdraw all of a source's evidence and score again",
    { name },
    Type.Object({ name: TEXT, ...Withdrawn }),
  ),

  'feeds catalogue': operation(
    'show the known feeds and their terms',
    {},
    Type.Array(
      Type.Object({
        name: TEXT,
        title: TEXT,
        use: TEXT,
        gives: TEXT,
        terms: TEXT,
        credit: TEXT,
        url: TEXT,
        advice: Type.Optional(TEXT),
        needs_key: FLAG,
        confidence: NUMBER_OR_NULL,
        copies: TEXTS,
        bundles: TEXTS,
      }),
    ),
  ),
  'feeds enable': operation(
    'turn on a feed of the catalogue, or the bundle "recommended" or "own-network"',
    { name, ...optional({ ...secrets, pull: flag('wait for the first pull, which is otherwise left to the server') }) },
    Type.Object({ enabled: TEXTS, pulls: Type.Array(Type.Union([Pulled, Type.Object({ name: TEXT, error: TEXT })])) }),
  ),
  'feeds list': operation('show how each feed is doing, and what it is worth', {}, Type.Array(Feed)),
  'feeds add': operation(
    'subscribe to a list at any address, in any format that import reads',
    {
      name,
      url: text('its address', 8192),
      ...feedSettings,
      ...optional({
        protects: choice(['sites', 'platforms', 'addresses'], {
          description: 'it lists innocent sites, platforms or addresses, for the guard',
        }),
        label: addressLabel,
        candidates: flag(
          'it is a list of new registrations, or a static Certificate Transparency log; keep only the names that match a watch or a campaign',
        ),
      }),
    },
    Type.Object({ name: TEXT }),
  ),
  'feeds set': operation(
    'correct a feed, and keep its evidence',
    {
      name,
      ...optional({
        url: text('its address; a part shown as ... is kept', 8192),
        usual_confidence: flag("go back to the catalogue's or the policy's confidence"),
      }),
      ...feedSettings,
    },
    Feed,
  ),
  'feeds pull': operation(
    'pull a feed now; a bad pull changes nothing',
    { name, ...optional({ force: flag('read it even if it has not changed, and accept the loss of more than half') }) },
    Pulled,
  ),
  'feeds remove': operation(
    'stop a feed, and withdraw all its evidence',
    { name },
    Type.Object({ name: TEXT, ...Withdrawn }),
  ),

  'policy show': operation(
    'show each value of the scoring policy, and where it comes from',
    {},
    Type.Array(PolicyValue),
  ),
  'policy set': operation(
    'store values, such as a threshold of 0.7, and score again',
    {
      values: Type.Record(TEXT, Type.Union([NUMBER, TEXT]), {
        description: 'By name: a number from 0 to 1, or a duration such as 14d.',
      }),
    },
    Type.Array(PolicyValue),
  ),
  'policy reset': operation(
    'go back to the defaults',
    optional({ names: listOf(name, 'such as threshold; all by default') }),
    Type.Array(PolicyValue),
  ),
};
