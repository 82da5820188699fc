// Keeps the value of a few outputs for each of the first replicates, for histograms.

@group(0) @binding(12) var<storage, read> traced: array<u32>;
@group(0) @binding(13) var<storage, read_write> traces: array<f32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let thread = dispatch.first_thread + id.x;
  let place = thread / dispatch.replicates;
  let replicate = dispatch.first_replicate + thread % dispatch.replicates;
  if (id.x >= dispatch.threads || replicate >= dispatch.kept_replicates) { return; }
  let output = traced[place];
  let found = output_of(output, first_pair_of(output), thread % dispatch.replicates);
  traces[place * dispatch.kept_replicates + replicate] = as_trace(found);
}
