import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { programPath } from '../../harness/programs.js';

/** Real feeds and logs belong to other people, so they are read where they lie. */
export const CORPUS = resolve(process.env.REEFBELL_CORPUS ?? '../shared/corpus');

export function corpus(path) {
  return join(CORPUS, path);
}

/** For `skipIf`. Outside CI a missing thing is named and its tests are skipped; in CI it is a failure. */
function lacks(found, what) {
  if (found) return false;
  if (process.env.CI) throw new Error(`CI needs ${what}`);
  console.warn(`Skipping the tests that need ${what}.`);
  return true;
}

export function lacksCorpus() {
  return lacks(existsSync(corpus('feeds')), 'the corpus of real feeds and logs (set REEFBELL_CORPUS)');
}

export function lacksProgram(name) {
  return lacks(programPath(name), `the program ${name}`);
}

export function lacksCommit(commit) {
  return lacks(
    spawnSync('git', ['cat-file', '-e', commit]).status === 0,
    `the commit ${commit} (clone the whole history)`,
  );
}

export function lacksNamespaces() {
  const works = programPath('ip') && spawnSync('unshare', ['--net', 'true']).status === 0;
  return lacks(works, 'the program ip, and the right to make network namespaces');
}

/** Where CrowdSec's package is unpacked. Installing it would register the machine with CrowdSec's service. */
export const CROWDSEC = process.env.CROWDSEC_DIR ?? '/opt/crowdsec';

export function lacksCrowdSec() {
  return lacks(existsSync(join(CROWDSEC, 'usr/bin/crowdsec')), 'CrowdSec (run .ci/install-crowdsec)');
}
