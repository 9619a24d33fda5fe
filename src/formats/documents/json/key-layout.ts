import { remember } from '../../../core/collections.js';
import type { Layout } from '../headings.js';
import { layoutFrom } from '../headings.js';

const layouts = new Map<string, Layout<string>>();

/** The roles of a record's keys. A file's records mostly have the same keys, so the answer is remembered. */
export function layoutOfKeys(keys: readonly string[]): Layout<string> {
  const signature = keys.join();
  let layout = layouts.get(signature);
  if (!layout) {
    layout = layoutFrom(keys.map((key) => [key, key]));
    remember(layouts, signature, layout, 100);
  }
  return layout;
}
