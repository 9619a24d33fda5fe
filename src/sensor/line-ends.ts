const LF = 10;
const CR = 13;

/** Returns how many bytes at the start of the buffer make up complete lines. */
export function wholeLength(bytes: Buffer): number {
  const afterLf = bytes.lastIndexOf(LF) + 1;
  return afterLf + bytes.subarray(afterLf).lastIndexOf(CR) + 1;
}

/** Calls `each` with every line that isn't empty, whether it ends in LF, CRLF or CR. */
export function forEachLine(bytes: Buffer, each: (line: string) => void): void {
  const next = (byte: number, from: number): number => {
    const at = bytes.indexOf(byte, from);
    return at < 0 ? bytes.length : at;
  };
  let lf = -1;
  let cr = -1;
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    // If a log is truncated and its writer keeps the old offset, the file starts with a run of NULs.
    while (bytes[start] === 0) start++;
    if (lf < start) lf = next(LF, start);
    if (cr < start) cr = next(CR, start);
    end = Math.min(lf, cr);
    // Decoded line by line: a name cut from one large string would keep all of that string in memory.
    if (end > start) each(bytes.toString('utf8', start, end));
  }
}
