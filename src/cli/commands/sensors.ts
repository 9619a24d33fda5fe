import { type Command, Option } from 'commander';
import { saveAccount } from '../../access/accounts.js';
import { newId, newSensorToken } from '../../access/secrets.js';
import { Failure } from '../../core/failure.js';
import {
  addSensor,
  approveSensor,
  changeSensor,
  existingSensor,
  HOURLY_LISTINGS,
  revokeSensor,
  sensorRecords,
} from '../../operations/sensors.js';
import { withChange, withLedger } from '../context.js';
import { print, table } from '../output.js';
import { label, wholeNumber } from '../values.js';
import { describeWithdrawal } from './sources.js';

interface AddOptions {
  email?: string;
  hourlyListings: number;
  pending?: boolean;
}

function hourlyListings(): Option {
  const meaning = 'new listings that it may cause in an hour; the rest are held. 0 makes it only count blocks';
  return new Option('--hourly-listings <n>', meaning).argParser(wholeNumber(0, 1_000_000_000));
}

export function sensorsCommand(program: Command): void {
  const sensors = program.command('sensors').description('manage the sensors that report to this service');
  sensors
    .command('add')
    .description("make a sensor and its token; with no --email it is the operator's own")
    .argument('<name>', 'what to call it', label)
    .option('--email <address>', "make it this member's, and the account if that is new")
    .addOption(hourlyListings().default(HOURLY_LISTINGS))
    .option('--pending', "leave a member's sensor unapproved, so that it counts for nothing yet")
    .action(add);
  sensors.command('list').description('show every sensor and its health').action(list);
  sensors.command('approve').description("let a member's sensor count").argument('<id>').action(approve);
  sensors
    .command('set')
    .description('change a sensor')
    .argument('<id>')
    .addOption(hourlyListings().makeOptionMandatory())
    .action(set);
  sensors.command('rotate').description('give it a new token, and stop the old one').argument('<id>').action(rotate);
  sensors
    .command('revoke')
    .description('stop it, and take back its evidence, links and counts')
    .argument('<id>')
    .action(revoke);
}

function shown(token: string): string[] {
  return [
    '',
    `  ${token}`,
    '',
    'It is shown only now. On the machine that has the logs:',
    `  reefbell sensor --server URL --token ${token} --state DIR FILE...`,
  ];
}

async function add(name: string, { email, hourlyListings, pending }: AddOptions, command: Command): Promise<void> {
  if (pending && !email) throw new Failure("Only a member's sensor waits for approval; give --email too.");
  const { token, hash } = newSensorToken();
  const { id, status } = await withChange(
    command,
    (ledger) =>
      ledger.write(async (step) => {
        const accountId = email === undefined ? null : (await saveAccount(step.session, email, {}, step.now)).id;
        return addSensor(step, {
          id: newId('sen'),
          name,
          hash,
          accountId,
          hourlyListings,
          status: pending ? 'pending' : 'approved',
        });
      }),
    subjectOf,
  );
  print(command, { id, token, name, email: email ?? null, status }, [
    `Made the sensor ${name} (${id}), with the token:`,
    ...shown(token),
  ]);
}

async function list(_options: unknown, command: Command): Promise<void> {
  const sensors = await withLedger(command, sensorRecords);
  const rows = sensors.map((s) => [
    s.id,
    s.name,
    s.email ?? 'operator',
    s.status,
    s.health,
    s.last_heard_at,
    s.lines_read,
    s.lines_understood,
  ]);
  const headings = ['id', 'name', 'owner', 'status', 'health', 'last heard', 'lines', 'understood'];
  print(command, sensors, table(headings, rows, 'There are no sensors yet; "reefbell sensors add NAME" makes one.'));
}

async function approve(idOrName: string, _options: unknown, command: Command): Promise<void> {
  const { id, name, status } = await withChange(command, (ledger) => approveSensor(ledger, idOrName), subjectOf);
  print(command, { id, status }, [`Approved ${name} (${id}).`]);
}

async function set(idOrName: string, { hourlyListings }: AddOptions, command: Command): Promise<void> {
  const { id, name } = await withChange(
    command,
    (ledger) => ledger.write((step) => changeSensor(step, idOrName, { hourlyListings })),
    subjectOf,
  );
  print(command, { id, hourly_listings: hourlyListings }, [
    `${name} (${id}) may now cause ${hourlyListings} listings an hour.`,
  ]);
}

async function rotate(idOrName: string, _options: unknown, command: Command): Promise<void> {
  const { token, hash } = newSensorToken();
  const { id, name } = await withChange(
    command,
    (ledger) => ledger.write((step) => changeSensor(step, idOrName, { hash })),
    subjectOf,
  );
  print(command, { id, token }, [`The old token of ${name} (${id}) no longer works. The new one:`, ...shown(token)]);
}

async function revoke(idOrName: string, _options: unknown, command: Command): Promise<void> {
  const { id, name, withdrawn } = await withChange(
    command,
    async (ledger) => {
      const sensor = await existingSensor(ledger.store, idOrName);
      return { ...sensor, withdrawn: await revokeSensor(ledger, sensor) };
    },
    subjectOf,
  );
  print(command, { id, status: 'revoked', ...withdrawn }, [
    `Revoked ${name} (${id}). ${describeWithdrawal(withdrawn)}`,
  ]);
}

function subjectOf({ name, id }: { name: string; id: string }): string {
  return `${name} (${id})`;
}
