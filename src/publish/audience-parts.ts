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

/** What all the callers of one audience share: lists, the stream, and answers that are worth keeping. */
export class AudienceParts {
  readonly lists: Lists;
  readonly valueLists: ValueLists;
  readonly stream: Stream;
  readonly frontPage: FrontPage;
  readonly addresses: Addresses;
  /** Answers as JSON. Each key holds the version of the replica, so no answer outlives a write. */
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

  /** These answers cover a window that ends now, so each is also made again every second. */
  sharedAnswer(question: string, make: (now: number) => Promise<unknown>): Promise<Buffer> {
    const now = this.clock();
    const key = `${this.scope.replica.version} ${floorTo(now, SECOND)} ${question}`;
    const answer = this.answers.get(key) ?? make(now).then((value) => Buffer.from(JSON.stringify(value)));
    this.answers.set(key, answer);
    return answer;
  }
}
