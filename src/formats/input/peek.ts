/** Reads chunks until their total length reaches `size`. Returns them as `head`, and the whole stream as `all`. */
export async function peek<Chunk extends { length: number }>(
  chunks: AsyncIterable<Chunk>,
  size: number,
): Promise<{ head: Chunk[]; all: AsyncIterable<Chunk> }> {
  const iterator = chunks[Symbol.asyncIterator]();
  const head: Chunk[] = [];
  for (let length = 0; length < size; ) {
    const next = await iterator.next();
    if (next.done) break;
    head.push(next.value);
    length += next.value.length;
  }
  async function* all(): AsyncGenerator<Chunk> {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head, all: all() };
}
