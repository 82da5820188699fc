// A tiled matrix product. A thread holds a block of the left operand, and takes each of its columns of the right one
// past it, so that a load serves a whole side of the block. The block is 0 where it overhangs an edge.
// Generated: add_block, TILE_ROWS, TILE_COLUMNS, TILE_TERMS. The operands come from layer.wgsl or outer.wgsl.

const QUADS = TILE_TERMS / 4u;

var<private> block: array<vec4f, TILE_ROWS * QUADS>;

fn hold_block(first_row: u32, first_term: u32) {
  let left = dispatch.left;
  let left_size = dispatch.left_size;
  let left_stride = dispatch.left_stride;
  for (var quad = 0u; quad < QUADS; quad++) {
    let wanted = first_term + 4u * quad + vec4u(0u, 1u, 2u, 3u);
    let terms = min(wanted, vec4u(dispatch.inner_size - 1u));
    let weights = select(vec4f(0.0), weights_of_terms(terms), terms == wanted);
    let starts = left + terms * dispatch.term_stride;
    for (var i = 0u; i < TILE_ROWS; i++) {
      let row = min(first_row + i, left_size - 1u);
      let at = starts + row * left_stride;
      let values = vec4f(left_at(at.x), left_at(at.y), left_at(at.z), left_at(at.w));
      block[i * QUADS + quad] = select(vec4f(0.0), weights * values, row == first_row + i);
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  // Neighbouring threads take neighbouring columns.
  let across = (dispatch.right_size + TILE_COLUMNS - 1u) / TILE_COLUMNS;
  let first_row = thread / across * TILE_ROWS;
  var first_term = 0u;
  loop {
    hold_block(first_row, first_term);
    add_block(first_row, first_term, thread % across, across);
    continuing {
      first_term += TILE_TERMS;
      break if first_term >= dispatch.inner_size;
    }
  }
}
