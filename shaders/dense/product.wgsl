// A tiled matrix product. Each thread keeps a tile of the result in registers, so that every value that it loads is
// used along a whole side of the tile. A tile that overhangs the edge reads the last row or column again.
// Generated: multiply, TILE_ROWS, TILE_COLUMNS. The operands come from layer.wgsl or outer.wgsl.

const QUADS = TILE_COLUMNS / 4u;
alias Tile = array<vec4f, TILE_ROWS * QUADS>;

fn left_start(i: u32) -> u32 {
  return dispatch.left + min(i, dispatch.left_size - 1u) * dispatch.left_stride;
}

fn right_starts(j: u32) -> vec4u {
  return dispatch.right + min(j + vec4u(0u, 1u, 2u, 3u), vec4u(dispatch.right_size - 1u)) * right_stride();
}

fn right_at(at: vec4u) -> vec4f {
  return vec4f(activations[at.x], activations[at.y], activations[at.z], activations[at.w]);
}

fn store(i: u32, j: u32, values: vec4f) {
  if (i >= dispatch.left_size) { return; }
  let at = dispatch.result + i * dispatch.right_size + j;
  if (j < dispatch.right_size) { put(at, values.x); }
  if (j + 1u < dispatch.right_size) { put(at + 1u, values.y); }
  if (j + 2u < dispatch.right_size) { put(at + 2u, values.z); }
  if (j + 3u < dispatch.right_size) { put(at + 3u, values.w); }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let across = (dispatch.right_size + TILE_COLUMNS - 1u) / TILE_COLUMNS;
  let i = thread / across * TILE_ROWS;
  let j = thread % across * TILE_COLUMNS;
  var tile = multiply(i, j);
  for (var cell = 0u; cell < TILE_ROWS * QUADS; cell++) { store(i + cell / QUADS, j + cell % QUADS * 4u, tile[cell]); }
}
