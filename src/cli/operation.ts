// Turns operations into commands. A command's flags, their validation and their help come from the operation's schema.

import type { TObject, TSchema } from '@sinclair/typebox';
import { type Command, Option } from 'commander';
import {
  OPERATION_SCHEMAS,
  type OperationInput,
  type OperationName,
  type OperationOutput,
} from '../contract/admin/index.js';
import { routeOf } from '../contract/admin/routes.js';
import { parseTime } from '../contract/check.js';
import { UNLIMITED } from '../core/plans.js';
import { COMMAND_LINE } from '../core/principal.js';
import { perform } from '../operations/admin/perform.js';
import { callRoll } from '../store/roll-call.js';
import { commandActor, withIngest } from './context.js';
import { print } from './output.js';
import { withProgress } from './progress.js';
import { commaList, duration, expected, fraction, oneOf, type Reader, wholeNumber } from './values.js';

interface Shape<Name extends OperationName> {
  /** The fields that are positional arguments, in order. */
  args?: (keyof OperationInput<Name> & string)[];
  /** The fields for which no flag is generated. */
  without?: (keyof OperationInput<Name> & string)[];
  /** Booleans that also have a `--no-` flag. */
  negatable?: (keyof OperationInput<Name> & string)[];
}

function readerOf(field: TSchema): Reader<unknown> {
  if (field.enum) return oneOf(field.enum);
  if (field.type === 'number') return fraction;
  if (field.type === 'integer')
    return (text) =>
      text === 'unlimited' && field.maximum === UNLIMITED ? UNLIMITED : wholeNumber(field.minimum, field.maximum)(text);
  if (field.format === 'duration-text') return (text) => (duration(text) >= 0 ? text : undefined);
  if (field.format === 'date-time')
    return (text) =>
      [text, `${text}T00:00Z`].find((time) => parseTime(time) !== undefined) ??
      expected('a date or a time, such as 2027-01-31');
  return (text) => text;
}

function optionOf(name: string, field: TSchema): Option {
  const flag = `--${name.replaceAll('_', '-')}`;
  if (field.type === 'boolean') return new Option(flag, field.description);
  const placeholder =
    field.format === 'duration-text'
      ? 'duration'
      : field.type === 'integer'
        ? 'n'
        : field.type === 'number'
          ? '0-1'
          : name.split('_').at(-1);
  const option = new Option(`${flag} <${placeholder}>`, field.description);
  if (field.type !== 'array') return option.argParser(readerOf(field));
  const split = field.description?.includes('repeated') ? (text: string): string[] => [text] : commaList;
  return option.argParser((text, before: unknown[] = []) => [...before, ...split(text).map(readerOf(field.items))]);
}

/** Adds an operation's command to `parent`. Returns the command, and a function that reads its input after parsing. */
export function declare<Name extends OperationName>(
  parent: Command,
  name: Name,
  { args = [], without = [], negatable = [] }: Shape<Name> = {},
): { command: Command; input(): OperationInput<Name> } {
  const { summary, input } = OPERATION_SCHEMAS[name] as { summary: string; input: TObject };
  const command = parent.command(name.split(' ').at(-1) ?? name).description(summary);
  const isRequired = (field: string): boolean => input.required?.includes(field) ?? false;
  for (const field of args) {
    const schema = input.properties[field] as TSchema;
    const text = schema.type === 'array' ? `${field}...` : field;
    // Arguments are positional, so any argument that comes before a required one is required too.
    const isNeeded = args.slice(args.indexOf(field)).some(isRequired);
    command.argument(isNeeded ? `<${text}>` : `[${text}]`, schema.description);
  }
  const flags = Object.entries(input.properties).filter(
    ([field]) => !([...args, ...without] as string[]).includes(field),
  );
  const options = flags.map(
    ([field, schema]) => [field, optionOf(field, schema).makeOptionMandatory(isRequired(field))] as const,
  );
  for (const [, option] of options) command.addOption(option);
  for (const field of negatable) command.option(`--no-${field.replaceAll('_', '-')}`, 'the opposite');
  return {
    command,
    input: () =>
      Object.fromEntries([
        ...args.map((field, at) => [field, command.processedArgs[at]]),
        ...options.map(([field, option]) => [field, command.opts()[option.attributeName()]]),
      ]),
  };
}

export function run<Name extends OperationName>(
  command: Command,
  name: Name,
  input: OperationInput<Name>,
  file?: string,
): Promise<OperationOutput<Name>> {
  const { publicUrl: url, catalogueMirror, feedTimeout } = command.opts();
  const circumstances = { isCommand: true, url, catalogueMirror, feedTimeout, file };
  const order = { name, input, principal: COMMAND_LINE, actor: commandActor(command), circumstances };
  return withIngest(command, async (ingest) => {
    const output = await withProgress(command, (onProgress) => perform(ingest, order, { onProgress }));
    if (routeOf(name).method !== 'GET') await callRoll(ingest.store, ingest.clock);
    return output;
  });
}

/** Adds a command that only runs its operation and prints the result, using `lines` to format it. */
export function operationCommand<Name extends OperationName>(
  parent: Command,
  name: Name,
  shape: Shape<Name>,
  lines: (output: OperationOutput<Name>) => string[],
): Command {
  const { command, input } = declare(parent, name, shape);
  return command.action(async () => {
    const output = await run(command, name, input());
    print(command, output, lines(output));
  });
}
