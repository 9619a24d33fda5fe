const ODD = /[^\t -~]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const NOISE = /^\ufffd\ufffd|\0|\x1b\[[\d;]*[mK]|[\u200b\ufeff]/g;

/** A line without colours, non-breaking spaces, or the NULs and mark of UTF-16, as logs copied by hand have them. */
export function plainText(line: string): string {
  return (ODD.test(line) ? line.replace(NOISE, '').replace(/\p{Zs}/gu, ' ') : line).trim();
}
