import type { OperationInput, OperationName, OperationOutput } from '../../src/contract/admin/index.js';
import { requestFor } from '../../src/contract/admin/routes.js';
import type { AccountRecord } from '../../src/contract/dashboard/records.js';
import { changing, send } from './api.js';
import { type Loaded, usePolled } from './load.js';
import { upload } from './upload.js';

export type Input<Name extends OperationName> = OperationInput<Name>;
export type Output<Name extends OperationName> = OperationOutput<Name>;

/** One row of what an operation lists. */
export type RowOf<Name extends OperationName> =
  Output<Name> extends (infer Row)[] | { data: (infer Row)[] } ? Row : never;

export interface Operations {
  /** Runs an operation, and has everything on the page read again. */
  operate<Name extends OperationName>(name: Name, input: Input<Name>, file?: Blob): Promise<Output<Name>>;
  /** Runs one that only reads. */
  read<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name>>;
  /** `useLoad`, for an operation that only reads. */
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
/** The operations of an account's people, within their roles. */
export const OWN: Operations = operationsAt('/app/own');
export const { operate, useOperation } = ADMIN;

/** For a page that shows an account its own things, and an operator everyone's. */
export function operationsOf(account: AccountRecord): Operations {
  return isAdmin(account) ? ADMIN : OWN;
}

/** An owner of an operator's account, who manages everything. */
export function isAdmin({ operator, role }: AccountRecord): boolean {
  return operator && role === 'owner';
}

/** The fields that were filled in, or that differ from what was there. The server checks their values. */
export function changedIn<Fields = Record<string, string>>(
  values: Record<string, string | undefined>,
  before: Record<string, unknown> = {},
): Fields {
  const trimmed = Object.entries(values).map(([name, value]) => [name, value?.trim()] as const);
  return Object.fromEntries(trimmed.filter(([name, value]) => value && value !== `${before[name]}`)) as Fields;
}
