import { onTestFinished } from 'vitest';
import { dnstapInput } from '../../src/sensor/dnstap/index.js';

/** A listener, and the lines that it has given so far. */
export async function listener(place) {
  const warnings = [];
  const input = await dnstapInput(place, { warn: (message) => warnings.push(message) });
  onTestFinished(() => input.close());
  const lines = [];
  async function read() {
    for await (const { bytes } of input.chunks()) lines.push(...bytes.toString().trimEnd().split('\n'));
    return lines;
  }
  return { input, warnings, read };
}
