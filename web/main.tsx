import { type ComponentType, render, type VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { PagePath } from '../src/contract/dashboard/pages.js';
import type { Site } from '../src/contract/dashboard/records.js';
import { keepFocusNearby } from './lib/focus.js';
import { useLoad } from './lib/load.js';
import { noteOpenAccount } from './lib/open-account.js';
import type { AccountPageProps, PageProps, PersonPageProps } from './lib/page.js';
import { mayOpen } from './lib/roles.js';
import { type Place, usePlace } from './lib/router.js';
import { Account } from './pages/account.js';
import { Alerts } from './pages/alerts/index.js';
import { Appeal } from './pages/appeal.js';
import { AuditLog } from './pages/audit-log.js';
import { Forgot, SignIn, SignUp, Verify } from './pages/auth.js';
import { Blocked } from './pages/blocked.js';
import { Check } from './pages/check.js';
import { CONSOLE_VIEWS } from './pages/console/index.js';
import { Customers } from './pages/customers.js';
import { Developers } from './pages/developers.js';
import { Front } from './pages/front.js';
import { Invite } from './pages/invite.js';
import { Match } from './pages/match.js';
import { ActivityPage } from './pages/profile/activity.js';
import { ProfilePage } from './pages/profile/index.js';
import { OwnProfiles } from './pages/profiles.js';
import { Report } from './pages/report.js';
import { Security } from './pages/security/index.js';
import { OwnSensors } from './pages/sensors.js';
import { Summary } from './pages/summary.js';
import { Team } from './pages/team/index.js';
import { Watches } from './pages/watches.js';
import { Webhooks } from './pages/webhooks/index.js';
import { Heading, When } from './parts/basics.js';
import { Layout } from './parts/layout.js';

type Page =
  | [title: string, who: 'anyone' | 'visitor', view: ComponentType<PageProps>]
  | [title: string, who: 'person', view: ComponentType<PersonPageProps>]
  | [title: string, who: 'account' | 'operator', view: ComponentType<AccountPageProps>];

const PAGES: Record<string, Page> = {
  '/': ['Threats seen once, blocked everywhere', 'visitor', Front],
  '/check': ['Why is this blocked?', 'visitor', Check],
  '/appeal': ['Your appeal', 'anyone', Appeal],
  '/blocked': ['This name was blocked', 'anyone', Blocked],
  '/report': ['Report a malicious site', 'visitor', Report],
  '/sign-in': ['Sign in', 'anyone', SignIn],
  '/sign-up': ['Sign up', 'anyone', SignUp],
  '/forgot': ['Reset your password', 'anyone', Forgot],
  '/invite': ['Your invitation', 'anyone', Invite],
  '/verify': ['Verify your address', 'person', Verify],
  '/alerts': ['Alerts', 'account', Alerts],
  '/summary': ['Monthly summary', 'account', Summary],
  '/webhooks': ['Webhooks', 'account', Webhooks],
  '/watches': ['Watched domains', 'account', Watches],
  '/match': ['Evidence for a takedown', 'account', Match],
  '/profiles': ['Profiles', 'account', OwnProfiles],
  '/profile': ['Profile', 'account', ProfilePage],
  '/activity': ['Activity', 'account', ActivityPage],
  '/developers': ['Developers', 'account', Developers],
  '/sensors': ['My sensors', 'account', OwnSensors],
  '/account': ['Account', 'account', Account],
  '/team': ['People', 'account', Team],
  '/audit-log': ['Audit log', 'account', AuditLog],
  '/customers': ['Customers', 'account', Customers],
  '/security': ['Your sign-in', 'person', Security],
  ...CONSOLE_VIEWS,
} satisfies Record<PagePath, Page>;

/** Hides the pages that the user can't use. This is only a convenience, because the server enforces all access. */
function Guarded({ site, place }: { site: Site; place: Place }): VNode {
  const { account, person } = site;
  const page = PAGES[place.path];
  if (!page) return <Heading title="There is no such page" />;
  if (page[1] === 'anyone' || (page[1] === 'visitor' && (account || !site.private))) {
    const View = page[2];
    return <View site={site} {...place} />;
  }
  if (!person) return <SignIn site={site} {...place} />;
  if (page[1] === 'person' || !account) {
    const View = page[1] === 'person' ? page[2] : Security;
    return <View site={site} person={person} {...place} />;
  }
  if (page[1] === 'operator' && !account.operator)
    return <Heading title="Operators only">This page is for whoever runs the service.</Heading>;
  if (!mayOpen(account, place.path))
    return <Heading title="Owners only">You are a {account.role} in this account. Ask one of its owners.</Heading>;
  const View = page[2] as ComponentType<AccountPageProps>;
  return <View key={account.id} site={site} person={person} account={account} {...place} />;
}

function App(): VNode {
  const place = usePlace((path) => path in PAGES);
  const site = useLoad('GET /app/site', {}, 10_000);
  if (site.data?.account) noteOpenAccount(site.data.account.id);
  const first = useRef(place.path);
  useEffect(() => {
    document.title = `${PAGES[place.path]?.[0] ?? 'No such page'} · Reefbell`;
    if (first.current === place.path) return;
    first.current = '';
    document.querySelector('main')?.focus({ preventScroll: true });
  }, [place.path]);
  return (
    <Layout site={site.data} path={place.path}>
      {!site.data && site.error && <Heading title="Something is wrong" />}
      <When loaded={site.data ? { data: site.data } : site}>{(data) => <Guarded site={data} place={place} />}</When>
    </Layout>
  );
}

keepFocusNearby();
render(<App />, document.body);
