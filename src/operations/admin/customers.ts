import { existingAccount, normaliseEmail, OPERATOR_EMAIL, planPassedOn, saveAccount } from '../../access/accounts.js';
import { closeAccount } from '../../access/closing.js';
import { describeEnded, watchRoles } from '../../access/departures.js';
import { peopleAround } from '../../access/grants.js';
import { hasOwnOwner, refuseAsProvider, unlinkFromProvider } from '../../access/providers.js';
import { Failure, Forbidden } from '../../core/failure.js';
import { isPaid, PLAN_PROFILES } from '../../core/plans.js';
import { plural, printable } from '../../core/text.js';
import { settleSource } from '../../ingest/sources.js';
import { customersAmong, findAccount } from '../../store/accounts.js';
import { planUseOf } from '../../store/holdings.js';
import { profilesOf } from '../../store/profiles.js';
import { sensorsOf } from '../../store/sensors.js';
import type { Session } from '../../store/store.js';
import type { Account } from '../../store/tables/access.js';
import { overviewOf } from './customer-overview.js';
import type { Handlers, OperationContext } from './handler.js';
import { targetAccount } from './owner.js';
import { profileDetail } from './profile-records.js';
import { createProfile } from './profile-settings.js';

/**
 * Refuses to turn a customer into an independent account unless it would fit the Free plan, its address is proven and
 * the service is public. A former customer gets the Free plan's quotas and 14 more days of resolving, which a provider
 * could otherwise hand out without limit.
 */
async function refuseRelease(session: Session, customer: Account, { isPrivate }: OperationContext): Promise<void> {
  const fitsFree = (await profilesOf(session, customer.id)).length <= PLAN_PROFILES.free;
  if (isPrivate || customer.unproven || !fitsFree)
    throw new Failure(
      `${customer.email} has an owner of its own. To delete the account, remove that person first. To let it go on without you, ask the operator.`,
    );
}

export const customerHandlers = {
  async 'customers list'(_input, { ingest: { store, clock }, permit }) {
    const readable = (await customersAmong(store, permit.listed)).filter(({ id }) => permit.roleIn(id));
    return overviewOf(store, readable, clock());
  },

  'customers add': ({ customer: address, name: given, parent }, context) =>
    context.write(async (session, now) => {
      const provider = await targetAccount(session, context);
      const [email, name] = [normaliseEmail(address), printable(given.trim())];
      refuseAsProvider(provider);
      if (!isPaid(provider)) throw new Forbidden('Customers need the Pro or Enterprise plan; upgrade first.');
      const most = PLAN_PROFILES[planPassedOn(provider).plan];
      if ((await planUseOf(session, provider, now)).customers >= most)
        throw new Failure(`Your plan has room for ${plural(most, 'customer')}; remove one, or upgrade.`);
      if (email === OPERATOR_EMAIL || (await findAccount(session, email)))
        throw new Failure(
          `${email} is known to this service already. Use another address, or ask the operator to make that account your customer.`,
        );
      // The address starts unverified, because the provider has only typed it and it may belong to someone else.
      const customer = await saveAccount(
        session,
        email,
        { name, providerId: provider.id, verified: 0, unproven: 1 },
        now,
      );
      const id = await createProfile(session, context.permit, customer, { name, parent }, now);
      context.note(`${name} (${email}), with the profile ${id}`);
      return { id: customer.id, email, name, profile: await profileDetail(session, context, id, now) };
    }),

  async 'customers remove'({ customer: address }, context) {
    const removed = await context.write(async (session, now) => {
      const customer = await existingAccount(session, address);
      const { id, email } = customer;
      const sourceIds = (await sensorsOf(session, id)).map(({ sourceId }) => sourceId);
      if (!(await hasOwnOwner(session, id))) {
        context.note(`${email} was deleted`);
        return { email, deleted: true, made: await closeAccount(session, customer, now), sourceIds };
      }
      if (!context.permit.isAdmin) await refuseRelease(session, customer, context);
      const settle = await watchRoles(session, await peopleAround(session, customer));
      await unlinkFromProvider(session, customer, now);
      const made = await settle({ keep: false }, now);
      context.note(`${email} goes on with its own owner`, ...describeEnded(made));
      return { email, deleted: false, made, sourceIds };
    });
    const { sourceIds, ...output } = removed;
    for (const sourceId of sourceIds) await settleSource(context.ingest, sourceId, context.oversight);
    return output;
  },
} satisfies Partial<Handlers>;
