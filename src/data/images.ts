import { InputError } from '../errors.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { range } from '../math/arrays.ts';
import type { BinaryFile } from './bytes.ts';
import { decompress, fromBase64, toBase64 } from './bytes.ts';

export interface Images {
  readonly count: number;
  readonly height: number;
  readonly width: number;
  /** From 0 to 255, image by image and row by row. */
  readonly pixels: Uint8Array<ArrayBuffer>;
}

export const BUILT_IN_IMAGES = 'fashion-mnist';

const [HEADER_BYTES, IMAGES_MARK, LABELS_MARK] = [16, 0x803, 0x801];

export async function builtInImages(): Promise<BinaryFile> {
  const { default: url } = await import('./fashion-mnist.idx.gz?url&inline');
  return { name: BUILT_IN_IMAGES, bytes: fromBase64(url.slice(url.indexOf(',') + 1)) };
}

/** Reads an IDX file of bytes, gzipped or not, as MNIST comes. */
export async function readImages({ name, bytes: given }: BinaryFile): Promise<Images> {
  const isGzipped = given[0] === 0x1f && given[1] === 0x8b;
  const unpacked =
    isGzipped &&
    (await decompress(given, 'gzip', LIMITS.imageBytes, name).catch((error: unknown) => {
      throw error instanceof InputError
        ? error
        : new InputError(`${name} is damaged or cut short: it cannot be unzipped.`);
    }));
  const bytes = unpacked ? new Uint8Array(await unpacked.arrayBuffer()) : given;
  const header = new DataView(bytes.buffer, bytes.byteOffset);
  const [mark, count, height, width] = range(4).map((n) => (bytes.length < HEADER_BYTES ? 0 : header.getUint32(4 * n)));
  if (mark === LABELS_MARK) throw new InputError(`${name} holds labels. Give the file of images.`);
  if (mark !== IMAGES_MARK || count * height * width === 0)
    throw new InputError(`${name} is not an IDX file of images with one byte for each pixel.`);
  const expected = HEADER_BYTES + count * height * width;
  if (expected > LIMITS.imageBytes)
    throw new InputError(`${name} has more than the limit of ${formatCount(LIMITS.imageBytes)} bytes.`);
  if (bytes.length !== expected)
    throw new InputError(
      `${name} should have ${formatCount(expected)} bytes for its ${formatCount(count)} images of ${height} × ${width}, but has ${formatCount(bytes.length)}.`,
    );
  return { count, height, width, pixels: bytes.subarray(HEADER_BYTES) };
}

/** Tells one set of images from another, however its file was packed. */
export async function fingerprint({ pixels }: Images): Promise<string> {
  return toBase64(new Uint8Array(await crypto.subtle.digest('SHA-256', pixels))).slice(0, 16);
}
