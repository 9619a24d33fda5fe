import { regionalTime } from '../../core/dates.js';
import { clientOf } from './client.js';
import { dnsName, type LogFormat } from './events.js';
import { Exchanges } from './exchanges.js';

/** The date and time are in the server's regional format. A thread's id and the kind of line follow them. */
const START =
  /^(?:[^"]{0,200}? )??(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{8}) (\d\d?[:.]\d\d[:.]\d\d(?: [AaPp][Mm])?) [\dA-F]{3,8} ([A-Za-z]+):? +/;
const PACKET =
  /^[\dA-F]{8,16} (?:UDP|TCP) (Snd|Rcv) (\S+) +[\da-f]{4} +(R +)?([QNU?]) \[[\da-f]{4} [ATDR ]* ?(\w+)\] +(\S+) +(\(\d+\)\S*)$/;
const FILE_START = /^DNS Server log file creation at /;
/** With "Details" ticked, a dump of the whole packet follows a packet's line. */
const DETAILS_START = /^(?:UDP|TCP) (?:question|response) info at [\dA-F]{8,16}$/;
/** The most lines to accept as part of a file's header or of one packet's dump. */
const LONGEST_BLOCK = 1000;

/** Windows DNS Server's debug log, dns.log. Its lines don't tell a block by a policy from any other answer. */
export const windowsDns: LogFormat = {
  name: 'Windows DNS Server',
  text(sink, site) {
    const exchanges = new Exchanges(sink);
    let linesLeftInBlock = 0;
    let last = { stamp: '', time: 0 };
    return (line) => {
      const [start, day, clock = '', kind] = START.exec(line) ?? [];
      const packet = start && kind === 'PACKET' ? PACKET.exec(line.slice(start.length)) : null;
      if (!packet) {
        if (FILE_START.test(line) || DETAILS_START.test(line)) linesLeftInBlock = LONGEST_BLOCK;
        return kind === 'EVENT' || kind === 'Note' || (kind !== 'PACKET' && linesLeftInBlock-- > 0);
      }
      linesLeftInBlock = 0;
      const [, direction, address, reply, opcode, code, type, labels = ''] = packet;
      const name = dnsName(labels.replace(/\(\d+\)/g, '.').slice(1));
      // The other two combinations are the server's own questions to its forwarders, and their answers.
      const isWithClient = direction === (reply ? 'Snd' : 'Rcv');
      if (!isWithClient || opcode !== 'Q' || !name) return true;
      const stamp = `${day} ${clock.replaceAll('.', ':')}`;
      if (stamp !== last.stamp) last = { stamp, time: regionalTime(stamp, site.clock()) ?? site.clock() };
      exchanges.see({ name, client: clientOf(address), time: last.time, kind: type, code: reply ? code : undefined });
      return true;
    };
  },
};
