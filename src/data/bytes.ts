import { InputError } from '../errors.ts';
import { formatCount } from '../limits.ts';
import { range } from '../math/arrays.ts';

const PIECE = 4_096;

export function toBase64(bytes: Uint8Array): string {
  return btoa(
    range(Math.ceil(bytes.length / PIECE))
      .map((n) => String.fromCharCode(...bytes.subarray(n * PIECE, (n + 1) * PIECE)))
      .join(''),
  );
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const characters = atob(text);
  return new Uint8Array(characters.length).map((_, n) => characters.charCodeAt(n));
}

/** Fed in small pieces, so that something that unpacks to gigabytes is refused before much of it exists. */
export async function decompress(
  packed: Uint8Array<ArrayBuffer>,
  format: CompressionFormat,
  mostBytes: number,
  what: string,
): Promise<Blob> {
  let [fed, size] = [0, 0];
  const pieces = new ReadableStream<BufferSource>({
    pull: (controller) => {
      if (fed >= packed.length) return controller.close();
      controller.enqueue(packed.subarray(fed, fed + PIECE));
      fed += PIECE;
    },
  });
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const write = (chunk: Uint8Array<ArrayBuffer>): void => {
    size += chunk.length;
    if (size > mostBytes)
      throw new InputError(`${what} unpacks to more than the limit of ${formatCount(mostBytes)} bytes.`);
    chunks.push(chunk);
  };
  await pieces.pipeThrough(new DecompressionStream(format)).pipeTo(new WritableStream({ write }));
  return new Blob(chunks);
}

/** A file that is not text. Its name goes into messages. */
export interface BinaryFile {
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
}
