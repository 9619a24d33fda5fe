import { LRUCache } from 'lru-cache';
import type { Clock } from '../core/time.js';
import { floorTo, SECOND } from '../core/time.js';
import { Addresses } from './address.js';
import { FrontPage } from './dashboard/front.js';
import type { LatestEditions } from './lists/latest-editions.js';
import { Lists } from './lists/lists.js';
import type { Pieces } from './lists/pieces.js';
import { ValueLists } from './lists/value-lists.js';
import type { Scope } from './scope.js';
import { Stream } from './stream.js';

/** What all the callers of one audience share: the lists, the stream and cached answers. */
export class AudienceParts {
  readonly lists: Lists;
  readonly valueLists: ValueLists;
  readonly stream: Stream;
  readonly frontPage: FrontPage;
  readonly addresses: Addresses;
  /**
   * Cached answers as JSON. Each key includes the replica's version, so a cached answer is never used after a write.
   */
  private readonly answers = new LRUCache<string, Promise<Buffer>>({ max: 300 });

  constructor(
    readonly scope: Scope,
    pieces: Pieces,
    editions: LatestEditions,
    readonly clock: Clock,
    onError: (error: unknown) => void,
  ) {
    this.lists = new Lists(scope.audience, editions, pieces);
    this.valueLists = new ValueLists(scope, pieces);
    this.stream = new Stream(scope, onError);
    this.frontPage = new FrontPage(scope);
    this.addresses = new Addresses(scope, clock);
  }

  /**
   * Caches an answer for all callers. The answers cover a period that ends now, so each is cached for a second at most.
   */
  sharedAnswer(question: string, make: (now: number) => Promise<unknown>): Promise<Buffer> {
    const now = this.clock();
    const key = `${this.scope.replica.version} ${floorTo(now, SECOND)} ${question}`;
    const known = this.answers.get(key);
    if (known) return known;
    const answer = make(now).then((value) => Buffer.from(JSON.stringify(value)));
    this.answers.set(key, answer);
    return answer;
  }
}
