import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), 'reefbell-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function tempFile(content, name = 'list.txt') {
  const path = join(tempDir(), name);
  writeFileSync(path, content);
  return path;
}

export function names(count, stem = 'n') {
  return Array.from({ length: count }, (_, index) => `${stem}${index}.bad.test`);
}
