import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import type { Logger } from 'pino';
import { Failure, messageOf } from '../core/failure.js';
import { SECOND } from '../core/time.js';

const LONGEST_WAIT: number = SECOND;
/** After a call to Redis fails, requests skip Redis for this long. */
const REST: number = 2 * SECOND;
/** A stream's reservation expires after this long, which frees a dead node's streams. Live nodes renew theirs. */
const STREAM_TERM: number = 6 * SECOND;

/**
 * Counts a request in every window, if all have room. The first argument is the cost. Each key then has three: its
 * limit, this node's own count (a lower bound, in case Redis has restarted), and its lifetime in milliseconds.
 */
const TAKE = `
local counts, granted = {}, 1
for i, key in ipairs(KEYS) do
  counts[i] = math.max(tonumber(redis.call('get', key) or 0), tonumber(ARGV[3 * i]))
  if counts[i] >= tonumber(ARGV[3 * i - 1]) then granted = 0 end
end
for i, key in ipairs(KEYS) do
  redis.call('set', key, counts[i] + granted * ARGV[1], 'px', ARGV[3 * i + 1])
end
return counts`;

/** Reserves a stream unless the limit is reached. The reservations are a sorted set, scored by when they expire. */
const HOLD = `
local now = redis.call('time')[1] * 1000
redis.call('zremrangebyscore', KEYS[1], 0, now)
if redis.call('zcard', KEYS[1]) >= tonumber(ARGV[1]) then return 0 end
redis.call('zadd', KEYS[1], now + ${STREAM_TERM}, ARGV[2])
redis.call('pexpire', KEYS[1], ${STREAM_TERM})
return 1`;

export interface SharedWindow {
  key: string;
  limit: number;
  known: number;
  span: number;
}

/**
 * Hosted Redis services route by the TLS server name (SNI), which ioredis and Node don't send by default. An IP address
 * is not allowed as a server name.
 */
function tlsFor({ protocol, hostname }: URL): { servername?: string } | undefined {
  if (protocol !== 'rediss:') return undefined;
  return isIP(hostname.replace(/^\[|\]$/g, '')) ? {} : { servername: hostname };
}

/** The quota counts that all nodes share in Redis. While Redis is unavailable, each node counts for itself. */
export class SharedCounts {
  /** Why Redis is unavailable, or undefined while it works. */
  fault: string | undefined;
  private restUntil: number = 0;
  private readonly streams = new Map<string, string>();
  private readonly renewal: NodeJS.Timeout;

  private constructor(
    private readonly redis: Redis,
    private readonly log: Logger,
  ) {
    redis.defineCommand('take', { lua: TAKE });
    redis.defineCommand('hold', { lua: HOLD });
    redis.on('error', (error) => this.note(messageOf(error))).on('ready', () => this.note(undefined));
    this.renewal = setInterval(() => this.renewStreams(), STREAM_TERM / 3);
  }

  /** `prefix` starts every key, so that several services can share one Redis. */
  static async open(url: string, prefix: string, log: Logger): Promise<SharedCounts> {
    if (!URL.canParse(url))
      throw new Failure("The value of --redis-url can't be used; percent-encode special characters in its password.");
    const redis = new Redis(url, {
      tls: tlsFor(new URL(url)),
      keyPrefix: prefix,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      commandTimeout: LONGEST_WAIT,
      connectTimeout: 2 * LONGEST_WAIT,
      retryStrategy: () => SECOND / 2,
    });
    const counts = new SharedCounts(redis, log);
    await once(redis, 'ready', { signal: AbortSignal.timeout(3 * LONGEST_WAIT) }).catch(() => undefined);
    return counts;
  }

  /** Adds `cost` to every window if all have room. Returns the earlier counts, or undefined if Redis is unavailable. */
  take(windows: readonly SharedWindow[], cost: number): Promise<number[] | undefined> {
    const limits = windows.flatMap(({ limit, known, span }) => [limit, known, 2 * span]);
    return this.call(
      'take',
      windows.map(({ key }) => key),
      [cost, ...limits],
    );
  }

  /** Reserves one of a quota's streams. Returns a function that frees the stream, or undefined if all are in use. */
  async holdStream(quota: string, most: number): Promise<(() => void) | undefined> {
    const [key, id] = [`streams:${quota}`, randomUUID()];
    if ((await this.call<number>('hold', [key], [most, id])) === 0) return undefined;
    this.streams.set(id, key);
    return () => {
      this.streams.delete(id);
      this.redis.zrem(key, id).catch(() => undefined);
    };
  }

  close(): void {
    clearInterval(this.renewal);
    this.redis.disconnect();
  }

  private renewStreams(): void {
    for (const [id, key] of this.streams) void this.call('hold', [key], [Number.MAX_SAFE_INTEGER, id]);
  }

  private async call<Answer>(
    script: 'take' | 'hold',
    keys: string[],
    values: (string | number)[],
  ): Promise<Answer | undefined> {
    if (this.fault && performance.now() < this.restUntil) return undefined;
    try {
      const scripts = this.redis as unknown as Record<typeof script, (...given: unknown[]) => Promise<Answer>>;
      const answer = await scripts[script](keys.length, ...keys, ...values);
      this.note(undefined);
      return answer;
    } catch (error) {
      this.restUntil = performance.now() + REST;
      this.note(this.redis.status === 'ready' ? messageOf(error) : 'no connection');
      return undefined;
    }
  }

  private note(fault: string | undefined): void {
    if (fault !== undefined && !this.fault)
      this.log.warn(`Redis is unavailable (${fault}), so this node counts requests for itself.`);
    if (fault === undefined && this.fault) this.log.info('Redis is back, and quotas are shared again.');
    this.fault = fault === '' ? 'no connection' : fault;
  }
}
