import type { Entry } from '../../../core/entry.js';
import type { Format, Reread } from '../../format.js';
import { runThrough } from '../../look-ahead.js';
import type { Notebook } from '../../notes.js';
import { type Attribute, type EventFacts, EventLinks, finish, readAttribute, readObject } from './misp-event.js';
import { records } from './records.js';
import { isObject, type JsonObject } from './values.js';
import { type Path, walk } from './walk.js';

/**
 * An event's tags come after its attributes, so the attributes wait in memory until the event ends. If an event has
 * more attributes than this, a separate pass over the file fetches its tags instead.
 */
const MOST_WAITING = 50_000;
/** The arrays of an event that stay in memory until the event ends. */
const LABELS = /^(?:Tag|EventTag|Galaxy)$/;

/** An event that is still being read. */
interface OpenEvent {
  /** Identifies the event. An event has the same number in every pass over the file. */
  number: number;
  size: number;
  links: EventLinks;
  waiting: Attribute[];
}

interface Listener {
  attribute(attribute: Attribute, event: OpenEvent): Entry[];
  end(event: OpenEvent, facts: EventFacts): Entry[];
}

function walkEvents(text: AsyncIterable<string>, notebook: Notebook, listener: Listener): AsyncIterable<Entry[]> {
  // Events are keyed by their path in the document, so a stub or a related event can't label another's attributes.
  const open = new Map<string, OpenEvent>();
  let count = 0;

  function eventAt(path: Path): OpenEvent {
    const key = JSON.stringify(path);
    const event = open.get(key) ?? { number: count++, size: 0, links: new EventLinks(), waiting: [] };
    open.set(key, event);
    return event;
  }

  function close(value: JsonObject, path: Path): Entry[] | undefined {
    const key = JSON.stringify(path);
    const event = open.get(key);
    open.delete(key);
    return event && listener.end(event, event.links.factsOf(value));
  }

  return walk(text, {
    item(value, path, line, index): Entry[] | undefined {
      if (!isObject(value)) return undefined;
      const section = path.findIndex((key) => key === 'Attribute' || key === 'Object');
      if (section < 0) {
        const isSpent = path.length < 2 && !LABELS.test(String(path[0]));
        return close(value, [...path, index]) ?? (isSpent ? [] : undefined);
      }
      if (section < path.length - 1) return undefined;
      const event = eventAt(path.slice(0, -1));
      const attributes =
        path[section] === 'Object' ? readObject(value, line, notebook) : [readAttribute(value, line, notebook)];
      return attributes.flatMap((attribute) => {
        event.size++;
        event.links.add(attribute);
        return listener.attribute(attribute, event);
      });
    },
    close: (value, _isTop, path) => close(value, path) ?? [],
  });
}

async function largeEvents(reread: Reread, notebook: Notebook): Promise<Map<number, EventFacts>> {
  const found = new Map<number, EventFacts>();
  await runThrough(
    walkEvents(await reread(), notebook, {
      attribute: () => [],
      end(event, facts): Entry[] {
        if (event.size > MOST_WAITING) found.set(event.number, facts);
        return [];
      },
    }),
  );
  return found;
}

/** Reads MISP events, whether bare or wrapped in `response`, and the results of attribute searches. */
export const misp: Format = {
  name: 'misp',
  unit: 'record',
  detect: (sample) => records.detect(sample) && /"Event"\s*:\s*\{|"Attribute"\s*:\s*\[/.test(sample.text),

  async *read(text, _sample, notes, reread): AsyncGenerator<Entry[]> {
    const notebook: Notebook = { notes, unit: 'record' };
    const release = (event: OpenEvent, facts: EventFacts): Entry[] =>
      event.waiting.splice(0).map((attribute) => finish(attribute, facts));
    let large: Map<number, EventFacts> | undefined;
    let isCrowded = false;

    const batches = walkEvents(text, notebook, {
      attribute(attribute, event): Entry[] {
        event.waiting.push(attribute);
        isCrowded ||= event.size > MOST_WAITING;
        const facts = large?.get(event.number);
        return facts ? release(event, facts) : [];
      },
      end: release,
    });
    for await (const entries of batches) {
      yield entries;
      if (isCrowded) large ??= await largeEvents(reread, notebook);
    }
  },
};
