import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { Failure, messageOf } from '../core/failure.js';
import { DEFAULT_POLICY, type Policy } from '../core/policy.js';
import { excerpt } from '../core/text.js';
import { formatDuration } from '../core/time.js';
import { DETECTORS } from '../sensor/detectors/detector.js';
import {
  baseUrl,
  commaList,
  fraction,
  label,
  oneOf,
  positiveDuration,
  type Reader,
  ranges,
  resolverAddress,
  secretUrl,
  someText,
  timeout,
  wholeNumber,
  yesOrNo,
} from './values.js';

/** A flag that is also a variable. This one table gives the validation, the help and the settings page. */
export interface Setting {
  flags: string;
  meaning: string;
  read: Reader<unknown>;
  /** As a user would type it. */
  default?: string;
  /** It may hold a password, so no message repeats it. */
  secret?: true;
}

function userDataDirectory(): string {
  const { XDG_DATA_HOME, LOCALAPPDATA } = process.env;
  if (process.platform === 'win32') return join(LOCALAPPDATA || homedir(), 'reefbell');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', 'reefbell');
  return join(XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'reefbell');
}

export const STORE_SETTINGS: Setting[] = [
  { flags: '--data <dir>', meaning: 'the data directory', read: someText, default: userDataDirectory() },
  {
    flags: '--database-url <url>',
    meaning: 'keep the data in this PostgreSQL database instead',
    read: secretUrl('postgres', 'postgresql'),
    secret: true,
  },
];

const PRIVATE: Setting = {
  flags: '--private',
  meaning: 'every data endpoint needs a key or a list token',
  read: yesOrNo,
};

export const PULL_SETTINGS: Setting[] = [
  {
    flags: '--feed-timeout <duration>',
    meaning: "the longest that a feed's download may take",
    read: timeout,
    default: '5m',
  },
];

export const CATALOGUE_SETTINGS: Setting[] = [
  { flags: '--catalogue-mirror <url>', meaning: 'pull the catalogue feeds being enabled from URL/NAME', read: baseUrl },
];

export const SUBSCRIBE_SETTINGS: Setting[] = [
  { flags: '--header <header>', meaning: 'a header that the feed needs, as "Name: value"', read: (text) => text },
  { ...PRIVATE, meaning: 'the service runs in private mode' },
];

export const LINK_SETTINGS: Setting[] = [
  { flags: '--public-url <url>', meaning: 'the address at which users reach the service', read: baseUrl },
];

export const SERVER_SETTINGS: Setting[] = [
  {
    flags: '--host <address>',
    meaning: 'where to listen; 0.0.0.0 for other machines too',
    read: someText,
    default: '127.0.0.1',
  },
  { flags: '--port <number>', meaning: 'the port; 0 for any free one', read: wholeNumber(0, 65_535), default: '8480' },
  ...LINK_SETTINGS,
  {
    flags: '--trust-proxy <cidrs>',
    meaning: 'proxies whose X-Forwarded-For counts, separated by commas',
    read: ranges,
  },
  {
    flags: '--redis-url <url>',
    meaning: 'share quotas between nodes through this Redis or Valkey',
    read: secretUrl('redis', 'rediss'),
    secret: true,
  },
  {
    flags: '--max-connections <number>',
    meaning: 'connections at once, streams included',
    read: wholeNumber(1, 1_000_000),
    default: '20000',
  },
  {
    flags: '--idle-timeout <duration>',
    meaning: 'end a connection that neither sends nor takes anything for this long',
    read: timeout,
    default: '2m',
  },
  PRIVATE,
  { flags: '--demo', meaning: 'serve made-up threats and store nothing', read: yesOrNo },
  { flags: '--feeds <names>', meaning: 'catalogue feeds to enable, or "recommended"', read: commaList },
  ...CATALOGUE_SETTINGS,
  ...PULL_SETTINGS,
  {
    flags: '--resolver <address>',
    meaning: 'resolve listed names here, which can tip off their owners',
    read: resolverAddress,
  },
  {
    flags: '--resolver-rate <number>',
    meaning: 'names resolved in a second, at most',
    read: wholeNumber(1, 1000),
    default: '10',
  },
  {
    flags: '--smtp-url <url>',
    meaning: 'send password links through this server',
    read: secretUrl('smtp', 'smtps'),
    secret: true,
  },
  { flags: '--mail-from <address>', meaning: 'the sender of that mail', read: label },
  { flags: '--stripe-key <key>', meaning: "Stripe's secret key, to sell Pro", read: someText },
  { flags: '--stripe-price <id>', meaning: 'the monthly price of Pro at Stripe', read: someText },
  { flags: '--stripe-webhook-secret <secret>', meaning: "signs Stripe's events", read: someText },
  { flags: '--stripe-url <url>', meaning: "a stand-in for Stripe's API", read: baseUrl },
  {
    flags: '--log-level <level>',
    meaning: 'debug, info, warn or error',
    read: oneOf(['debug', 'info', 'warn', 'error']),
    default: 'info',
  },
];

