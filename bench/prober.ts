// Looks names up until it is ended, and then prints the slowest request's milliseconds. It is a process of its own,
// so that the benchmark's other work isn't counted as the server's.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../src/client/index.js';

const [server = '', key] = process.argv.slice(2);
const client = new Client({ server, key });
let going = true;
process.on('SIGTERM', () => {
  going = false;
});
await client.domain('first.test');
console.log('ready');
let slowest = 0;
for (let index = 0; going; index++) {
  const began = performance.now();
  await client.domain(`probe-${index}.test`);
  slowest = Math.max(slowest, performance.now() - began);
  await sleep(10);
}
console.log(`${slowest}`);
