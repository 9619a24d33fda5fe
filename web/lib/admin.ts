import type { OperationInput, OperationName, OperationOutput } from '../../src/contract/admin/index.js';
import { requestFor } from '../../src/contract/admin/routes.js';
import type { AccountRecord } from '../../src/contract/dashboard/records.js';
import { changing, send } from './api.js';
import { type Loaded, usePolled } from './load.js';
import { upload } from './upload.js';

export type Input<Name extends OperationName> = OperationInput<Name>;
export type Output<Name extends OperationName> = OperationOutput<Name>;

/** The type of one row in the list that an operation returns. */
export type RowOf<Name extends OperationName> =
  Output<Name> extends (infer Row)[] | { data: (infer Row)[] } ? Row : never;

export interface Operations {
  /** Runs an operation that changes something, and then reloads all the data on the page. */
  operate<Name extends OperationName>(name: Name, input: Input<Name>, file?: Blob): Promise<Output<Name>>;
  /** Runs an operation without reloading the page's data afterwards. */
  read<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name>>;
  /** A hook that loads and refreshes the result of a read-only operation, as `useLoad` does for an endpoint. */
  useOperation<Name extends OperationName>(name: Name, input: Input<Name>, interval?: number): Loaded<Output<Name>>;
}

function operationsAt(base: string): Operations {
  function call<Name extends OperationName>(name: Name, input: Input<Name>, file?: Blob): Promise<Output<Name>> {
    const { method, path, query, body } = requestFor(name, input);
    return file ? upload(method, base + path, query ?? {}, file) : send(base + path, { method, body, query });
  }
  return {
    operate: (name, input, file) => changing(() => call(name, input, file)),
    read: call,
    useOperation: (name, input, interval) =>
      usePolled(`${base} ${name} ${JSON.stringify(input)}`, () => call(name, input), interval),
  };
}

export const ADMIN: Operations = operationsAt('/app/admin');
/** Runs operations as a member of an account. The server allows only what the person's roles permit. */
export const OWN: Operations = operationsAt('/app/own');
export const { operate, useOperation } = ADMIN;

/** Chooses the API for a page that shows an account its own data, but shows an admin every account's data. */
export function operationsOf(account: AccountRecord): Operations {
  return isAdmin(account) ? ADMIN : OWN;
}

/** An admin is an owner of an operator's account, and may manage everything. */
export function isAdmin({ operator, role }: AccountRecord): boolean {
  return operator && role === 'owner';
}

/** Returns the form fields that are filled in and differ from `before`. The server validates their values. */
export function changedIn<Fields = Record<string, string>>(
  values: Record<string, string | undefined>,
  before: Record<string, unknown> = {},
): Fields {
  const trimmed = Object.entries(values).map(([name, value]) => [name, value?.trim()] as const);
  return Object.fromEntries(trimmed.filter(([name, value]) => value && value !== `${before[name]}`)) as Fields;
}
