import { checked } from './checked.ts';
import type { KernelSource } from './kernels.ts';

const MOST_CACHED = 64;
const BINDING = /@binding\((\d+)\) var<(uniform|storage, read|storage, read_write)> (\w+)/g;

const BUFFER_LAYOUTS: Readonly<Record<string, GPUBufferBindingLayout>> = {
  uniform: { type: 'uniform', hasDynamicOffset: true },
  'storage, read': { type: 'read-only-storage' },
  'storage, read_write': { type: 'storage' },
};

export interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
  /** The buffers that the shader declares, by the names that it gives them. */
  readonly bindings: readonly { readonly binding: number; readonly name: string }[];
}

async function compile(device: GPUDevice, { label, code }: KernelSource): Promise<Pipeline> {
  const declared = [...code.matchAll(BINDING)].map(([, binding, space, name]) => ({
    binding: Number(binding),
    space,
    name,
  }));
  return checked(device, `compile the ${label} kernel`, async () => {
    const module = device.createShaderModule({ label, code });
    const layout = device.createBindGroupLayout({
      label,
      entries: declared.map(({ binding, space }) => ({
        binding,
        visibility: GPUShaderStage.COMPUTE,
        buffer: BUFFER_LAYOUTS[space],
      })),
    });
    const pipelineLayout = device.createPipelineLayout({ label, bindGroupLayouts: [layout] });
    const pipeline = await device.createComputePipelineAsync({ label, layout: pipelineLayout, compute: { module } });
    return { pipeline, layout, bindings: declared };
  });
}

const caches = new WeakMap<GPUDevice, Map<string, Promise<Pipeline>>>();

/** Compiles a kernel, or finds it among those that this device compiled lately. */
export function pipelineFor(device: GPUDevice, source: KernelSource): Promise<Pipeline> {
  const cache = caches.get(device) ?? new Map<string, Promise<Pipeline>>();
  caches.set(device, cache);
  const pipeline = cache.get(source.code) ?? compile(device, source);
  pipeline.catch(() => cache.delete(source.code));
  cache.delete(source.code);
  cache.set(source.code, pipeline);
  for (const stale of [...cache.keys()].slice(0, -MOST_CACHED)) cache.delete(stale);
  return pipeline;
}
