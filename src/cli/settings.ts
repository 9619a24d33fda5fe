import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { Failure, messageOf } from '../core/failure.js';
import type { PolicyValues } from '../core/policy.js';
import { POLICY_FIELDS } from '../core/policy-fields.js';
import { excerpt } from '../core/text.js';
import { formatDuration } from '../core/time.js';
import { USUAL_CLIENT_RATE } from '../dns/resolver/filter-settings.js';
import { CLIENTS_A_PROFILE } from '../dns/resolver/limits.js';
import { DETECTORS } from '../sensor/detectors/detector.js';
import { terminalOf } from './terminal.js';
import {
  addressWithPort,
  baseUrl,
  commaList,
  duration,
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
  upstreams,
  wholeNumber,
  yesOrNo,
} from './values.js';

/**
 * A setting that is both a flag and an environment variable. Its validation, its help and its entry in the settings
 * documentation all come from this definition.
 */
export interface Setting {
  flags: string;
  meaning: string;
  read: Reader<unknown>;
  /** The default value, written as a user would type it. */
  default?: string;
  /** The value may contain a password, so error messages must not repeat it. */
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
];

export const LINK_SETTINGS: Setting[] = [
  { flags: '--public-url <url>', meaning: 'the address at which users reach the service', read: baseUrl },
];

/** The filtering resolver's settings, which `serve` and `sensor` share. */
const FILTER_SETTINGS: Setting[] = [
  { flags: '--filter <host:port>', meaning: 'answer DNS queries here, and block listed names', read: resolverAddress },
  {
    flags: '--upstream <servers>',
    meaning: 'where to forward queries: addresses, tls://HOST or https://URL, separated by commas',
    read: upstreams,
    secret: true,
  },
  {
    flags: '--local-upstream <servers>',
    meaning: "who knows the network's own names, if no --upstream is inside the network",
    read: upstreams,
    secret: true,
  },
  {
    flags: '--only-home-net',
    meaning: "don't answer this machine's own subnets, unless --home-net names them",
    read: yesOrNo,
  },
  {
    flags: '--filter-rate <number>',
    meaning: `queries a second from one client; a profile may ask ${CLIENTS_A_PROFILE} times as many`,
    read: wholeNumber(1, 1_000_000),
    default: `${USUAL_CLIENT_RATE}`,
  },
  { flags: '--filter-tls <host:port>', meaning: 'also answer DNS over TLS here', read: addressWithPort(853) },
  { flags: '--filter-https <host:port>', meaning: 'also answer DNS over HTTPS here', read: addressWithPort(443) },
  { flags: '--tls-cert <file>', meaning: 'the certificate for those two, with its chain, in PEM', read: someText },
  { flags: '--tls-key <file>', meaning: "the certificate's key, in PEM", read: someText },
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
  { flags: '--dns <host:port>', meaning: "serve each profile's zone here, over UDP and TCP", read: resolverAddress },
  {
    flags: '--dns-public <host:port>',
    meaning: 'the address that set-up lines give for the zone server, where NAT or a proxy hides it',
    read: resolverAddress,
  },
  ...FILTER_SETTINGS,
  {
    flags: '--filter-public <host:port>',
    meaning: 'the address that set-up steps give for the resolver, where NAT hides it',
    read: resolverAddress,
  },
  {
    flags: '--home-net <cidrs>',
    meaning: "the subnets that the resolver answers with the profile local, in place of this machine's own",
    read: ranges,
  },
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
    meaning: 'send mail through this server',
    read: secretUrl('smtp', 'smtps'),
    secret: true,
  },
  { flags: '--mail-from <address>', meaning: 'the sender of that mail', read: label },
  { flags: '--contact <address>', meaning: 'how visitors reach you, shown on the check and appeal pages', read: label },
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
    meaning: 'where it keeps its place in each log, its history, its spool and its copy of the list',
    read: someText,
  },
  ...FILTER_SETTINGS,
  {
    flags: '--home-net <cidrs>',
    meaning: "the site's networks besides this machine's private subnets, separated by commas",
    read: ranges,
  },
  {
    flags: '--detectors <names>',
    meaning: 'which detectors run, or "none"',
    read: (text) => (text === 'none' ? [] : commaList(text).map(oneOf(DETECTORS))),
    default: DETECTORS.join(),
  },
  {
    flags: '--dnstap <path>',
    meaning: 'a Unix socket, or ADDRESS:PORT on loopback, on which to take dnstap from a resolver',
    read: someText,
  },
  {
    flags: '--history <duration>',
    meaning:
      'how long to keep which client asked for which name, to look back; 0 keeps none, and deletes what was kept',
    read: duration,
    default: '14d',
  },
  {
    flags: '--history-limit <mb>',
    meaning: 'the most that the history takes on disk',
    read: wholeNumber(1, 1_000_000),
    default: '500',
  },
  {
    flags: '--share-clients',
    meaning: "send the server the clients' addresses and names with each alert",
    read: yesOrNo,
  },
  {
    flags: '--share-history',
    meaning: 'name more than 10 domains a day in alerts about earlier lookups',
    read: yesOrNo,
  },
  {
    flags: '--spool-limit <mb>',
    meaning: 'the most that may wait on disk',
    read: wholeNumber(1, 100_000),
    default: '200',
  },
];

const KEY: Setting = {
  flags: '--key <key>',
  meaning: 'an API key, or for sync also a list token',
  read: (text) => text.trim(),
};

export const EXPORT_SETTINGS: Setting[] = [SERVER, KEY];

export const SYNC_SETTINGS: Setting[] = [
  SERVER,
  KEY,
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
  {
    flags: '--check-interval <duration>',
    meaning: 'how often a file that follows changes is checked against the whole list',
    read: timeout,
    default: '1h',
  },
];

export const POLICY_SETTINGS: Setting[] = POLICY_FIELDS.map(({ name, meaning, usual, isDuration }) =>
  isDuration
    ? { flags: `--${name} <duration>`, meaning, read: positiveDuration, default: formatDuration(usual) }
    : { flags: `--${name} <0-1>`, meaning, read: fraction, default: `${usual}` },
);

function variableOf({ flags }: Setting): string {
  return `REEFBELL_${new Option(flags).name().toUpperCase().replaceAll('-', '_')}`;
}

/** Environment variables are read here, because Commander would treat REEFBELL_PRIVATE=false as true. */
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
      const text = terminalOf(command).env[variableOf(setting)];
      if (text && command.getOptionValueSource(key) !== 'cli')
        command.setOptionValueWithSource(key, readValue(setting, text, variableOf(setting)), 'env');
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

function nameOf({ flags }: Setting): keyof PolicyValues {
  return new Option(flags).name() as keyof PolicyValues;
}

/** Returns the scoring settings that this run was given. With `by` as `flags`, environment variables are ignored. */
export function givenPolicy(command: Command, by: 'anything' | 'flags' = 'anything'): PolicyValues {
  const given: PolicyValues = {};
  for (const setting of POLICY_SETTINGS) {
    const key = new Option(setting.flags).attributeName();
    const source = command.getOptionValueSourceWithGlobals(key);
    if (by === 'flags' ? source === 'cli' : source !== 'default')
      given[nameOf(setting)] = command.optsWithGlobals()[key];
  }
  return given;
}
