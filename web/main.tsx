import { type ComponentType, render, type VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { PagePath } from '../src/contract/dashboard/pages.js';
import type { Site } from '../src/contract/dashboard/records.js';
import { keepFocusNearby } from './lib/focus.js';
import { useLoad } from './lib/load.js';
import type { AccountPageProps, PageProps } from './lib/page.js';
import { type Place, usePlace } from './lib/router.js';
import { Account } from './pages/account.js';
import { Appeal } from './pages/appeal.js';
import { Check } from './pages/check.js';
import { Accounts } from './pages/console/accounts.js';
import { Add } from './pages/console/add.js';
import { Allowed } from './pages/console/allowed.js';
import { Feeds } from './pages/console/feeds.js';
import { Log } from './pages/console/log.js';
import { Overview } from './pages/console/overview.js';
import { Review } from './pages/console/review.js';
import { AllSensors } from './pages/console/sensors.js';
import { Threat } from './pages/console/threat.js';
import { Threats } from './pages/console/threats.js';
import { Watch } from './pages/console/watch.js';
import { Developers } from './pages/developers.js';
import { Forgot, Invite, SignIn, SignUp } from './pages/auth.js';
import { Front } from './pages/front.js';
import { OwnSensors } from './pages/sensors.js';
import { Heading, When } from './parts/basics.js';
import { Layout } from './parts/layout.js';

type Page =
  | [title: string, who: 'anyone' | 'visitor', view: ComponentType<PageProps>]
  | [title: string, who: 'account' | 'operator', view: ComponentType<AccountPageProps>];

const PAGES: Record<string, Page> = {
  '/': ['Threats seen once, blocked everywhere', 'visitor', Front],
  '/check': ['Why is this blocked?', 'visitor', Check],
  '/appeal': ['Your appeal', 'anyone', Appeal],
  '/sign-in': ['Sign in', 'anyone', SignIn],
  '/sign-up': ['Sign up', 'anyone', SignUp],
  '/forgot': ['Reset your password', 'anyone', Forgot],
  '/invite': ['Set your password', 'anyone', Invite],
  '/developers': ['Developers', 'account', Developers],
  '/sensors': ['My sensors', 'account', OwnSensors],
  '/account': ['Account', 'account', Account],
  '/console': ['Overview', 'operator', Overview],
  '/console/threats': ['Threats', 'operator', Threats],
  '/console/threat': ['Evidence', 'operator', Threat],
  '/console/add': ['Add names', 'operator', Add],
  '/console/review': ['Review', 'operator', Review],
  '/console/allowed': ['Allowlist', 'operator', Allowed],
  '/console/feeds': ['Feeds', 'operator', Feeds],
  '/console/sensors': ['Sensors', 'operator', AllSensors],
  '/console/watch': ['Watched domains', 'operator', Watch],
  '/console/accounts': ['Accounts', 'operator', Accounts],
  '/console/log': ['Log', 'operator', Log],
} satisfies Record<PagePath, Page>;

/** Only a courtesy: the server decides who may read and change what. */
function Guarded({ site, place }: { site: Site; place: Place }): VNode {
  const { account } = site;
  const page = PAGES[place.path];
  if (!page) return <Heading title="There is no such page" />;
  if (page[1] === 'anyone' || (page[1] === 'visitor' && (account || !site.private))) {
    const View = page[2];
    return <View site={site} {...place} />;
  }
  if (!account) return <SignIn site={site} {...place} />;
  if (page[1] === 'operator' && !account.operator)
    return <Heading title="Operators only">This page is for whoever runs the service.</Heading>;
  const View = page[2] as ComponentType<AccountPageProps>;
  return <View site={site} account={account} {...place} />;
}

function App(): VNode {
  const place = usePlace((path) => path in PAGES);
  const site = useLoad('GET /app/site', {}, 10_000);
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
