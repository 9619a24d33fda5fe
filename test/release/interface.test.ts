// Compares what a release offered with what is offered today. A user's script may rely on any of these names,
// so one that is removed needs an upgrade step.
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { launch } from '../support/command.js';
import { lacksCommit } from '../support/needs.js';
import { bothVersions, RELEASES, releaseRoot } from '../support/release.js';
import { call } from '../support/service.js';

/** Loads a command line, and prints its commands and flags instead of running one. `--help` leaves some flags out. */
const PRINT_COMMANDS = `
  import { Command } from 'commander';
  const linesOf = (command, path) => [
    path,
    ...command.options.flatMap((option) => {
      const flag = [path, option.short, option.long, option.required && 'VALUE'].filter(Boolean).join(' ');
      const variable = option.description.match(/REEFBELL_\\w+/) ?? [];
      return [flag, ...[...variable, ...(option.argChoices ?? [])].map((word) => flag + ' ' + word)];
    }),
    ...command.commands.flatMap((each) => linesOf(each, path + ' ' + each.name())),
  ];
  Command.prototype.parseAsync = async function () {
    console.log(linesOf(this, 'reefbell').join('\\n'));
  };
  await import(process.argv[1]);`;

async function commandsAndFlags(root) {
  const main = pathToFileURL(resolve(root, 'bin/reefbell.js')).href;
  const running = launch(process.execPath, ['--input-type=module', '-e', PRINT_COMMANDS, main]);
  expect([await running.exit, running.stderr]).toEqual([0, '']);
  return running.stdout.trim().split('\n');
}

/** One line for each field, type and allowed value that a JSON schema has. */
function fieldsOf(schema, path) {
  if (!schema) return [];
  const { type, properties = {}, items, anyOf = [], allOf = [] } = schema;
  return [
    ...[type ?? [], schema.enum ?? [], schema.const ?? []].flat().map((word) => `${path}: ${word}`),
    ...Object.entries(properties).flatMap(([name, field]) => fieldsOf(field, `${path}.${name}`)),
    ...[...anyOf, ...allOf].flatMap((each) => fieldsOf(each, path)),
    ...fieldsOf(items, `${path}[]`),
  ];
}

async function servedBy(cli) {
  const { url, key, stop } = await cli.serve();
  const { paths } = (await call(`${url}/openapi.json`)).body;
  const metrics = (await call(`${url}/metrics`, key)).text.match(/^# TYPE .*/gm);
  await stop();
  const json = (body) => body?.content?.['application/json']?.schema;
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [`${method} ${path}`, operation]),
  );
  const api = operations.flatMap(([route, { parameters = [], requestBody, responses }]) => [
    route,
    ...parameters.flatMap(({ name, schema }) => fieldsOf(schema, `${route} ?${name}`)),
    ...fieldsOf(json(requestBody), `${route} request`),
    ...fieldsOf(json(responses[200]), `${route} answer`),
  ]);
  return { api, metrics };
}

async function clientOf(root) {
  const client = await import(pathToFileURL(join(resolve(root), 'dist/client/index.js')).href);
  return [...Object.keys(client), ...Object.getOwnPropertyNames(client.Client.prototype)];
}

/** The changelog has an upgrade step for each of these. */
const REMOVED = /^reefbell feeds (?:add|enable) --private\b|^offersUpdates$/;

const missing = (released, today) => released.filter((line) => !today.includes(line) && !REMOVED.test(line));

describe.skipIf(Object.values(RELEASES).some(lacksCommit)).each(Object.entries(RELEASES))(
  'what release %s offered',
  (_version, commit) => {
    test('every command, flag and variable is still there', async () => {
      const released = await commandsAndFlags(releaseRoot(commit));
      expect(released).toContain('reefbell serve --port VALUE REEFBELL_PORT');
      expect(missing(released, await commandsAndFlags('.'))).toEqual([]);
    });

    test('every endpoint, parameter, field and metric is still there', async () => {
      const versions = bothVersions(commit);
      const released = await servedBy(versions.released);
      expect(released.api).toContain('get /v1/threats/recent answer.data[].confidence: number');
      expect(released.metrics).toContain('# TYPE reefbell_threats gauge');
      const today = await servedBy(bothVersions(commit).today);
      expect(missing(released.api, today.api)).toEqual([]);
      expect(missing(released.metrics, today.metrics)).toEqual([]);
    });

    test('every export and method of the client is still there', async () => {
      const released = await clientOf(releaseRoot(commit));
      expect(released).toContain('allRecent');
      expect(missing(released, await clientOf('.'))).toEqual([]);
    });
  },
);
