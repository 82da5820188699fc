/** How work is best cut up on a kind of adapter. It changes the order of additions, and so only the rounding. */
export interface Profile {
  /** Samples that a thread works on at once. */
  readonly lanes: 1 | 4;
  readonly workgroupSize: number;
  /** Prepared values that a thread keeps in locals, where a load costs more than a register. */
  readonly heldValues: number;
  /** With more running sums than this they are kept in private memory: SwiftShader copies locals thrice in each turn. */
  readonly heldSums: number;
  /** Whether four threads may share each load of data, on a device whose subgroups are just those four. */
  readonly sharesLoads: boolean;
  /** The most outputs at one K that a thread works out by itself. More would take longer to compile than they save. */
  readonly heldOutputs: number;
  /** Threads that it takes to keep the device busy. */
  readonly threadsToFill: number;
  /** The fewest threads worth a submit of their own, however slow each one is. */
  readonly smallestSlice: number;
  /** The rows and columns of a matrix product that one thread works out, and the terms, in fours, that it holds at once. */
  readonly tile: readonly [number, number, number];
  readonly tilesPerWorkgroup: number;
  /** With this many particles, a whole workgroup runs each filter. */
  readonly teamsFromK: number;
  /** The size that each working buffer is kept to, unless a single replicate needs more. */
  readonly bufferBytes: number;
}

export const PROFILES = {
  software: {
    lanes: 4,
    workgroupSize: 16,
    heldValues: 192,
    heldSums: 32,
    sharesLoads: true,
    heldOutputs: 64,
    threadsToFill: 256,
    smallestSlice: 32,
    teamsFromK: 1_024,
    tile: [25, 128, 68],
    tilesPerWorkgroup: 4,
    bufferBytes: 48 * 2 ** 20,
  },
  hardware: {
    lanes: 1,
    workgroupSize: 64,
    heldValues: 0,
    heldSums: 720,
    sharesLoads: false,
    heldOutputs: 0,
    threadsToFill: 65_536,
    smallestSlice: 4_096,
    teamsFromK: 32,
    tile: [8, 4, 16],
    tilesPerWorkgroup: 64,
    bufferBytes: 120 * 2 ** 20,
  },
} as const satisfies Record<string, Profile>;

/** The threads that share loads. */
export const QUAD = 4;

/** SwiftShader's are: it runs each four neighbouring threads as one. */
export function subgroupsAreQuads(features: GPUSupportedFeatures, info: GPUAdapterInfo): boolean {
  return info.subgroupMaxSize === QUAD && isSoftware(info) && features.has('subgroups');
}

/** `wanted`, or the usual one for the adapter, less what the device cannot do. */
export function profileFor({ adapterInfo, features }: GPUDevice, wanted?: Profile): Profile {
  const profile = wanted ?? PROFILES[isSoftware(adapterInfo) ? 'software' : 'hardware'];
  return { ...profile, sharesLoads: profile.sharesLoads && subgroupsAreQuads(features, adapterInfo) };
}

export function describeAdapter({ vendor, architecture, device, description }: GPUAdapterInfo): string {
  return description || [vendor, architecture, device].filter(Boolean).join(' ') || 'unnamed adapter';
}

export function isSoftware(info: GPUAdapterInfo): boolean {
  return (
    info.isFallbackAdapter ||
    /swiftshader|llvmpipe|lavapipe|software|basic render/i.test(`${info.architecture} ${info.description}`)
  );
}
