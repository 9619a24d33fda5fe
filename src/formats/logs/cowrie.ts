import { fieldTime } from '../../core/dates.js';
import { textOf } from '../documents/json/values.js';
import { HINT, type LogFormat } from './events.js';
import { hostsInPayload } from './payload.js';

const BREAK_IN = /^cowrie\.(?:login|command|direct-tcpip|session\.file_)/;

/** Passwords and commands are never reported. Nor is the target of a tunnel, which is a victim. */
export const cowrie: LogFormat = {
  name: 'Cowrie',

  json: (sink, site) => (record) => {
    const event = textOf(record.eventid);
    if (!event.startsWith('cowrie.')) return false;
    const time = fieldTime(record.timestamp, site.clock);
    const addresses = [textOf(record.src_ip)];
    if (BREAK_IN.test(event))
      sink.finding({ addresses, type: 'exploit', confidence: 0.8, reason: 'tried to break into a honeypot', time });
    else if (event === 'cowrie.session.connect')
      sink.finding({ addresses, type: 'crawler', confidence: 0.5, reason: 'connected to a honeypot', time });

    const download = event.startsWith('cowrie.session.file_download');
    const payload = download
      ? `wget ${textOf(record.url)}`
      : event === 'cowrie.command.input'
        ? textOf(record.input)
        : '';
    for (const host of hostsInPayload(payload)) {
      sink.finding({
        host,
        addresses: [],
        type: 'malware',
        confidence: HINT,
        reason: 'a download host typed into a honeypot',
        time,
      });
    }
    return true;
  },
};
