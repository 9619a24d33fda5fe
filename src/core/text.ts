const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Escapes control characters, which could manipulate a terminal or forge a line in a log. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A short, safe sample of someone's text, for a message. */
export function excerpt(text: string, length: number = 80): string {
  return printable(text.length > length ? `${text.slice(0, length)}...` : text);
}

export function plural(count: number, noun: string, nouns: string = `${noun}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : nouns}`;
}

export function words(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

/** Removes control characters from a user's text, but keeps its line breaks. */
export function withoutControls(text: string): string {
  return text.replace(UNPRINTABLE, (char) => (char === '\n' ? char : char === '\t' ? ' ' : ''));
}

/** Makes a text match only itself in a regular expression. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.|?*+()[\]{}]/g, '\\$&');
}
