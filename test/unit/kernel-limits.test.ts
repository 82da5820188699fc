// Kernels and buffers against what the WGSL and WebGPU specifications promise. Software adapters allow far more.
import { expect, test, vi } from 'vitest';
import { PROFILES, presetExperiment, run } from '../../src/index.ts';
import { range, sum } from '../../src/math/arrays.ts';
import { barImages, oneGaussian } from '../support/problems.ts';

vi.stubGlobal('GPUBufferUsage', {});
vi.stubGlobal('GPUShaderStage', {});

/** Has the default limits on buffers, collects shaders, and fails at the first command. */
function stubDevice(shaders) {
  const nothing = () => ({ destroy() {} });
  const known = {
    limits: { maxStorageBufferBindingSize: 2 ** 27, maxBufferSize: 2 ** 28 },
    adapterInfo: {},
    lost: new Promise(() => {}),
    queue: { writeBuffer() {} },
    createShaderModule: ({ code }) => shaders.push(code),
    createCommandEncoder() {
      throw new Error('compiled');
    },
  };
  return new Proxy(known, { get: (_, name) => (name === 'then' ? undefined : (known[name] ?? nothing)) });
}

async function shadersOf(input, profile, options = {}) {
  const shaders: string[] = [];
  const device = stubDevice(shaders);
  await expect(run(input, { ...options, device, profile })).rejects.toThrow('compiled');
  expect(shaders.length).toBeGreaterThan(0);
  return shaders;
}

/** Of every variable that is declared in an address space, whether the entry point reaches it or not. */
function bytesIn(space, code) {
  const constant = (name) => numberOf(new RegExp(`const ${name} = (.+);`).exec(code)[1]);
  const numberOf = (text) =>
    new Function('max', `return ${text.replace(/(\d)u/g, '$1').replace(/[A-Z_]+/g, constant)}`)(Math.max);
  const real = code.includes('alias Real = vec4f') ? 16 : 4;
  const sizes = { u32: 4, f32: 4, vec4u: 16, vec4f: 16, Real: real, Words: 4 * real, Moments: 12 };
  const declared = code.matchAll(new RegExp(`var<${space}> \\w+: (?:array<(\\w+), (.+)>|(\\w+));`, 'g'));
  return sum([...declared].map(([, element, count, type]) => sizes[type] ?? sizes[element] * numberOf(count)));
}

const program = (source) => ({ model: { source }, data: {}, estimators: ['iwae'], K: [2], replicates: 2 });
const everyChannel = ['reinforce', 'reparam', 'iwae', 'dreg', 'rws-dreg'];
const latents = range(96).map((n) => `z${n}`);
const crowded = {
  ...program(
    `parameters { real ${latents}; } model { ${latents.map((z, n) => `${z} ~ normal(${n}, 1 + ${n});`).join(' ')} }`,
  ),
  estimators: everyChannel,
};

// The software profile takes the most private memory, and the hardware one the most workgroup memory and buffer.
const { software, hardware } = PROFILES;

test.each([
  ['the most local features, sums and draws', software, crowded],
  ['training with a replay', software, { ...presetExperiment('race-gaussian'), estimators: ['vimco'] }],
  ['training a filter', hardware, { ...presetExperiment('race-naesseth'), estimators: ['aesmc'], K: [2, 32] }],
  ['a network', software, presetExperiment('vae'), { images: { name: 'bars', bytes: barImages(2_048) } }],
  [
    'a group for each sample',
    hardware,
    { ...oneGaussian(), estimators: [{ id: 'miwae', groups: 1_024 }], K: [1_024], replicates: 100_000 },
  ],
])('%s fits the default limits', async (_, profile, input, options = undefined) => {
  for (const code of await shadersOf(input, profile, options)) {
    expect(code.match(/var<storage/g).length).toBeLessThanOrEqual(8);
    expect(bytesIn('private', code)).toBeLessThanOrEqual(8_192);
    expect(bytesIn('workgroup', code)).toBeLessThanOrEqual(16_384);
  }
});

test('a constant past the range of f32 is finite, and keeps its sign', async () => {
  const estimators = [{ id: 'custom', label: 'floored', path: 'fmax(log(w), -1e39)' }];
  const shaders = await shadersOf({ ...oneGaussian(), estimators, K: [2] }, hardware);
  expect(shaders.some((code) => code.includes('Real(-BEYOND_RANGE)'))).toBe(true);
});

test('an int past the range of i32 is left to the CPU', async () => {
  const source = 'parameters { real z; } model { z ~ std_normal(); target += ((z > 0) + 2000000000 * 2) % 7; }';
  await expect(run(program(source), { device: stubDevice([]) })).rejects.toThrow(/32 bits.*CPU/);
});
