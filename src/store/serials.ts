import type { SerialClock } from '../core/serial.js';
import { nextSerial } from '../core/serial.js';
import { readState, updateState } from './state.js';
import type { Session } from './store.js';
import type { State } from './tables/state.js';

/** Takes a new serial for the zones as they are at the end of the log. The caller saves the result in the state. */
export async function newSerial(session: Session, state: State, now: number): Promise<SerialClock> {
  const clock = nextSerial(state, now);
  await session.insert('serials', [{ serial: clock.serial, seq: state.head }]);
  return clock;
}

/** Like `newSerial`, but reads and saves the state itself. Use it outside the transactions that change threats. */
export async function takeSerial(session: Session, now: number): Promise<number> {
  const clock = await newSerial(session, await readState(session), now);
  await updateState(session, clock);
  return clock.serial;
}

/** Gives every zone a new serial, so that each secondary asks for the changes since the serial that it has. */
export async function renewSerials(session: Session, now: number): Promise<void> {
  await updateState(session, { leastSerial: await takeSerial(session, now) });
}

/** Returns a serial's position in the log, or undefined if the serial is too old or was lost in a rollback. */
export async function placeOfSerial({ query }: Session, serial: number): Promise<number | undefined> {
  return (await query.selectFrom('serials').select('seq').where('serial', '=', serial).executeTakeFirst())?.seq;
}
