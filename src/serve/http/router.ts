import findMyWay from 'find-my-way';
import { groupBy } from '../../core/collections.js';
import type { ServiceRoute } from './route.js';

/** The routes at one path, and the values of the path's parameters. */
export interface Match {
  /** One route for each method. */
  routes: readonly ServiceRoute[];
  params: Record<string, string | undefined>;
}

const LAST_PARAMETER = /:(\w+)$/;

/** Finds a path's routes for every method, so that a wrong method (405) can be told from an unknown path (404). */
export class Router {
  private readonly tree = findMyWay({ maxParamLength: 8192 });

  constructor(routes: readonly ServiceRoute[]) {
    // A final `:name` matches the rest of the path, slashes included, because people put whole URLs there.
    for (const [pattern, found] of groupBy(routes, (route) => route.path))
      this.tree.on('GET', pattern.replace(LAST_PARAMETER, '*'), () => undefined, {
        found,
        last: LAST_PARAMETER.exec(pattern)?.[1],
      });
  }

  /** `path` must still be percent-encoded, as it was in the request. */
  find(path: string): Match | undefined {
    const match = this.tree.find('GET', path);
    if (!match) return undefined;
    const { store, params } = match;
    if (store.last) params[store.last] = params['*'];
    return { routes: store.found, params };
  }
}
