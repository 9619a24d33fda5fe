import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Site } from '../../src/contract/dashboard/records.js';
import { ask } from '../lib/api.js';
import { ignoreRepeatedPresses } from '../lib/presses.js';
import { mayHaveCustomers, mayOpen } from '../lib/roles.js';
import { href } from '../lib/router.js';
import { AccountSwitch } from './account-switch.js';
import type { Parent } from './basics.js';
import { Dialogs } from './dialog.js';
import { Progress } from './progress.js';
import { Action, Toasts } from './toasts.js';
import { UrgentCount } from './urgent-count.js';

const CONSOLE = {
  '/console': 'Overview',
  '/console/threats': 'Threats',
  '/console/review': 'Review',
  '/console/campaigns': 'Campaigns',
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

const ALERTS = {
  '/alerts': 'Alerts',
  '/watches': 'Watched domains',
  '/summary': 'Monthly summary',
  '/webhooks': 'Webhooks',
};

/** Maps each page that has no tab of its own to the tab that is highlighted for it. */
const TAB_OF: Record<string, string> = {
  '/console/threat': '/console/threats',
  '/console/add': '/console/threats',
  '/console/campaign': '/console/campaigns',
  '/match': '/watches',
};
const ACCOUNT = { '/account': 'Plan', '/team': 'People', '/audit-log': 'Audit log', '/security': 'Your sign-in' };

function Links({
  links,
  current,
  account,
}: {
  links: Record<string, ComponentChildren>;
  current: string;
  account: Site['account'] | undefined;
}): VNode[] {
  return Object.entries(links)
    .filter(([path]) => !account || mayOpen(account, path))
    .map(([path, words]) => (
      <a key={path} href={href(path)} aria-current={path === current ? 'page' : undefined}>
        {words}
      </a>
    ));
}

/** Signing out ends with a full page load, so that no secret stays in memory. */
async function signOut(): Promise<void> {
  await ask('POST /app/sign-out', {});
  location.assign(href('/'));
}

export function Layout({ site, path, children }: Parent & { site: Site | undefined; path: string }): VNode {
  const account = site?.account;
  useEffect(ignoreRepeatedPresses, []);
  // On a phone the console's tabs scroll sideways, so bring the current tab into view.
  useEffect(() => {
    document.querySelector('.tabs [aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [path, account?.email]);
  const inConsole = Boolean(account?.operator) && path.startsWith('/console');
  const tab = TAB_OF[path] ?? path;
  const inAlerts = Boolean(account) && tab in ALERTS;
  const inAccount = Boolean(account) && path in ACCOUNT;
  const person = site?.person;
  // The block page has no navigation. Its visitor has no account, and may be on a port that serves no other page.
  const isBare = path === '/blocked' && !account;
  const section = inAlerts ? '/alerts' : inAccount ? '/account' : path.replace(/^\/(?:profile|activity)$/, '/profiles');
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
          ...(mayHaveCustomers(account) && { '/customers': 'Customers' }),
          '/profiles': 'Profiles',
          '/developers': 'Developers',
          '/sensors': 'My sensors',
          '/account': 'Account',
        }
      : { '/docs': 'API', ...(person ? { '/security': 'Your sign-in' } : { '/sign-in': 'Sign in' }) }),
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
              <Links account={account} links={links} current={inConsole ? '/console' : section} />
            </nav>
          )}
          {person && <Action onClick={signOut}>Sign out</Action>}
          {site && !person && !site.private && !isBare && (
            <a class="button primary" href={href('/sign-up')}>
              Sign up
            </a>
          )}
        </div>
        {account && person && <AccountSwitch account={account} person={person} />}
        {inConsole && (
          <nav class="tabs" aria-label="Console">
            <Links account={account} links={CONSOLE} current={tab} />
          </nav>
        )}
        {inAlerts && (
          <nav class="tabs" aria-label="Alerts">
            <Links account={account} links={ALERTS} current={tab} />
          </nav>
        )}
        {inAccount && (
          <nav class="tabs" aria-label="Account">
            <Links account={account} links={ACCOUNT} current={path} />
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
