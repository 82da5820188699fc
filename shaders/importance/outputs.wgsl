// An output is Σ factor × sum over its PAIRS_PER_OUTPUT pairs of entries. Built-in estimators need only one pair.

struct EntryPair { sources: vec2u, factors: vec2f }

@group(0) @binding(5) var<storage, read_write> sums: array<f32>;
@group(0) @binding(8) var<storage, read> entries: array<EntryPair>;

// Its sources become the places of the first replicate's sums.
fn pair_at(place: u32) -> EntryPair {
  return EntryPair(entries[place].sources * dispatch.replicates, entries[place].factors);
}

fn add_pair(before: Output, pair: EntryPair, replicate: u32) -> Output {
  let at = pair.sources + replicate;
  let both = vec2f(sums[at.x], sums[at.y]);
  let broken = is_beyond_range(both.x) + is_beyond_range(both.y);
  return Output(before.value + dot(pair.factors, both), before.broken_sums + broken);
}

fn first_pair_of(output: u32) -> EntryPair {
  return pair_at(output * PAIRS_PER_OUTPUT);
}

// The caller holds on to the first pair, which saves loading it for every replicate.
fn output_of(output: u32, first_pair: EntryPair, replicate: u32) -> Output {
  var found = add_pair(Output(), first_pair, replicate);
  if (PAIRS_PER_OUTPUT > 1u) {
    for (var n = 1u; n < PAIRS_PER_OUTPUT; n++) {
      found = add_pair(found, pair_at(output * PAIRS_PER_OUTPUT + n), replicate);
    }
  }
  return found;
}
