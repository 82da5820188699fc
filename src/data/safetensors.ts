// The safetensors format: the length of a JSON header, the header, and then every tensor's bytes, little-endian.

import * as z from 'zod/mini';
import { InputError } from '../errors.ts';
import { product } from '../math/arrays.ts';
import type { BinaryFile } from './bytes.ts';
import { parseJson } from './json.ts';

export interface Tensor {
  readonly shape: readonly number[];
  readonly values: Float32Array | Float64Array;
}

export interface Tensors {
  readonly metadata: Readonly<Record<string, string>>;
  readonly tensors: ReadonlyMap<string, Tensor>;
}

const LENGTH_BYTES = 8;
const TYPES = { F32: Float32Array, F64: Float64Array };
const count = z.int().check(z.gte(0));
const entrySchema = z.object({
  dtype: z.enum(['F32', 'F64']),
  shape: z.array(count),
  data_offsets: z.tuple([count, count]),
});

export function writeTensors({ metadata, tensors }: Tensors): Uint8Array<ArrayBuffer> {
  let end = 0;
  const entries = [...tensors].map(([name, { shape, values }]) => {
    end += values.byteLength;
    return [
      name,
      { dtype: values instanceof Float32Array ? 'F32' : 'F64', shape, data_offsets: [end - values.byteLength, end] },
    ] as const;
  });
  const header = new TextEncoder().encode(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  // Spaces bring the tensors to a multiple of 8 bytes.
  const start = LENGTH_BYTES + 8 * Math.ceil(header.length / 8);
  const bytes = new Uint8Array(start + end).fill(0x20, 0, start);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(start - LENGTH_BYTES), true);
  bytes.set(header, LENGTH_BYTES);
  for (const [n, { values }] of [...tensors.values()].entries())
    bytes.set(
      new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
      start + entries[n][1].data_offsets[0],
    );
  return bytes;
}

export function readTensors({ name, bytes }: BinaryFile): Tensors {
  if (bytes[LENGTH_BYTES] !== '{'.charCodeAt(0)) throw new InputError(`${name} is not a safetensors file.`);
  const start = LENGTH_BYTES + Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  if (start > bytes.length) throw new InputError(`${name} is cut short, inside its header.`);
  const { __metadata__: metadata, ...entries } = parseJson({
    name: `The header of ${name}`,
    text: new TextDecoder().decode(bytes.subarray(LENGTH_BYTES, start)),
  }) as Record<string, unknown>;
  let claimed = 0;
  const tensors = Object.entries(entries).map(([key, entry]): [string, Tensor] => {
    const parsed = entrySchema.safeParse(entry).data;
    if (!parsed) throw new InputError(`${name}: "${key}" is not a tensor of F32 or F64.`);
    const {
      dtype,
      shape,
      data_offsets: [from, to],
    } = parsed;
    claimed += to - from;
    if (to - from !== product(shape) * TYPES[dtype].BYTES_PER_ELEMENT)
      throw new InputError(`${name}: the bytes of "${key}" do not fit its shape.`);
    if (start + Math.max(to, claimed) > bytes.length) throw new InputError(`${name} is cut short, inside "${key}".`);
    return [key, { shape, values: new TYPES[dtype](Uint8Array.from(bytes.subarray(start + from, start + to)).buffer) }];
  });
  return { metadata: z.record(z.string(), z.string()).safeParse(metadata).data ?? {}, tensors: new Map(tensors) };
}
