// The library's types for TypeScript 5, which has none of its own for WebGPU. In later versions these would clash.
/// <reference types="@webgpu/types" preserve="true" />
export * from './index.ts';
