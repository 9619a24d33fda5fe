import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import type { Logger } from 'pino';
import { Failure, messageOf } from '../core/failure.js';
import { SECOND } from '../core/time.js';

const LONGEST_WAIT: number = SECOND;
/** After a time-out, requests don't wait for Redis again for this long. */
const REST: number = 2 * SECOND;
/** A dead node's streams are free again after this. Live nodes renew theirs three times as often. */
const STREAM_TERM: number = 6 * SECOND;

/** Each key has three arguments: its limit, what this node knows it to be at least (Redis may have restarted), its life. */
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

/** Adds a stream to a sorted set of ends, if fewer than the most are alive. */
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

/** Hosted Redis routes by the server name (SNI), which neither ioredis nor Node sends unasked. An address can't be one. */
function tlsFor({ protocol, hostname }: URL): { servername?: string } | undefined {
  if (protocol !== 'rediss:') return undefined;
  return isIP(hostname.replace(/^\[|\]$/g, '')) ? {} : { servername: hostname };
}

/** Counts that all nodes share, in Redis. While it is away, each call gives nothing and the node counts for itself. */
export class SharedCounts {
  /** Why Redis is away, if it is. */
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

  /** `prefix` keeps apart the services that use one Redis. */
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

  /** Spends `cost` in every window, if all have room. Gives the counts from before. */
  take(windows: readonly SharedWindow[], cost: number): Promise<number[] | undefined> {
    const limits = windows.flatMap(({ limit, known, span }) => [limit, known, 2 * span]);
    return this.call(
      'take',
      windows.map(({ key }) => key),
      [cost, ...limits],
    );
  }

  /** Nothing when all of the quota's streams are in use. Otherwise, the way to hand this one back. */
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
