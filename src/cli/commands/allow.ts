import { type Command, Option } from 'commander';
import { Failure } from '../../core/failure.js';
import { declare, run } from '../operation.js';
import { nameList, print, tableOf } from '../output.js';

export function allowCommand(program: Command): void {
  const { command, input } = declare(program, 'allow', { without: ['domain'] });
  command
    .argument('[value]', 'a domain, a URL, an address or a range')
    .addOption(new Option('--list', 'show the allowlist').conflicts(['for', 'remove']))
    .addOption(new Option('--remove', 'end the entry, so that live evidence lists the name again').conflicts('for'))
    .action(async (domain: string | undefined, { list, remove }: { list?: boolean; remove?: boolean }) => {
      if (list) {
        const rules = await run(command, 'allows list', {});
        return print(
          command,
          rules,
          tableOf(
            rules,
            { allowed: 'domain', since: 'created_at', until: 'expires_at', note: 'note' },
            'The allowlist is empty.',
          ),
        );
      }
      if (domain === undefined)
        throw new Failure('Nothing was given; name a domain, a URL or an address, or show the allowlist with --list.');
      if (remove) {
        const ended = await run(command, 'allow --remove', { domain });
        return print(command, ended, [`${ended.domain} is no longer allowed.`, ...nameList('Listed', ended.listed)]);
      }
      const made = await run(command, 'allow', { ...input(), domain });
      const heading = `${made.domain} is allowed${made.expires_at ? ` until ${made.expires_at}` : ''}.`;
      print(command, made, [
        made.retracted.length === 0 ? `${heading} Nothing of it was listed.` : heading,
        ...nameList('Retracted', made.retracted),
      ]);
    });
}
