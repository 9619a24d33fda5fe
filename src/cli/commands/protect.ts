import { type Command, Option } from 'commander';
import { Failure } from '../../core/failure.js';
import { PROTECTION_KINDS } from '../../core/guard.js';
import { plural } from '../../core/text.js';
import { declare, run } from '../operation.js';
import { nameList, print, tableOf } from '../output.js';
import { nameOfFile, naming } from '../with-file.js';

export function protectCommand(program: Command): void {
  const { command, input } = declare(program, 'protect', { without: ['list'] });
  command
    .argument('[file]', 'a popularity list, a MISP warning list, or any list that import reads')
    .addOption(new Option('--list', 'show the protection lists').conflicts(['as', 'remove']))
    .addOption(new Option('--remove', 'forget the protection list of that name').conflicts('as'))
    .action(async (path: string | undefined, options: { list?: boolean; remove?: boolean }) => {
      if (options.list) {
        const lists = await run(command, 'protection list', {});
        return print(
          command,
          lists,
          tableOf(lists, { list: 'list', kind: 'kind', entries: 'entries' }, 'Only the built-in lists protect names.'),
        );
      }
      if (path === undefined)
        throw new Failure('No file was given; name one, or show the protection lists with --list.');
      const list = nameOfFile(path);
      if (options.remove) {
        const gone = await run(command, 'protect --remove', { list });
        return print(command, gone, [
          `Forgot ${list}.`,
          ...nameList('Listed', gone.listed),
          ...nameList('Retracted', gone.retracted),
        ]);
      }
      const made = await naming(path, 'protect with', () => run(command, 'protect', { ...input(), list }, path));
      const what = (['sites', 'platforms', 'addresses'] as const)
        .filter((kinds) => made[kinds] > 0)
        .map((kinds) => plural(made[kinds], PROTECTION_KINDS[kinds], kinds));
      print(command, made, [
        `Protected ${what.join(' and ')} from ${list}${made.skipped > 0 ? `, and skipped ${plural(made.skipped, 'entry', 'entries')}` : ''}.`,
        ...nameList('Retracted', made.retracted),
        ...nameList('Listed', made.listed),
      ]);
    });
}
