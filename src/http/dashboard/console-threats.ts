import { appealRecord } from '../../access/appeals.js';
import { describeHold } from '../../core/guard.js';
import { usableDomain } from '../../core/normalise.js';
import { excerpt, plural, withoutControls } from '../../core/text.js';
import { feedRecords } from '../../feeds/status.js';
import { importUpload } from '../../feeds/upload.js';
import { allow, allowRecords, removeAllow } from '../../ingest/allow.js';
import { evidenceRecords, explainDomain } from '../../ingest/explain.js';
import { decideAppeal, dismiss, listAfterReview } from '../../ingest/review.js';
import { sensorRecords } from '../../operations/sensors.js';
import { summaryRecord } from '../../ingest/summary.js';
import { reviewCounts, reviewQueue } from '../../views/dashboard/review.js';
import { searchText, searchThreats } from '../../views/dashboard/search.js';
import { threatRecord } from '../../views/threat-record.js';
import { readBody } from '../../serve/http/body.js';
import { Refusal } from '../../serve/http/refusal.js';
import type { Handlers } from '../../serve/http/dashboard/handler.js';

/** The import shares the serving thread, so larger files are for the command line. */
const LARGEST_UPLOAD = 32 * 2 ** 20;

export const consoleThreatHandlers = {
  async 'GET /app/console/overview'(_input, { ledger }) {
    const { appeals, held, hints } = await reviewCounts(ledger.store, '');
    const feeds = await feedRecords(ledger);
    const sensors = (await sensorRecords(ledger)).filter(({ status }) => status !== 'revoked');
    const approved = sensors.filter(({ status }) => status === 'approved');
    return {
      review: appeals + held + hints,
      feeds: { all: feeds.length, failing: feeds.filter((feed) => feed.stale || feed.last_error).length },
      sensors: {
        all: sensors.length,
        pending: sensors.length - approved.length,
        unwell: approved.filter(({ health }) => health !== 'fine').length,
      },
    };
  },

  'GET /app/console/threats': (search, { ledger, clock }) => searchThreats(ledger.store, search, clock()),

  async 'GET /app/console/explain'(input, { ledger }) {
    const domain = usableDomain(input.domain);
    const found = await explainDomain(ledger, domain);
    const hold = found.verdict.outcome === 'held' ? found.verdict.hold : found.hold;
    return {
      domain,
      verdict: found.verdict.outcome,
      reason: hold ? describeHold(domain, hold) : null,
      allowed_by: hold?.reason === 'allowed' ? hold.because : null,
      threat: found.threat ? threatRecord(found.threat) : null,
      score: found.score?.value ?? 0,
      threshold: ledger.policy.threshold,
      addresses: found.addresses,
      evidence: evidenceRecords(found),
    };
  },

  async 'PUT /app/console/import'({ source, type }, { ledger, request, isDemo, note }) {
    if (isDemo) throw new Refusal(400, 'A demo has made-up threats only, and takes no others');
    const name = excerpt(source, 200);
    const summary = summaryRecord(
      await importUpload(ledger, await readBody(request, LARGEST_UPLOAD), { source: name, type }),
    );
    await note('import', `${name}: ${plural(summary.published, 'name')} published`);
    return summary;
  },

  'GET /app/console/allowed': (_input, { ledger }) => allowRecords(ledger),

  async 'POST /app/console/allow'(input, { ledger, note }) {
    const domain = usableDomain(input.domain);
    const retracted = await allow(ledger, domain);
    await note('allow', domain);
    return { domain, retracted: retracted.length, parents: retracted.filter((name) => name.length < domain.length) };
  },

  async 'POST /app/console/allow/remove'(input, { ledger, note }) {
    const domain = usableDomain(input.domain);
    const listed = await removeAllow(ledger, domain);
    await note('allow --remove', domain);
    return { listed: listed.length };
  },

  async 'GET /app/console/review'({ q }, { ledger }) {
    const queue = await reviewQueue(ledger.store, searchText(q));
    return { ...queue, appeals: queue.appeals.map((appeal) => ({ ...appealRecord(appeal), parents: appeal.parents })) };
  },

  async 'POST /app/console/review/list'(input, { ledger, note }) {
    const domain = usableDomain(input.domain);
    await listAfterReview(ledger, domain);
    await note('list after review', domain);
  },

  async 'POST /app/console/review/dismiss'(input, { ledger, note }) {
    const domains = input.domains.map(usableDomain);
    await dismiss(ledger, domains);
    await note('dismiss', domains.join(', '));
  },

  async 'POST /app/console/review/decide'({ id, status, answer }, { ledger, note }) {
    const { domain } = await decideAppeal(ledger, { id: excerpt(id), status, answer: withoutControls(answer) });
    await note(status === 'approved' ? 'approve appeal' : 'reject appeal', domain);
  },
} satisfies Partial<Handlers>;
