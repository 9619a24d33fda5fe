import { ADMIN } from '../lib/admin.js';
import { count, counted } from '../lib/format.js';
import { agreesTo } from './dialog.js';

/** Asks for confirmation if allowing or watching a domain has side effects, such as unlisting its parent. */
export async function agreesToEffects(verb: 'Allow' | 'Watch', given: string): Promise<boolean> {
  const found = await ADMIN.read('effects', { domain: given });
  const { domain, listed, released, listed_parents: parents, listed_subdomains: some } = found;
  const more = found.listed_subdomain_count - some.length;
  const effects = [
    verb === 'Watch' &&
      listed &&
      !released &&
      `${domain} is listed. A watched domain is protected, so it will come off the list.`,
    verb === 'Allow' && released && `You listed ${domain} in spite of the guard. Allowing it erases that decision.`,
    parents.length > 0 && `${parents.join(' and ')} would block it, and so will come off the list too.`,
    some.length > 0 &&
      `${counted(found.listed_subdomain_count, 'threat')} within it ${verb === 'Allow' ? 'will' : 'may'} come off the list too: ${some.join(', ')}${more > 0 ? ` and ${count(more)} more` : ''}.`,
  ];
  return agreesTo(
    verb,
    domain,
    effects.filter((effect) => effect !== false),
  );
}
