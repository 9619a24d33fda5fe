import type { OperationOutput } from '../../contract/admin/index.js';
import { Failure } from '../../core/failure.js';
import type { PolicyValues } from '../../core/policy.js';
import { POLICY_FIELDS, type PolicyField } from '../../core/policy-fields.js';
import { excerpt } from '../../core/text.js';
import { formatDuration, parseDuration } from '../../core/time.js';
import { createIngest } from '../../ingest/ingest.js';
import { sweepPolicy } from '../../ingest/sweep.js';
import { readState, updateState } from '../../store/state.js';
import type { Session } from '../../store/store.js';
import type { Handlers, OperationContext } from './handler.js';

type Records = OperationOutput<'policy show'>;

function fieldNamed(name: string): PolicyField {
  const field = POLICY_FIELDS.find((known) => known.name === name);
  if (field) return field;
  throw new Failure(
    `The policy has no value "${excerpt(name)}"; give one of ${POLICY_FIELDS.map((known) => known.name).join(', ')}.`,
  );
}

function numberFor({ name, isDuration }: PolicyField, given: number | string): number {
  const value = isDuration ? parseDuration(`${given}`) : /^\d*\.?\d+$/.test(`${given}`) ? Number(given) : undefined;
  if (value !== undefined && (isDuration ? value > 0 : value <= 1)) return value;
  throw new Failure(`${name} must be ${isDuration ? 'a duration such as 12h or 14d' : 'a number from 0 to 1'}.`);
}

/** Returns each policy value and its origin. A flag of the server that started last overrides `policy set`. */
async function records(session: Session): Promise<Records> {
  const state = await readState(session);
  const [set, pinned]: [PolicyValues, PolicyValues] = [JSON.parse(state.policy), JSON.parse(state.pinnedPolicy)];
  return POLICY_FIELDS.map(({ name, meaning, usual, isDuration }) => {
    const value = pinned[name] ?? set[name] ?? usual;
    const from = name in pinned ? 'serve' : name in set ? 'policy set' : 'default';
    return {
      name,
      meaning,
      value: isDuration ? formatDuration(value) : value,
      from,
      overruled: name in pinned && name in set,
    };
  });
}

/**
 * Stores policy values and scores the evidence again. A value of undefined goes back to its default. If the scoring is
 * interrupted, the server finishes it.
 */
async function change(
  { ingest: { store, clock }, write, oversight }: OperationContext,
  values: PolicyValues,
): Promise<Records> {
  await write(async (session) =>
    updateState(session, { policy: JSON.stringify({ ...JSON.parse((await readState(session)).policy), ...values }) }),
  );
  // A new `Ingest` is made so that scoring uses the stored policy and ignores this command's own flags.
  await sweepPolicy(createIngest(store, clock), oversight);
  return records(store);
}

export const policyHandlers = {
  'policy show': (_input, { ingest }) => records(ingest.store),

  async 'policy set'({ values }, context) {
    const given = Object.entries(values);
    if (given.length === 0) throw new Failure('No value was given; give one such as --threshold 0.7.');
    const read = given.map(([name, value]) => [name, numberFor(fieldNamed(name), value)]);
    context.note(given.map((pair) => pair.join(' ')).join(', '));
    return change(context, Object.fromEntries(read));
  },

  async 'policy reset'({ names = [] }, context) {
    const fields = names.length > 0 ? names.map(fieldNamed) : POLICY_FIELDS;
    context.note(fields.map(({ name }) => name).join(', '));
    return change(context, Object.fromEntries(fields.map(({ name }) => [name, undefined])));
  },
} satisfies Partial<Handlers>;
