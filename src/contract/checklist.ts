// The checklist of first steps, which the console and the command line both show.
import { hostAndPort } from '../core/endpoint.js';
import { CHECK_NAME } from '../core/test-names.js';

/** Which of the first steps a new service has done. */
export interface Checklist {
  feeds: boolean;
  resolver: boolean;
  blocked: boolean;
  /** Where the server's own resolver listens, if it has one. */
  resolver_address: string | null;
}

export const FEEDS_COMMAND = 'reefbell feeds enable recommended';
export const FILTER_FLAGS = '--filter 0.0.0.0:53 --upstream 192.168.1.1';

/**
 * Returns the steps that test blocking. If the server has its own resolver, a lookup of the test name is enough. A
 * sensor reports only lookups of listed names, so without that resolver the steps list a harmless name for a moment.
 */
export function testSteps(resolverAddress: string | null): { words: string; command: string }[] {
  if (resolverAddress === null)
    return [
      {
        words: 'List a harmless name:',
        command: 'echo first-block.example | reefbell import - --type phishing --source first-block',
      },
      {
        words: 'Once your resolver has fetched the list, look the name up from a device. A sensor must see the block:',
        command: 'dig first-block.example',
      },
      {
        words: 'Afterwards, take the name off the list. Copy this first, because the step closes once it is done:',
        command: 'reefbell sources remove first-block',
      },
    ];
  const [host, port] = hostAndPort(resolverAddress);
  return [
    {
      words: 'Look up this harmless name from a device on your network. The answer should be NXDOMAIN:',
      command: `dig @${host}${port === '53' ? '' : ` -p ${port}`} ${CHECK_NAME}`,
    },
  ];
}