const SERVER: Setting = { flags: '--server <url>', meaning: "the service's address", read: baseUrl };

export const SENSOR_SETTINGS: Setting[] = [
  SERVER,
  { flags: '--token <token>', meaning: "the sensor's token", read: (text) => text.trim() },
  {
    flags: '--state <dir>',
    meaning: 'where it keeps its place in each log, its spool and its copy of the list',
    read: someText,
  },
  { flags: '--home-net <cidrs>', meaning: "the site's public networks, separated by commas", read: ranges },
  {
    flags: '--detectors <names>',
    meaning: 'which detectors run, or "none"',
    read: (text) => (text === 'none' ? [] : commaList(text).map(oneOf(DETECTORS))),
    default: DETECTORS.join(),
  },
  {
    flags: '--spool-limit <mb>',
    meaning: 'the most that may wait on disk',
    read: wholeNumber(1, 100_000),
    default: '200',
  },
];

export const SYNC_SETTINGS: Setting[] = [
  SERVER,
  { flags: '--key <key>', meaning: 'an API key, for the stream, or a list token', read: (text) => text.trim() },
  {
    flags: '--reload-interval <duration>',
    meaning: 'the least time between two reloads',
    read: timeout,
    default: '1s',
  },
  {
    flags: '--poll-interval <duration>',
    meaning: 'how often to ask when there is no stream',
    read: timeout,
    default: '2s',
  },
];

const LIFETIMES: Record<keyof Policy['lifetime'], string> = {
  phishing: 'how long phishing evidence lasts',
  malware: 'how long malware evidence lasts',
  botnet: 'how long botnet evidence lasts',
  exploit: 'how long exploit evidence lasts',
  crawler: 'how long crawler evidence lasts',
  compromised: 'how long evidence against a broken-into site lasts',
  link: 'how long a link between a domain and an address lasts',
  feed: "how long a feed's evidence outlasts its last good pull",
};

function score(flags: string, meaning: string, value: number): Setting {
  return { flags: `${flags} <0-1>`, meaning, read: fraction, default: `${value}` };
}

export const POLICY_SETTINGS: Setting[] = [
  score('--threshold', 'the score at which a domain is listed', DEFAULT_POLICY.threshold),
  score('--default-confidence', 'the confidence of an entry that states none', DEFAULT_POLICY.defaultConfidence),
  score('--hint-ceiling', 'the most that a hint, and all hints together, may count', DEFAULT_POLICY.hintCeiling),
  score('--trust-operator', "trust in the operator's imports, feeds and sensors", DEFAULT_POLICY.trust.operator),
  score(
    '--trust-member',
    "trust in members' sensors, and in feeds that anyone can post to",
    DEFAULT_POLICY.trust.member,
  ),
  ...Object.entries(DEFAULT_POLICY.lifetime).map(([name, value]) => ({
    flags: `--lifetime-${name} <duration>`,
    meaning: LIFETIMES[name as keyof Policy['lifetime']],
    read: positiveDuration,
    default: formatDuration(value),
  })),
];

function variableOf({ flags }: Setting): string {
  return `REEFBELL_${new Option(flags).name().toUpperCase().replaceAll('-', '_')}`;
}

/** Variables are read here and not by Commander, which takes REEFBELL_PRIVATE=false for true. */
export function addSettings(command: Command, settings: readonly Setting[], { hidden = false } = {}): Command {
  const options = settings.map((setting) => {
    const option = new Option(setting.flags, `${setting.meaning} (${variableOf(setting)})`).hideHelp(hidden);
    if (option.required)
      option.argParser(setting.secret ? (text) => readValue(setting, text, `--${option.name()}`) : setting.read);
    if (setting.default !== undefined) option.default(setting.read(setting.default), setting.default);
    command.addOption(option);
    return { setting, key: option.attributeName() };
  });
  return command.hook('preAction', () => {
    for (const { setting, key } of options) {
      const text = process.env[variableOf(setting)];
      if (text && command.getOptionValueSource(key) !== 'cli')
        command.setOptionValue(key, readValue(setting, text, variableOf(setting)));
    }
  });
}

function readValue(setting: Setting, text: string, name: string): unknown {
  try {
    return setting.read(text);
  } catch (error) {
    const shown = setting.secret || /@/.test(text) ? '' : ` "${excerpt(text)}"`;
    throw new Failure(`The value${shown} of ${name} is invalid. ${messageOf(error)}`);
  }
}

export function policyOf(command: Command): Policy {
  const options = command.optsWithGlobals<Record<string, number>>();
  const number = (flag: string): number => options[new Option(`--${flag}`).attributeName()] ?? Number.NaN;
  const lifetimes = Object.keys(LIFETIMES).map((name) => [name, number(`lifetime-${name}`)]);
  return {
    threshold: number('threshold'),
    defaultConfidence: number('default-confidence'),
    hintCeiling: number('hint-ceiling'),
    trust: { operator: number('trust-operator'), member: number('trust-member') },
    lifetime: Object.fromEntries(lifetimes),
  };
}
