// A thread takes a run of one image's pixels. Generated: PIXELS_PER_DRAW.

@group(0) @binding(25) var<storage, read> pixels: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let example = thread % dispatch.examples;
  let first = thread / dispatch.examples * PIXELS_PER_DRAW;
  var image = dispatch.first_image + dispatch.first_example + example;
  if (dispatch.pool > 0u) { image = example_at(dispatch.first_example + example, 0u); }
  seek_noise(first, image, 0u);
  for (var at = first; at < min(first + PIXELS_PER_DRAW, dispatch.left_size); at++) {
    let place = image * dispatch.left_size + at;
    let brightness = extractBits(pixels[place / 4u], 8u * (place % 4u), 8u);
    activations[dispatch.result + at * dispatch.examples + example] = f32(255.0 * next_uniform() < f32(brightness));
  }
}
