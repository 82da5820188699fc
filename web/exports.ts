import { PNG_SCALE, plotOf, tableOf } from '../src/figures/export.ts';
import { download } from './components/download.ts';
import type { Session } from './session.ts';

async function toPng({ svg, width, height }: ReturnType<typeof plotOf>): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: 'image/svg+xml' }));
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * width, PNG_SCALE * height);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

export type ExportKind = 'svg' | 'png' | 'csv' | 'json' | 'safetensors';

export async function save(kind: ExportKind, { shared, result, checkpoint, preset }: Session): Promise<void> {
  const name = `${preset?.id ?? shared.experiment.study}.${kind}`;
  if (kind === 'svg') download(name, 'image/svg+xml', plotOf(shared).svg);
  if (kind === 'png') download(name, 'image/png', await toPng(plotOf(shared)));
  if (kind === 'csv') download(name, 'text/csv', tableOf(shared));
  if (kind === 'json') download(name, 'application/json', JSON.stringify(result));
  if (kind === 'safetensors' && checkpoint) download(name, 'application/octet-stream', checkpoint);
}
