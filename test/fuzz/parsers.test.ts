import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readBatch } from '../../src/serve/http/read-batch.js';
import { read } from '../support/entries.js';
import { fuzz, mangled, PATIENT, unlessRefused } from '../support/fuzz.js';
import { wouldSend } from '../support/logs.js';
import { corpus, lacksCorpus } from '../support/needs.js';

/** The start of each real file, or all of a small one, mangled. */
function samples(...folders) {
  const files = folders
    .flatMap((folder) => readdirSync(corpus(folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !/\.(?:gz|dnstap|protobuf)$/.test(entry.name));
  const texts = files.map(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`, 'utf8'));
  return fc.oneof(...texts.map((text) => mangled(text.length < 30_000 ? text : text.slice(0, 4000))));
}

describe.skipIf(lacksCorpus())('mangled copies of real files', () => {
  test('a list gives well-formed names, or a clear refusal', PATIENT, () => {
    const bytes = fc.oneof(
      { weight: 8, arbitrary: samples('feeds', 'addresses', 'documents') },
      { weight: 1, arbitrary: fc.uint8Array() },
    );
    const packed = fc
      .tuple(bytes, fc.nat(9))
      .map(([content, cut]) => (cut < 8 ? content : gzipSync(content).subarray(0, cut === 8 ? -9 : undefined)));
    return fuzz(
      1000,
      fc.asyncProperty(packed, async (content) => {
        const { entries } = (await unlessRefused(() => read(content))) ?? { entries: [] };
        const isOdd = ({ value, confidence = 1, firstSeen = 0 }) =>
          !/^[a-z0-9_.:-]{1,253}$/.test(value) || !(confidence >= 0 && confidence <= 1) || !Number.isFinite(firstSeen);
        expect(entries.filter(isOdd)).toEqual([]);
      }),
    );
  });

  test('a log gives only batches that the server takes whole', PATIENT, () =>
    fuzz(
      60,
      fc.asyncProperty(fc.array(samples('logs', 'more-logs'), { minLength: 8, maxLength: 8 }), async (logs) => {
        for (const batch of JSON.parse((await wouldSend(logs)).text))
          expect(readBatch(batch, Date.now()).receipt.rejected).toEqual([]);
      }),
    ),
  );
});
