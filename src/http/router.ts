import { groupBy } from '../core/collections.js';
import type { Route } from '../serve/http/route.js';

/** What is at a path. */
export interface Match {
  /** One for each method. */
  routes: readonly Route[];
  /** What stands for the `:name` that ends their pattern. */
  parameter: string;
}

/** A pattern is a whole path, or ends in one `:name` that takes all the rest, slashes too. */
export class Router {
  private readonly whole = new Map<string, Match>();
  private readonly open: [prefix: string, routes: Route[]][] = [];

  constructor(routes: readonly Route[]) {
    for (const [pattern, found] of groupBy(routes, (route) => route.path)) {
      const colon = pattern.indexOf(':');
      if (colon < 0) this.whole.set(pattern, { routes: found, parameter: '' });
      else this.open.push([pattern.slice(0, colon), found]);
    }
  }

  find(path: string): Match | undefined {
    const match = this.whole.get(path);
    if (match) return match;
    for (const [prefix, routes] of this.open)
      if (path.startsWith(prefix)) return { routes, parameter: path.slice(prefix.length) };
    return undefined;
  }
}
