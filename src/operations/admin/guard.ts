import { parseTime } from '../../contract/check.js';
import { Failure, Missing } from '../../core/failure.js';
import { PROTECTION_KINDS } from '../../core/guard.js';
import { intendedValue } from '../../core/kinds/index.js';
import { excerpt, printable } from '../../core/text.js';
import { isoTime, isoTimeOrNull } from '../../core/time.js';
import { readProtection } from '../../formats/protection.js';
import type { Swept } from '../../ingest/sweep.js';
import { allowRuleFor, protectionLists, rulesOfKind, rulesOfList } from '../../store/guard-rules.js';
import type { StoredRule } from '../../store/tables/threats.js';
import { allow, removeAllow } from '../allow.js';
import { changeProtection } from '../protect.js';

import type { Circumstances } from './handler.js';
import { durationOf, type Handlers } from './handler.js';
import { withUpload } from './upload.js';

const MOST_NAMED = 1000;

function allowRecord({ value, createdAt, expiresAt, note }: StoredRule) {
  return { domain: value, created_at: isoTime(createdAt), expires_at: isoTimeOrNull(expiresAt), note: note ?? '' };
}

function sweptRecord({ retracted = [], listed = [] }: Partial<Swept>, { isCommand }: Circumstances) {
  const shown = (names: string[]): string[] => (isCommand ? names : names.slice(0, MOST_NAMED));
  return {
    retracted: shown(retracted),
    listed: shown(listed),
    retracted_count: retracted.length,
    listed_count: listed.length,
  };
}

export const guardHandlers = {
  'allows list': async (_input, { ingest: { store, clock } }) =>
    (await rulesOfKind(store, 'allow')).filter((rule) => rule.expiresAt > clock()).map(allowRecord),

  async allow(input, context) {
    const { ingest, oversight, note } = context;
    const domain = intendedValue(input.domain);
    if (input.for && input.until) throw new Failure('Give a duration or an end time, not both.');
    const now = ingest.clock();
    const duration = input.until
      ? (parseTime(input.until) ?? 0) - now
      : input.for
        ? durationOf(input.for, 'The time to allow it for')
        : undefined;
    if (duration !== undefined && duration <= 0) throw new Failure('The end time is in the past; give a later one.');
    const why = printable(input.note?.trim() ?? '');
    const made = { domain, created_at: isoTime(now), expires_at: duration ? isoTime(now + duration) : null, note: why };
    let previous: StoredRule | undefined;
    let endedRelease = false;
    note([domain, made.expires_at && `until ${made.expires_at}`, why && `(${why})`].filter(Boolean).join(' '));
    const retracted = await allow(ingest, domain, {
      ...oversight,
      until: duration && now + duration,
      note: why,
      alongside: async ({ session }, hasEndedRelease) => {
        endedRelease = hasEndedRelease;
        previous = await allowRuleFor(session, domain);
      },
    });
    return {
      ...made,
      ...sweptRecord({ retracted }, context),
      previous: previous && previous.expiresAt > now ? allowRecord(previous) : null,
      ended_release: endedRelease,
    };
  },

  async 'allow --remove'(input, context) {
    const { ingest, oversight, note } = context;
    const domain = intendedValue(input.domain);
    const previous = await allowRuleFor(ingest.store, domain);
    if (!previous) throw new Missing(`${domain} is not on the allowlist; "reefbell allow --list" shows what is.`);
    note(domain);
    const listed = await removeAllow(ingest, domain, oversight);
    return { domain, ...sweptRecord({ listed }, context), previous: allowRecord(previous) };
  },

  'protection list': (_input, { ingest }) => protectionLists(ingest.store),

  async protect({ list, as, label, encoding }, context) {
    if (/[/\p{Cc}]/u.test(list)) throw new Failure("A protection list's name may hold no slash or control character.");
    const { rules, skipped } = await withUpload(context, (file) =>
      readProtection(file, list, { as: as && PROTECTION_KINDS[as], label, encoding }),
    );
    context.note(list);
    const swept = await changeProtection(context.ingest, list, rules, 'add', context.oversight);
    const count = (kind: string): number => rules.filter((rule) => rule.kind === kind).length;
    return {
      list,
      sites: count('site'),
      platforms: count('platform'),
      addresses: count('address') + count('label'),
      skipped,
      ...sweptRecord(swept, context),
    };
  },

  async 'protect --remove'({ list }, context) {
    const { ingest, oversight, note } = context;
    if (list.includes('/'))
      throw new Failure(`${excerpt(list)} belongs to a feed or to the watched domains; remove it there.`);
    if ((await rulesOfList(ingest.store, list)).length === 0)
      throw new Missing(`There is no protection list "${excerpt(list)}"; "reefbell protect --list" shows them.`);
    note(list);
    return { list, ...sweptRecord(await changeProtection(ingest, list, [], 'replace', oversight), context) };
  },
} satisfies Partial<Handlers>;
