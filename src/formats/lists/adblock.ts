import { isDefanged } from '../../core/defang.js';
import type { Findings, Said, Syntax } from './line-list.js';
import { readPlainLine } from './plain.js';

const ELEMENT_RULE = /^(?:[^#/$]*[^\s#/$])?(?:#[@?$%]{0,2}#|\$@?\$)/;
const REGEX_RULE = /^\/.*\/(?:\$[\w~].*)?$/;
const WHOLE_HOST = /^\|\|(?:\*\.)?([^/*^|$?=:\s]+|\[[0-9a-f:.]+\])(\^\|?)?$/i;
const ONE_PAGE = /^\|\|([^/*^|$?\s]+\/[^*^|\s]+)\^?\|?$/;
const OPTIONS = /\$(~?(?:all|doc|document|important|badfilter|third-party|popup|script|image|domain|ipaddress)\b.*)$/;

/** `HARMLESS` options don't limit a rule to part of a domain. `WHOLE_PAGE` options make a rule block whole pages. */
const HARMLESS = new Set(['all', 'document', 'doc', 'important', 'match-case', 'reason']);
const WHOLE_PAGE = new Set(['all', 'document', 'doc']);
/** Matches AdGuard's `dnsrewrite` option where it only chooses the answer that a blocked name gets. */
const REFUSAL = /^dnsrewrite=(?:NXDOMAIN|REFUSED|0\.0\.0\.0|::);{0,2}$/i;
/** Together with `$document`, these options widen a rule. Without it, they limit the rule to one kind of request. */
const REQUEST_KINDS = new Set([
  'popup',
  'script',
  'image',
  'subdocument',
  'frame',
  'xhr',
  'xmlhttprequest',
  'media',
  'other',
]);

function readRule(rule: string): Said | Findings {
  const dollar = rule.indexOf('$');
  const pattern = dollar < 0 ? rule : rule.slice(0, dollar);
  const options = dollar < 0 ? [] : rule.slice(dollar + 1).split(',');
  if (options.includes('badfilter')) return { skip: 'exception rule' };

  const page = ONE_PAGE.exec(pattern)?.[1];
  if (page && blocksEverything(options)) return { findings: [{ value: `http://${page}`, sparesHost: true }] };
  const [, host, end] = WHOLE_HOST.exec(pattern) ?? [];
  // Without the ^, `||name.` matches every host that starts with `name.`.
  if (!host || (!end && host.endsWith('.'))) return { skip: 'rule for less than a whole domain' };
  return blocksEverything(options) ? [host] : { skip: 'rule with conditions' };
}

function blocksEverything(options: string[]): boolean {
  const names = options.filter((option) => !REFUSAL.test(option)).map((option) => option.split('=', 1)[0] ?? '');
  const wholePage = names.some((name) => WHOLE_PAGE.has(name));
  return names.every((name) => HARMLESS.has(name) || (wholePage && REQUEST_KINDS.has(name)));
}

export const adblock: Syntax = {
  name: 'adblock',
  banner: /^\s*(?:\[adblock[^\]]*\]|! ?title:)/i,
  typical: /^(?:@@)?\|\|[^|\s]|^[^#\s/]+##/,

  read(line: string): Said | Findings | undefined {
    if (line.startsWith('||')) return readRule(line.replace(/\s[#!].*/, '').trim());
    if (line.startsWith('@@')) return { skip: 'exception rule' };
    if (ELEMENT_RULE.test(line)) return { skip: 'page-element rule' };
    if (REGEX_RULE.test(line) && !line.startsWith('//')) return { skip: 'regular expression' };
    const isRule = OPTIONS.test(line) && !/^https?:|^\S+\s/i.test(line) && !line.includes('"');
    return isRule ? { skip: 'rule for less than a whole domain' } : undefined;
  },

  // In an adblock list, `host/path` and `-ads.com` are patterns. Listing their host would block far too much.
  fallback(line: string): Said {
    const isPattern =
      !/^(?:https?:\/\/|\*\.)[\w.-]+\/?$/i.test(line) && /^[.-]|[/^*|$=?&]/.test(line.split(/\s/, 1)[0] ?? '');
    return isPattern && !isDefanged(line) ? { skip: 'rule for less than a whole domain' } : readPlainLine(line);
  },
};
