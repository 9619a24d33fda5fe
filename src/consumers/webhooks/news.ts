import { hash } from 'node:crypto';
import { USUAL_KINDS } from '../../core/kinds/names.js';
import { isOperators } from '../../core/principal.js';
import { isAlertEvent } from '../../core/webhook.js';
import { watchOwnerOf } from '../../ingest/watches/owners.js';
import { matchRecord, pageOfMatches } from '../../operations/watch-matches.js';
import { matchesMessage } from '../../operations/webhooks/message.js';
import { kindsOf } from '../../operations/webhooks/records.js';
import { recordFor } from '../../publish/threat-record.js';
import { OPERATOR } from '../../store/alerts.js';

// This file finds a webhook's next message, and checks that a waiting message may still be sent.

import { readBasis } from '../../core/basis.js';
import { distinct } from '../../core/collections.js';
import { isThreatEvent, type WebhookEvent } from '../../core/webhook.js';
import { alertMessage, type Message, threatsMessage } from '../../operations/webhooks/message.js';
import { eventsOf, mayHaveThreats } from '../../operations/webhooks/records.js';
import { alertReaderFor, withContext } from '../../publish/alerts.js';
import { logPage, type ShownChange } from '../../publish/log.js';
import type { LogScope } from '../../publish/scope.js';
import { isShown } from '../../publish/scope.js';
import { type AlertReader, alertsAfter, findAlert } from '../../store/alerts.js';
import type { State } from '../../store/tables/state.js';
import type { OwnedWebhook } from '../../store/webhooks.js';

const MOST_THREATS = 100;
/** One step reads at most this many pages of the log, even if the webhook wants none of their rows. */
const MOST_READS = 5;

export interface Pending extends Message<WebhookEvent> {
  /** The position to which the webhook's cursor moves once this message is delivered. */
  upTo: number;
  /** The sources whose data is in the message. The message is dropped if one is withdrawn or hidden from the owner. */
  sources: number[];
  /** For watch matches: where the message's page starts, and a hash that shows whether the page has changed since. */
  page?: { after: number; digest: string };
}

/**
 * Finds messages for one webhook, using its owner's current rights. Moves the webhook's cursors past everything that
 * the webhook shouldn't get.
 */
export class News {
  private readonly events: WebhookEvent[];
  private readonly reader: AlertReader;

  constructor(
    private readonly webhook: OwnedWebhook,
    private readonly scope: LogScope,
    private readonly state: State,
  ) {
    this.events = eventsOf(webhook).filter((event) => !isThreatEvent(event) || mayHaveThreats(webhook));
    const only = !this.events.includes('alert.withheld')
      ? 'named'
      : this.events.includes('alert')
        ? undefined
        : 'withheld';
    this.reader = {
      ...alertReaderFor({ accountId: webhook.accountId, isOperator: isOperators(webhook), audience: scope.audience }),
      only,
    };
  }

  async isStillDue({ type, upTo, sources, page }: Pending): Promise<boolean> {
    if (!this.events.includes(type) || !sources.every((source) => this.isShown(source))) return false;
    if (page) return (await this.matchesAfter(page.after, upTo))?.page?.digest === page.digest;
    return isThreatEvent(type) || (await findAlert(this.scope.session, this.reader, upTo)) !== undefined;
  }

  async alert(): Promise<Pending | undefined> {
    const { webhook, scope } = this;
    if (!this.events.some(isAlertEvent) || webhook.alertsAfter >= this.state.lastAlertId) return undefined;
    const [alert] = await withContext(
      scope.session,
      await alertsAfter(scope.session, this.reader, webhook.alertsAfter, 1),
    );
    if (!alert) {
      webhook.alertsAfter = this.state.lastAlertId;
      return undefined;
    }
    const sources = alert.context.families.length > 0 ? readBasis(alert.basis).map(({ source }) => source) : [];
    return { ...alertMessage(webhook.style, alert), upTo: alert.id, sources: sources.filter((id) => this.isShown(id)) };
  }

  async matches(): Promise<Pending | undefined> {
    if (!this.events.includes('watch.match')) return undefined;
    return this.matchesAfter(this.webhook.matchesAfter);
  }

  /** Builds a message from the next watch matches. With `last`, rebuilds a waiting message, which ends at that id. */
  private async matchesAfter(after: number, last: number = Number.MAX_SAFE_INTEGER): Promise<Pending | undefined> {
    const { webhook } = this;
    const { session } = this.scope;
    const watcher = await watchOwnerOf(session, webhook.accountId ?? OPERATOR);
    const page = watcher && (await pageOfMatches(session, watcher, { from: after, isForNotice: true }, MOST_THREATS));
    const matches = page?.matches.filter(({ id }) => id <= last) ?? [];
    if (watcher && page && matches.length > 0) {
      const digest = hash('sha1', JSON.stringify(matches.map((match) => matchRecord(watcher, match))));
      return {
        ...matchesMessage(webhook.style, watcher, matches),
        upTo: Math.min(page.upTo, last),
        sources: [],
        page: { after, digest },
      };
    }
    webhook.matchesAfter = Math.min(last, page?.more ? page.upTo : this.state.lastMatchId);
    return undefined;
  }

  async threats(): Promise<Pending | undefined> {
    const { webhook } = this;
    const { run, upTo } = await this.nextRun();
    const last = run.at(-1);
    if (!last) {
      webhook.threatsAfter = upTo;
      return undefined;
    }
    const type = last.action === 'added' ? 'threat.added' : 'threat.removed';
    // A removal must be delivered even if its source has been withdrawn or hidden, so it depends on no source.
    const sources = type === 'threat.added' ? run.flatMap(({ basis }) => basis.map(({ source }) => source)) : [];
    return {
      ...threatsMessage(webhook.style, type, last.at, run.map(recordFor(kindsOf(webhook)))),
      upTo,
      sources: distinct(sources),
    };
  }

  /** Returns the next changes that the webhook wants. One message holds only additions or only removals. */
  private async nextRun(): Promise<{ run: ShownChange[]; upTo: number }> {
    const { head } = this.state;
    const run: ShownChange[] = [];
    let upTo = this.events.some(isThreatEvent) ? this.webhook.threatsAfter : head;
    for (let reads = 0; reads < MOST_READS && upTo < head && run.length < MOST_THREATS; reads++) {
      const page = await logPage(this.scope, kindsOf(this.webhook) ?? USUAL_KINDS, upTo, head, MOST_THREATS);
      for (const change of page.changes.filter((change) => this.isWanted(change))) {
        if (run.length === MOST_THREATS || change.action !== (run[0] ?? change).action)
          return { run, upTo: change.seq - 1 };
        run.push(change);
      }
      upTo = page.upTo;
    }
    return { run, upTo };
  }

  private isWanted({ action, basis }: ShownChange): boolean {
    if (action === 'removed') return this.events.includes('threat.removed');
    // An addition with no visible evidence is skipped. Its sources were just hidden, and its removal will follow.
    return action === 'added' && basis.length > 0 && this.events.includes('threat.added');
  }

  private isShown(source: number): boolean {
    const { sources, audience } = this.scope;
    return isShown(sources.get(source), audience);
  }
}
