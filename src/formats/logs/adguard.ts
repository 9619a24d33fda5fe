import { decode } from 'dns-packet';
import { fieldTime } from '../../core/dates.js';
import { isObject, objectsIn, textOf } from '../documents/json/values.js';
import { clientOf } from './client.js';
import { dnsName, type LogFormat } from './events.js';

/** The reason codes for a blocklist and for safe browsing. `IsFiltered` won't do, since safe search sets it too. */
const BLOCKED = [3, 4];
/** The reason codes for "not in any list" and "allowed". Only with these does the answer come from the upstream. */
const PASSED = [0, 1];
const NXDOMAIN = 3;
/** Captures the name that an adblock or hosts rule blocks, and not the names in the rule's modifiers or comment. */
const RULE = /^(?:\|\|?|[\da-f.:]+\s+)?(?:\*\.)?([\w.-]+)(?:[\^|$\s]|$)/i;

export const adguard: LogFormat = {
  name: 'AdGuard Home',

  json: (sink, site) => (record) => {
    if (typeof record.QH !== 'string' || typeof record.T !== 'string') return false;
    const result = isObject(record.Result) ? record.Result : {};
    const reason = Number(result.Reason ?? 0);
    const id = textOf(record.CID);
    const lookup = {
      name: dnsName(record.QH),
      // Clients behind one proxy differ only in their ClientID.
      client: id || clientOf(textOf(record.IP)),
      time: fieldTime(record.T, site.clock),
    };
    if (id) sink.hostName(id, id);
    sink.query(lookup);

    if (BLOCKED.includes(reason)) {
      // When a CNAME caused the block, the name asked for may be innocent, and the rule has the listed one.
      const rules = [result.Rule, ...objectsIn(result.Rules).map((rule) => rule.Text)];
      const aliases = rules.flatMap((rule) => RULE.exec(textOf(rule))?.[1]?.toLowerCase() ?? []);
      sink.lookup({ outcome: 'blocked', ...lookup, aliases });
    } else if (PASSED.includes(reason) && typeof record.Answer === 'string') {
      const { flags = 0, answers = [] } = decode(Buffer.from(record.Answer, 'base64'));
      const aliases = answers.flatMap((answer) => (answer.type === 'CNAME' ? [dnsName(answer.data)] : []));
      const addresses = answers.flatMap((answer) =>
        answer.type === 'A' || answer.type === 'AAAA' ? [answer.data] : [],
      );
      const outcome =
        addresses.length > 0 ? 'resolved' : (flags & 15) === NXDOMAIN && aliases.length === 0 ? 'missing' : undefined;
      if (outcome) sink.lookup({ outcome, ...lookup, aliases, addresses });
    }
    return true;
  },
};
