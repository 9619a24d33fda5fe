import { readFileSync } from 'node:fs';
import { expect } from 'vitest';

export const GUIDES = ['protect-a-network', 'protect-your-customers', 'check-links', 'watch-your-brand'];

export function guideText(name) {
  return readFileSync(`docs/${name}.md`, 'utf8');
}

/** A guide's fenced blocks, in order. A block that comes straight after a `sh` block is the `output` of that block. */
export function blocksOf(name) {
  const blocks = [];
  let heading = '';
  const parts = /^#+ (.*)$|^( *)```(\w*)\n([\s\S]*?)^ *```(?=(\n\n *```)?)/gm;
  let isOutput = false;
  for (const [, title, indent, language, body, nextBlock] of guideText(name).matchAll(parts)) {
    heading = title ?? heading;
    if (title) continue;
    const block = { heading, language, text: body.replace(new RegExp(`^${indent}`, 'gm'), '') };
    if (isOutput) blocks.at(-1).output = block;
    else blocks.push(block);
    isOutput = language === 'sh' && nextBlock !== undefined;
  }
  return blocks;
}

/** Times and the ids of DNS queries differ in each run. */
function steady(text) {
  return text.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, 'TIME').replace(/, id: \d+$/gm, ', id: ID');
}

/** In JSON, the key "..." stands for an object's other fields. */
function jsonMatcher(json) {
  return JSON.parse(json, (_key, value) => {
    if (value?.['...'] === undefined) return value;
    const { '...': _others, ...shown } = value;
    return expect.objectContaining(shown);
  });
}

/** In text, a line of "..." stands for any number of lines. */
function textPattern(text) {
  const pieces = text.split(/^\.\.\.\n/m).map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${pieces.join('(?:.*\\n)*')}$`);
}

/** Fails unless a command printed exactly the output that the guide shows. */
export function expectShown(printed, { language, text }) {
  if (language === 'json') expect(JSON.parse(steady(printed))).toEqual(jsonMatcher(steady(text)));
  else expect(steady(printed)).toMatch(textPattern(steady(text)));
}
