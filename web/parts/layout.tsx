import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Site } from '../../src/contract/dashboard/records.js';
import { ask } from '../lib/api.js';
import { ignoreRepeatedPresses } from '../lib/presses.js';
import { href } from '../lib/router.js';
import type { Parent } from './basics.js';
import { Dialogs } from './dialog.js';
import { Progress } from './progress.js';
import { Action, Toasts } from './toasts.js';
import { UrgentCount } from './urgent-count.js';

const CONSOLE = {
  '/console': 'Overview',
  '/console/threats': 'Threats',
  '/console/review': 'Review',
  '/console/sources': 'Sources',
  '/console/feeds': 'Feeds',
  '/console/sensors': 'Sensors',
  '/console/allowed': 'Allowlist',
  '/console/protection': 'Protection',
  '/console/watch': 'Watched',
  '/console/policy': 'Policy',
  '/console/accounts': 'Accounts',
  '/console/profiles': 'Profiles',
  '/console/keys': 'Keys',
  '/console/log': 'Log',
};

const ALERTS = { '/alerts': 'Alerts', '/summary': 'Monthly summary', '/webhooks': 'Webhooks' };

function Links({ links, current }: { links: Record<string, ComponentChildren>; current: string }): VNode[] {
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
  useEffect(ignoreRepeatedPresses, []);
  // On a phone the console's tabs scroll sideways.
  useEffect(() => {
    document.querySelector('.tabs [aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [path, account?.email]);
  const inConsole = Boolean(account?.operator) && path.startsWith('/console');
  const inAlerts = Boolean(account) && path in ALERTS;
  // A blocked user has no account, and may be on a port that serves no other page.
  const isBare = path === '/blocked' && !account;
  const section = inAlerts ? '/alerts' : path.replace(/^\/(?:profile|activity)$/, '/profiles');
  const links = {
    ...(account?.operator && { '/console': 'Console' }),
    '/check': 'Why blocked?',
    ...(account
      ? {
          '/alerts': (
            <>
              Alerts
              <UrgentCount key={account.email} />
            </>
          ),
          '/profiles': 'Profiles',
          '/developers': 'Developers',
          '/sensors': 'My sensors',
          '/account': 'Account',
        }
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
          {!isBare && (
            <nav aria-label="Main">
              <Links links={links} current={inConsole ? '/console' : section} />
            </nav>
          )}
          {account && <Action onClick={signOut}>Sign out</Action>}
          {site && !account && !site.private && !isBare && (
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
        {inAlerts && (
          <nav class="tabs" aria-label="Alerts">
            <Links links={ALERTS} current={path} />
          </nav>
        )}
        {inConsole && <Progress />}
      </header>
      <main tabIndex={-1}>{children}</main>
      <footer>
        {!isBare && (
          <>
            <a href="docs">API reference</a>
            <a href="openapi.json">OpenAPI</a>
            {!site?.private && <a href="blocklist.txt">Blocklist</a>}
            {!site?.private && <a href="v1/sources">Sources and credit</a>}
            {(!site?.private || account) && <a href={href('/report')}>Report a site</a>}
          </>
        )}
        <Toasts />
      </footer>
      <Dialogs />
    </>
  );
}
