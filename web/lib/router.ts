import { useEffect, useState } from 'preact/hooks';

/** The service's address as this browser reaches it, with no final slash. */
export const BASE: string = document.baseURI.replace(/\/$/, '');

export interface Place {
  path: string;
  query: Record<string, string>;
  hash: string;
}

function here(): Place {
  return {
    path: location.pathname.slice(new URL(document.baseURI).pathname.length - 1).replace(/(.)\/$/, '$1'),
    query: Object.fromEntries(new URLSearchParams(location.search)),
    hash: location.hash.slice(1),
  };
}

export function href(path: string, query: Record<string, string | undefined> = {}): string {
  const search = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `${BASE}${path}${search.size > 0 ? `?${search}` : ''}`;
}

export function go(url: string, how: 'pushState' | 'replaceState' = 'pushState'): void {
  history[how](null, '', url);
  if (how === 'pushState') scrollTo(0, 0);
  dispatchEvent(new PopStateEvent('popstate'));
}

/** Returns the browser's current location. Links to paths that `isPage` accepts are followed without a page load. */
export function usePlace(isPage: (path: string) => boolean): Place {
  const [place, setPlace] = useState(here);
  useEffect(() => {
    addEventListener('popstate', () => setPlace(here()));
    addEventListener('click', (event) => {
      const url = (event.target as Element).closest('a')?.href;
      if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || !url?.startsWith(`${BASE}/`))
        return;
      if (!isPage(url.slice(BASE.length).replace(/[?#].*/, ''))) return;
      event.preventDefault();
      go(url);
    });
  }, []);
  return place;
}
