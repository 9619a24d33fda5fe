import { appealRecord, appealWith, fileAppeal } from '../../../access/appeals.js';
import type { Caller } from '../../../access/sign-ins.js';
import type { Checked } from '../../../contract/dashboard/records.js';
import { canonicalAddress, canonicalRange } from '../../../core/address.js';
import { distinct } from '../../../core/collections.js';
import { endOfTurn } from '../../../core/event-loop.js';
import { intendedValue, kindOf, usableValues } from '../../../core/kinds/index.js';
import { isWrittenAsUrl } from '../../../core/kinds/url.js';
import { normalise, spelledHost } from '../../../core/normalise.js';
import { excerpt, printable, withoutControls, words } from '../../../core/text.js';
import { canonicalUrl, frontPageOf } from '../../../core/url.js';
import { reportAsVisitor } from '../../../operations/visitor-report.js';
import { readDomain, readRange } from '../read-subject.js';
import { Refusal } from '../refusal.js';
import type { Handlers, RequestContext } from './handler.js';
import { throttle } from './throttle.js';

const MOST_PROFILES_CHECKED = 100;

export const publicHandlers = {
  'GET /app/front': async ({ period }, { views }) => views.front(period),

  async 'GET /app/check'({ name }, context) {
    if (!context.principal.isOperator) await throttle(context, 'checks');
    return checked(name, context);
  },

  async 'POST /app/appeals'({ domain, message, contact = '' }, context) {
    await throttle(context, 'appeals');
    const appeal = {
      domain: readValue(domain),
      message: withoutControls(message),
      contact: withoutControls(contact),
    };
    return { token: await fileAppeal(context.ingest.store, appeal, context.principal.audience, context.clock()) };
  },

  async 'POST /app/appeals/status'({ token }, { ingest, views, caller, isPrivate }) {
    const appeal = await appealWith(ingest.store, token);
    if (!appeal) throw new Refusal(404, 'There is no such appeal; check that the link was copied whole');
    const listed = isPrivate && !caller?.account ? null : (await views.check(appeal.domain, appeal.domain)).listed;
    return { ...appealRecord(appeal), listed };
  },

  async 'POST /app/report'({ domain, type, message = '' }, context) {
    const subjects = distinct([intendedValue(domain), ...usableValues(domain).slice(1)]);
    await throttle(context, 'reports');
    await throttle(context, 'all reports', 'everyone');
    const said = printable(words(message).join(' '));
    const reason = `A visitor reported ${excerpt(domain.trim(), 200)}${said && `: ${said}`}`;
    for (const subject of subjects) await reportAsVisitor(context.ingest, { subject, type, reason });
  },
} satisfies Partial<Handlers>;

/** Parses a name, a URL or an address that a visitor typed. It accepts even a value that could never be listed. */
function readValue(text: string): string {
  const host = spelledHost(text);
  const url = isWrittenAsUrl(text) && canonicalUrl(text);
  // The URL of a site's front page is checked as the site's domain.
  if (url && url !== frontPageOf(host ?? '')) return url;
  if (text.includes('/') && canonicalRange(text.trim())) return readRange(text, 'That');
  return canonicalAddress(host ?? '') ?? readDomain(text, 'That, unless it is a URL or an address,');
}

async function checked(text: string, context: RequestContext<Caller | undefined>): Promise<Checked> {
  const value = readValue(text);
  const { name: kind, nameOf } = kindOf(value);
  const domain = nameOf(value) ?? null;
  const found = await context.views.check(value, text);
  const www = found.listed || domain !== value ? undefined : await context.views.domain(`www.${domain}`);
  return {
    ...{ kind, value, domain, ...found },
    listed_www: www?.listed ? www.domain : null,
    profiles: domain ? await ownDecisions(context, domain) : [],
  };
}

/** Returns the decisions of the current account's profiles, for those where a threat or an entry covers the name. */
async function ownDecisions(
  { caller, perform }: RequestContext<Caller | undefined>,
  domain: string,
): Promise<Checked['profiles']> {
  if (!caller?.account || normalise(domain).kind !== 'domain') return [];
  const decisions: Checked['profiles'] = [];
  for (const { id, name } of (await perform('profiles list', { email: caller.account.email })).slice(
    0,
    MOST_PROFILES_CHECKED,
  )) {
    const { blocked, why, threat, entry } = await perform('profiles explain', { id, domain });
    if (threat || entry) decisions.push({ id, name, blocked, why });
    await endOfTurn();
  }
  return decisions;
}
