import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Site } from '../../src/contract/dashboard/records.js';
import { ask } from '../lib/api.js';
import { href } from '../lib/router.js';
import type { Parent } from './basics.js';
import { Dialogs } from './dialog.js';
import { Action, Toasts } from './toasts.js';

const CONSOLE = {
  '/console': 'Overview',
  '/console/threats': 'Threats',
  '/console/review': 'Review',
  '/console/allowed': 'Allowlist',
  '/console/feeds': 'Feeds',
  '/console/sensors': 'Sensors',
  '/console/watch': 'Watched',
  '/console/accounts': 'Accounts',
  '/console/log': 'Log',
};

function Links({ links, current }: { links: Record<string, string>; current: string }): VNode[] {
  return Object.entries(links).map(([path, words]) => (
    <a key={path} href={href(path)} aria-current={path === current ? 'page' : undefined}>
      {words}
    </a>
  ));
}

/** A new document, so that no secret stays in memory. */
async function signOut(): Promise<void> {
  await ask('POST /app/sign-out', {});
  location.assign(href('/'));
}

export function Layout({ site, path, children }: Parent & { site: Site | undefined; path: string }): VNode {
  const account = site?.account;
  // On a phone the console's tabs scroll sideways.
  useEffect(() => {
    document.querySelector('.tabs [aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [path, account?.email]);
  const inConsole = Boolean(account?.operator) && path.startsWith('/console');
  const links = {
    ...(account?.operator && { '/console': 'Console' }),
    '/check': 'Why blocked?',
    ...(account
      ? { '/developers': 'Developers', '/sensors': 'My sensors', '/account': 'Account' }
      : { '/docs': 'API', '/sign-in': 'Sign in' }),
  };
  return (
    <>
      <header>
        <button type="button" class="skip" onClick={() => document.querySelector('main')?.focus()}>
          Skip to the content
        </button>
        {site?.demo && <p class="demo">This is a demo. Every threat is made up, and nothing is stored.</p>}
        <div class="top">
          <a class="brand" href={href('/')}>
            <img src="assets/icon.svg" alt="" width={28} height={28} /> Reefbell
          </a>
          <nav aria-label="Main">
            <Links links={links} current={inConsole ? '/console' : path} />
          </nav>
          {account && <Action onClick={signOut}>Sign out</Action>}
          {site && !account && !site.private && (
            <a class="button primary" href={href('/sign-up')}>
              Sign up
            </a>
          )}
        </div>
        {inConsole && (
          <nav class="tabs" aria-label="Console">
            <Links links={CONSOLE} current={/threat$|add$/.test(path) ? '/console/threats' : path} />
          </nav>
        )}
      </header>
      <main tabIndex={-1}>{children}</main>
      <footer>
        <a href="docs">API reference</a>
        <a href="openapi.json">OpenAPI</a>
        {!site?.private && <a href="blocklist.txt">Blocklist</a>}
        {!site?.private && <a href="v1/sources">Sources and credit</a>}
        <Toasts />
      </footer>
      <Dialogs />
    </>
  );
}
