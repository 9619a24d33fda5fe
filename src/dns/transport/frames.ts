/** Cuts the bytes of a TCP or TLS connection into messages, each of which follows its length (RFC 1035, 4.2.2). */
export class MessageSplitter {
  private unread: Buffer = Buffer.alloc(0);

  add(chunk: Buffer): void {
    this.unread = this.unread.length > 0 ? Buffer.concat([this.unread, chunk]) : chunk;
  }

  /** The length that the next message announces, or 0 if that hasn't arrived. */
  get nextLength(): number {
    return this.unread.length >= 2 ? this.unread.readUInt16BE(0) : 0;
  }

  /** Returns the next message, or undefined if it hasn't fully arrived. */
  next(): Buffer | undefined {
    const end = 2 + this.nextLength;
    if (this.unread.length < end) return undefined;
    const message = this.unread.subarray(2, end);
    this.unread = this.unread.subarray(end);
    return message;
  }
}
