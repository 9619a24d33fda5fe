import type { Static, TObject, TSchema } from '@sinclair/typebox';
import { ACCESS_OPERATIONS } from './access.js';
import { ALERT_OPERATIONS } from './alerts.js';
import { CAMPAIGN_OPERATIONS } from './campaigns.js';
import { PERSON_OPERATIONS } from './person.js';
import { PROFILE_OPERATIONS } from './profiles.js';
import type { OperationName } from './routes.js';
import { SOURCE_OPERATIONS } from './sources.js';
import { TEAM_OPERATIONS } from './teams.js';
import { THREAT_OPERATIONS } from './threats.js';
import { WATCH_OPERATIONS } from './watches.js';
import { WEBHOOK_OPERATIONS } from './webhooks.js';

/** The schema of each operation. The command line, the HTTP routes and the console all use the same schema. */
export const OPERATION_SCHEMAS = {
  ...THREAT_OPERATIONS,
  ...SOURCE_OPERATIONS,
  ...ACCESS_OPERATIONS,
  ...PROFILE_OPERATIONS,
  ...ALERT_OPERATIONS,
  ...WEBHOOK_OPERATIONS,
  ...TEAM_OPERATIONS,
  ...WATCH_OPERATIONS,
  ...CAMPAIGN_OPERATIONS,
  ...PERSON_OPERATIONS,
} satisfies Record<OperationName, { summary: string; input: TObject; output: TSchema }>;

export type { OperationName };
export type OperationInput<Name extends OperationName> = Static<(typeof OPERATION_SCHEMAS)[Name]['input']>;
export type OperationOutput<Name extends OperationName> = Static<(typeof OPERATION_SCHEMAS)[Name]['output']>;

/** Under /v1/account, an operation's list is wrapped in an object, as `{ data: [...] }`. */
export type AccountOutput<Name extends OperationName> =
  OperationOutput<Name> extends unknown[] ? { data: OperationOutput<Name> } : OperationOutput<Name>;
