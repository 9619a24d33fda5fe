import { randomInt } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { appendFileSync, existsSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { asker } from '../../harness/resolvers.js';
import { LIST_FORMATS, VALUE_LIST_FORMATS } from '../../src/core/list-formats.js';
import { bearer } from '../load.js';
import { nameAt } from '../names.js';
import type { ChurningFeeds } from './feeds.js';

/** In bytes. The log is rotated about once a minute. */
const LARGEST_LOG = 1_000_000;
const CLIENTS = 50;
const FAMILIAR_NAMES = 2000;

function oneOf<Item>(items: readonly Item[]): Item {
  return items[randomInt(items.length)] as Item;
}

interface Tally {
  done: number;
  /** Failures that no restart explains. */
  failed: number;
  firstFailure?: string;
}

/** The steady load of the soak. Each kind of work has its own loop, and checks what it gets. */
export class Traffic {
  readonly tallies = new Map<string, Tally>();
  /** The names that the log's intrusion alerts have accused. */
  readonly reported: string[] = [];
  private readonly stopping = new AbortController();
  private readonly loops: Promise<void>[] = [];
  /** Odd while a process is being restarted. */
  private restarts = 0;
  private freshNames = 0;

  constructor(
    private readonly url: string,
    private readonly key: string,
    private readonly feeds: ChurningFeeds,
  ) {
    setMaxListeners(100, this.stopping.signal);
  }

  /** Work that overlaps with `restart` may fail. */
  async excusing(restart: () => Promise<void>): Promise<void> {
    this.restarts++;
    await restart();
    this.restarts++;
  }

  /** Does `count` pieces of work at once, every `interval` milliseconds or as soon after as they are done. */
  every(interval: number, count: number, what: string, work: () => unknown): void {
    const tally: Tally = this.tallies.get(what) ?? { done: 0, failed: 0 };
    this.tallies.set(what, tally);
    const attempt = async (): Promise<void> => {
      const { restarts } = this;
      try {
        await work();
        tally.done++;
      } catch (error) {
        if (restarts % 2 === 1 || restarts !== this.restarts) return;
        tally.failed++;
        tally.firstFailure ??= `${new Date().toISOString()} ${error}`;
      }
    };
    const { signal } = this.stopping;
    const loop = async (): Promise<void> => {
      while (!signal.aborted)
        await Promise.all([sleep(interval, 0, { signal }).catch(() => 0), ...Array.from({ length: count }, attempt)]);
    };
    this.loops.push(loop());
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
  }

  /** Many names are new, so that caches fill and have to evict. */
  private lookup(): { name: string; isListed: boolean } {
    const chance = Math.random();
    if (chance < 0.002) return { name: this.feeds.listed('names'), isListed: true };
    const index = chance < 0.6 ? FAMILIAR_NAMES + this.freshNames++ : randomInt(FAMILIAR_NAMES);
    return { name: nameAt(index, 'ordinary'), isListed: false };
  }

  queries(what: string, port: number): void {
    const ask = asker(port);
    this.every(100, 10, what, async () => {
      const { name, isListed } = this.lookup();
      const answer = await ask(name);
      if (answer !== (isListed ? 'ENOTFOUND' : '192.0.2.1')) throw new Error(`${name} got ${answer}`);
    });
  }

  /** A dnsmasq log that is rotated by renaming, with an intrusion alert in Suricata's format now and then. */
  log(path: string): void {
    writeFileSync(path, '');
    this.every(200, 20, 'lookups logged', () => {
      const { name, isListed } = this.lookup();
      const prefix = `${new Date().toString().replace(/^\w+ (\w+ \d+) \d+ (\S+).*/, '$1 $2')} dnsmasq[812]: `;
      const outcome = isListed ? `gravity blocked ${name} is 0.0.0.0` : `reply ${name} is 203.0.113.9`;
      appendFileSync(path, `${prefix}query[A] ${name} from 192.168.1.${1 + randomInt(CLIENTS)}\n${prefix}${outcome}\n`);
    });
    this.every(10_000, 1, 'intrusion alerts logged', () => {
      const sni = nameAt(this.reported.length, 'alert');
      const alert = { signature: 'ET MALWARE X', category: 'A Network Trojan was detected' };
      const event = { event_type: 'alert', src_ip: '10.0.0.5', dest_ip: '203.0.113.7', alert, tls: { sni } };
      appendFileSync(path, `${JSON.stringify(event)}\n`);
      this.reported.push(sni);
    });
    this.every(1000, 1, 'checks for a log rotation', () => {
      if (statSync(path).size < LARGEST_LOG) return;
      if (existsSync(`${path}.1`)) renameSync(`${path}.1`, `${path}.2`);
      renameSync(path, `${path}.1`);
      writeFileSync(path, '');
    });
  }

  /** Reads an answer to its end, or hangs up after `patience` milliseconds. */
  private request(path: string, headers: Record<string, string> = {}, patience?: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const sending = get(`${this.url}${path}`, { headers: { ...bearer(this.key), ...headers } }, (response) => {
        if (response.statusCode !== 200) reject(new Error(`${path} got ${response.statusCode}`));
        response.on('error', reject).on('end', resolve).resume();
        if (patience === undefined) return;
        void sleep(patience, 0, { signal: this.stopping.signal })
          .catch(() => 0)
          .then(() => {
            resolve();
            sending.destroy();
          });
      });
      sending.on('error', reject);
    });
  }

  api(): void {
    const paths: (() => string)[] = [
      () => `domain/${this.lookup().name}`,
      () => `domain/${this.feeds.listed('names')}`,
      () => `url?url=${encodeURIComponent(this.feeds.listed('urls'))}`,
      () => `ip/${this.feeds.listed('addresses')}`,
      () => `recent?offset=${randomInt(1000)}`,
      () => `stats?period=${oneOf(['1h', '24h', '30d'])}`,
    ];
    this.every(200, 4, 'API requests', () => this.request(`/v1/threats/${oneOf(paths)()}`));
    this.every(10_000, 1, 'searches', () => this.request(`/v1/threats/search?q=${this.lookup().name.slice(-9, -4)}`));
    const list = (): string => `/v1/lists/${oneOf([...LIST_FORMATS, ...VALUE_LIST_FORMATS])}`;
    this.every(3000, 1, 'list downloads', () =>
      this.request(list(), { 'accept-encoding': oneOf(['gzip', 'identity']) }),
    );
    this.every(10_000, 1, 'list downloads broken off', () => this.request(list(), {}, 0));
    for (let seat = 0; seat < 20; seat++)
      this.every(1000, 1, 'stream subscriptions', () =>
        this.request('/v1/threats/feed?events=all&kind=domain,url,address', {}, randomInt(20_000)),
      );
  }
}
