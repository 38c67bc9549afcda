// Text, compressed to go in a link.

/** In bytes of text. A link of a few lines could otherwise unpack to fill the memory. */
export const PACKED_TEXT_LIMIT = 2 ** 20;

/** @type {(text: string) => Promise<string>} */
export async function pack(text) {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @type {() => TransformStream} */
function sizeGuard() {
  let size = 0;

  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > PACKED_TEXT_LIMIT) throw new RangeError("the text is too long");
      controller.enqueue(chunk);
    },
  });
}

/** @type {(packed: string) => Promise<string>} */
export async function unpack(packed) {
  const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));

  return new Response(stream.pipeThrough(sizeGuard())).text();
}
