import type { Edition } from '../core/edition.js';
import type {
  Account,
  Appeal,
  AuditEntry,
  Invite,
  Key,
  Member,
  Restriction,
  SecondFactor,
  SignIn,
  Usage,
} from './tables/access.js';
import type { Alert, AskedName, Doubt, Mailing, Notice, SensorDay } from './tables/alerts.js';
import type { Bouncer, LostListing } from './tables/bouncers.js';
import type { CampaignHint, CampaignRow, Candidate, DismissedCampaign } from './tables/campaigns.js';
import type { ConsumerCursor, Enrichment } from './tables/consumers.js';
import type { Feed, FeedStepPart, NetworksPart } from './tables/feeds.js';
import type {
  AllowRequest,
  BlockedLookup,
  DeviceTest,
  Profile,
  ProfileEntry,
  ProfileFetch,
  ProfileRefusal,
} from './tables/profiles.js';
import type { MinuteBlocks, Sensor, StoredReceipt, ThreatBlocks } from './tables/sensors.js';
import type { FeedObject, MispEvent } from './tables/sharing.js';
import type { JournalRow, Lapsed, Lease, Mark, SerialRow, State } from './tables/state.js';
import type {
  ChangeBlock,
  Concealed,
  EvidenceRow,
  Link,
  LinkedAddress,
  Source,
  StoredRule,
  SubjectName,
  Tally,
  Threat,
  Unlisted,
} from './tables/threats.js';
import type { MatchedUrl, MatchMailing, OwnName, Watch, WatchMatch } from './tables/watches.js';
import type { Webhook, WebhookAttempt, WebhookTests } from './tables/webhooks.js';

export interface Tables {
  alerts: Alert;
  consumers: ConsumerCursor;
  enrichments: Enrichment;
  marks: Mark;
  serials: SerialRow;
  lapsed: Lapsed;
  restrictions: Restriction;
  concealed: Concealed;
  sensorDays: SensorDay;
  mailings: Mailing;
  notices: Notice;
  doubts: Doubt;
  askedNames: AskedName;
  webhooks: Webhook;
  webhookAttempts: WebhookAttempt;
  webhookTests: WebhookTests;
  profiles: Profile;
  profileEntries: ProfileEntry;
  profileFetches: ProfileFetch;
  profileRefusals: ProfileRefusal;
  blockedLookups: BlockedLookup;
  allowRequests: AllowRequest;
  deviceTests: DeviceTest;
  migrations: { version: number };
  state: State;
  sources: Source;
  subjects: SubjectName;
  unfiledSubjects: SubjectName;
  /** The subjects whose evidence every node keeps in memory. */
  indexedSubjects: { id: number };
  /** The subjects that a migration has left to be judged. */
  unjudgedSubjects: { id: number };
  networks: NetworksPart;
  bouncers: Bouncer;
  lostListings: LostListing;
  evidence: EvidenceRow;
  threats: Threat;
  changeBlocks: ChangeBlock;
  editions: Omit<Edition, 'topicStamps'> & { topicStamps: string };
  unlisted: Unlisted;
  /** Names that were dismissed from review and later listed, each with the reason why it had been in review. */
  dismissals: Pick<Unlisted, 'value' | 'reason'>;
  links: Link;
  linkedAddresses: LinkedAddress;
  tallies: Tally;
  guardRules: StoredRule;
  /** Allows that were made or ended, and whose subdomains have yet to be judged. */
  unsweptAllows: { value: string };
  journal: JournalRow;
  accounts: Account;
  members: Member;
  secondFactors: SecondFactor;
  signIns: SignIn;
  invites: Invite;
  appeals: Appeal;
  audit: AuditEntry;
  keys: Key;
  usage: Usage;
  feeds: Feed;
  feedSteps: FeedStepPart;
  feedObjects: FeedObject;
  mispEvents: MispEvent;
  leases: Lease;
  sensors: Sensor;
  receipts: StoredReceipt;
  threatBlocks: ThreatBlocks;
  minuteBlocks: MinuteBlocks;
  watches: Watch;
  watchMatches: WatchMatch;
  matchedUrls: MatchedUrl;
  ownNames: OwnName;
  matchMailings: MatchMailing;
  candidates: Candidate;
  campaigns: CampaignRow;
  dismissedCampaigns: DismissedCampaign;
  campaignHints: CampaignHint;
}

export const PRIMARY_KEYS: { [Table in keyof Tables]: (keyof Tables[Table] & string)[] } = {
  alerts: ['id'],
  consumers: ['name'],
  enrichments: ['domain'],
  marks: ['log', 'seq'],
  serials: ['serial'],
  lapsed: ['kind', 'key'],
  restrictions: ['kind', 'subject'],
  concealed: ['value', 'audience'],
  sensorDays: ['sensorId', 'day', 'counter'],
  mailings: ['accountId'],
  notices: ['subject'],
  doubts: ['domain', 'kind'],
  askedNames: ['domain', 'sensorId'],
  webhooks: ['id'],
  webhookAttempts: ['webhookId', 'number'],
  webhookTests: ['owner'],
  profiles: ['id'],
  profileEntries: ['profileId', 'domain', 'fromSeq'],
  profileFetches: ['profileId', 'address', 'way'],
  profileRefusals: ['profileId', 'address'],
  blockedLookups: ['profileId', 'domain', 'address', 'deviceName'],
  allowRequests: ['profileId', 'domain'],
  deviceTests: ['profileId', 'code'],
  migrations: ['version'],
  state: ['id'],
  sources: ['id'],
  subjects: ['name'],
  unfiledSubjects: ['id'],
  indexedSubjects: ['id'],
  unjudgedSubjects: ['id'],
  networks: ['part'],
  bouncers: ['id'],
  lostListings: ['audience', 'value'],
  evidence: ['subjectId', 'sourceId', 'internal'],
  threats: ['id', 'audiences'],
  changeBlocks: ['kind', 'audiences', 'lastSeq', 'size'],
  editions: ['audience', 'stamp'],
  unlisted: ['value'],
  dismissals: ['value'],
  links: ['domain', 'address', 'sourceId', 'internal'],
  linkedAddresses: ['address'],
  tallies: ['audience', 'span', 'start', 'counter'],
  guardRules: ['key', 'kind', 'list'],
  unsweptAllows: ['value'],
  journal: ['start'],
  accounts: ['id'],
  members: ['accountId', 'personId'],
  secondFactors: ['personId'],
  signIns: ['hash'],
  invites: ['hash'],
  appeals: ['id'],
  audit: ['id'],
  keys: ['id'],
  usage: ['span', 'start', 'quota'],
  feeds: ['sourceId'],
  feedSteps: ['sourceId', 'step', 'part'],
  feedObjects: ['sourceId', 'kind', 'id', 'part'],
  mispEvents: ['kind', 'audience', 'number'],
  leases: ['id'],
  sensors: ['id'],
  receipts: ['sourceId', 'batchId'],
  threatBlocks: ['sourceId', 'audience', 'threatId'],
  minuteBlocks: ['sourceId', 'audience', 'start'],
  watches: ['domain', 'owner'],
  watchMatches: ['id'],
  matchedUrls: ['url'],
  ownNames: ['owner', 'domain'],
  matchMailings: ['personId', 'owner'],
  candidates: ['domain', 'sourceId'],
  campaigns: ['audience', 'id'],
  dismissedCampaigns: ['id'],
  campaignHints: ['domain'],
};
