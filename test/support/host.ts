import { execFileSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { programPath } from '../../harness/programs.js';
import { launch } from './command.js';
import { eventually } from './world.js';

/** A machine with a network of its own, which lasts as long as the test. */
export async function host() {
  const { pid } = launch('unshare', ['--net', 'sleep', '600']).child;
  await eventually(() => readlinkSync(`/proc/${pid}/ns/net`)).not.toBe(readlinkSync('/proc/self/ns/net'));
  const inside = (program, args) => ['nsenter', ['--target', `${pid}`, '--net', program, ...args]];
  const ip = (line) => execFileSync(...inside(programPath('ip'), line.split(' ')));
  ip('link set lo up');
  const start = (program, args, options = {}) => launch(...inside(program, args), options);
  /** Gives what a program prints. */
  async function run(program, args, input = '') {
    const running = start(programPath(program), args);
    running.child.stdin.end(input);
    await running.exit;
    return running.stdout;
  }
  async function serve(data, ...flags) {
    const serving = start(process.execPath, ['bin/reefbell.js', 'serve', '--data', data, '--json', ...flags]);
    await eventually(() => serving.stdout + serving.stderr).toMatch(/^}/m);
    return { ...JSON.parse(serving.stdout), stop: () => serving.child.kill('SIGTERM') && serving.exit };
  }
  return { pid, ip, start, run, serve, dig: (...args) => run('dig', ['+time=1', '+tries=1', ...args]) };
}
