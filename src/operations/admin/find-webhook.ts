import { Missing } from '../../core/failure.js';
import { excerpt } from '../../core/text.js';
import type { Session } from '../../store/store.js';
import type { OwnedWebhook } from '../../store/webhooks.js';
import { findWebhook } from '../../store/webhooks.js';

const WEBHOOK_ID = /^whk_\w+$/;

export async function existingWebhook(session: Session, id: string): Promise<OwnedWebhook> {
  const webhook = WEBHOOK_ID.test(id) ? await findWebhook(session, id) : undefined;
  if (webhook) return webhook;
  throw missingWebhook(id);
}

export function missingWebhook(id: string): Missing {
  // Text that isn't an id may be the webhook's URL or its secret, so the message doesn't repeat such text.
  return new Missing(
    `There is no webhook ${WEBHOOK_ID.test(id) ? excerpt(id) : 'by that id'}; "reefbell webhooks list" shows their ids.`,
  );
}
