import type { ComponentType } from 'preact';
import type { ConsolePath } from '../../../src/contract/dashboard/console-pages.js';
import type { AccountPageProps } from '../../lib/page.js';
import { Watches } from '../watches.js';
import { Accounts } from './accounts.js';
import { Add } from './add.js';
import { Allowed } from './allowed.js';
import { Campaign } from './campaign.js';
import { Campaigns } from './campaigns.js';
import { Feeds } from './feeds.js';
import { Keys } from './keys.js';
import { Log } from './log.js';
import { Overview } from './overview.js';
import { Policy } from './policy.js';
import { AllProfiles } from './profiles.js';
import { Protection } from './protection.js';
import { Review } from './review.js';
import { AllSensors } from './sensors.js';
import { Sources } from './sources.js';
import { Threat } from './threat.js';
import { Threats } from './threats.js';

export const CONSOLE_VIEWS: Record<
  ConsolePath,
  [title: string, who: 'operator', view: ComponentType<AccountPageProps>]
> = {
  '/console': ['Overview', 'operator', Overview],
  '/console/threats': ['Threats', 'operator', Threats],
  '/console/threat': ['Evidence', 'operator', Threat],
  '/console/add': ['Add names', 'operator', Add],
  '/console/review': ['Review', 'operator', Review],
  '/console/allowed': ['Allowlist', 'operator', Allowed],
  '/console/protection': ['Protection lists', 'operator', Protection],
  '/console/sources': ['Sources', 'operator', Sources],
  '/console/feeds': ['Feeds', 'operator', Feeds],
  '/console/sensors': ['Sensors', 'operator', AllSensors],
  '/console/watch': ['Watched domains', 'operator', Watches],
  '/console/campaigns': ['Campaigns', 'operator', Campaigns],
  '/console/campaign': ['Campaign', 'operator', Campaign],
  '/console/accounts': ['Accounts', 'operator', Accounts],
  '/console/profiles': ['All profiles', 'operator', AllProfiles],
  '/console/keys': ['Keys', 'operator', Keys],
  '/console/policy': ['Policy', 'operator', Policy],
  '/console/log': ['Log', 'operator', Log],
};
