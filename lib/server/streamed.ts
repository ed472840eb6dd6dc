/**
 * A response's body that is made as the client takes it.
 * Not `Readable.toWeb`, which can throw an uncaught error when the client leaves.
 */
export function streamed(text: AsyncIterable<string | Uint8Array>): BodyInit {
  const pieces = text[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(typeof value === 'string' ? Buffer.from(value) : value);
    },
    cancel: async () => void (await pieces.return?.()),
  });
}
