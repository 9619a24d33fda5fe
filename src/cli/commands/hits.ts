import type { Command } from 'commander';
import { Failure } from '../../core/failure.js';
import { usableDomain } from '../../core/normalise.js';
import { findHits } from '../../sensor/history/find-hits.js';
import { print, tableOf } from '../output.js';
import { addSettings, SENSOR_SETTINGS } from '../settings.js';

function whyNone(domain: string | undefined, all: boolean): string {
  if (!domain) return 'No client has asked for a listed name.';
  if (all) return `The history has no lookup of ${domain}.`;
  return `There is no hit for ${domain}. If it isn't listed, --all finds its lookups.`;
}

export function hitsCommand(program: Command): void {
  addSettings(
    program.command('hits'),
    SENSOR_SETTINGS.filter(({ flags }) => flags.startsWith('--state')),
  )
    .description("on a sensor's machine: name the clients that asked for listed names")
    .argument('[domain]', 'only this name and its subdomains')
    .option('--all', "with a domain: also its lookups while it wasn't listed, from the whole history")
    .action(
      (given: string | undefined, { state, all = false }: { state?: string; all?: boolean }, command: Command) => {
        if (!state) throw new Failure("Give the sensor's --state directory.");
        if (all && !given) throw new Failure('--all needs a domain.');
        const domain = given && usableDomain(given);
        const hits = findHits(state, domain, all);
        const columns = {
          domain: 'domain',
          client: 'client',
          host: 'host',
          lookups: 'count',
          first: 'first_seen',
          last: 'last_seen',
        } as const;
        const none = hits ? whyNone(domain, all) : 'This sensor keeps no history.';
        print(command, hits ?? [], tableOf(hits ?? [], columns, none));
      },
    );
}
