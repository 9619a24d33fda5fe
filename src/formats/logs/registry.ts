import { isObject, textOf } from '../readers/json/values.js';
import { adguard } from './adguard.js';
import { bind } from './bind.js';
import { cowrie } from './cowrie.js';
import { dnsmasq } from './dnsmasq.js';
import type { LogFormat, Sink, Site } from './events.js';
import { suricata } from './suricata.js';
import { unbound } from './unbound.js';
import { web } from './web.js';
import { zeekJson, zeekTsv } from './zeek.js';

const FORMATS: readonly LogFormat[] = [web, dnsmasq, unbound, bind, zeekTsv, suricata, adguard, cowrie, zeekJson];

/** JSON, perhaps after a syslog prefix. */
const JSON_START = /^(?:[^"{]{0,200}: )?(?=\{\s*")/;

/**
 * A reader for one file or stream. It gives the name of a line's format, or nothing.
 * The format is found for each line, since a journal mixes programs; the last one that fitted is tried first.
 */
export function logReader(sink: Sink, site: Site): (line: string) => string | undefined {
  const texts = FORMATS.flatMap((format) =>
    'text' in format ? [{ name: format.name, read: format.text(sink, site) }] : [],
  );
  const jsons = FORMATS.flatMap((format) =>
    'json' in format ? [{ name: format.name, read: format.json(sink, site) }] : [],
  );
  let last = texts[0];

  function read(line: string): string | undefined {
    const start = line.endsWith('}') ? JSON_START.exec(line)?.[0].length : undefined;
    if (start !== undefined) {
      const record: unknown = JSON.parse(line.slice(start));
      if (!isObject(record)) return undefined;
      // Docker's and journalctl's JSON wrap the line itself.
      const inner = 'stream' in record ? record.log : record.MESSAGE;
      return typeof inner === 'string' ? read(textOf(inner)) : jsons.find((format) => format.read(record))?.name;
    }
    if (last?.read(line)) return last.name;
    const found = texts.find((format) => format !== last && format.read(line));
    last = found ?? last;
    return found?.name;
  }

  return (line) => {
    try {
      return read(line.trim());
    } catch {
      // Broken JSON or a broken DNS message: the line is counted as not understood.
      return undefined;
    }
  };
}
