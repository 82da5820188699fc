/** A lower triangular matrix, or a diagonal one, with its rows packed one after another. */
export class Triangle {
  readonly values: Float64Array;

  constructor(
    readonly size: number,
    readonly isDiagonal: boolean,
  ) {
    this.values = new Float64Array(isDiagonal ? size : (size * (size + 1)) / 2);
  }

  static diagonal(entries: ArrayLike<number>): Triangle {
    const matrix = new Triangle(entries.length, true);
    matrix.values.set(entries);
    return matrix;
  }

  firstColumn(row: number): number {
    return this.isDiagonal ? row : 0;
  }

  /** Entry (row, column) is `values[start(row) + column]`. */
  start(row: number): number {
    return this.isDiagonal ? 0 : (row * (row + 1)) / 2;
  }

  at(row: number, column: number): number {
    return column > row || column < this.firstColumn(row) ? 0 : this.values[this.start(row) + column];
  }

  diagonalEntries(): Float64Array {
    return Float64Array.from({ length: this.size }, (_, row) => this.at(row, row));
  }

  logDeterminant(): number {
    return this.diagonalEntries().reduce((total, entry) => total + Math.log(entry), 0);
  }

  times(vector: Float64Array): Float64Array {
    return this.timesEach(vector.subarray(0, this.size));
  }

  /** For vectors that lie one after another. Taking four at a time halves the loads. */
  timesEach(vectors: Float64Array, into: Float64Array = new Float64Array(vectors.length)): Float64Array {
    const { values, size } = this;
    // A length is a float to the JIT, and so would every index be.
    const last = (vectors.length - size) | 0;
    for (let a = 0; a <= last; a += 4 * size) {
      // Past the end, the last vector is done again.
      const b = Math.min(a + size, last);
      const c = Math.min(b + size, last);
      const d = Math.min(c + size, last);
      for (let row = 0, at = 0; row < size; row++) {
        let totalA = 0;
        let totalB = 0;
        let totalC = 0;
        let totalD = 0;
        for (let column = this.firstColumn(row); column <= row; column++) {
          const entry = values[at++];
          totalA += entry * vectors[a + column];
          totalB += entry * vectors[b + column];
          totalC += entry * vectors[c + column];
          totalD += entry * vectors[d + column];
        }
        into[a + row] = totalA;
        into[b + row] = totalB;
        into[c + row] = totalC;
        into[d + row] = totalD;
      }
    }
    return into;
  }

  transposeTimes(vector: Float64Array, into: Float64Array = new Float64Array(this.size)): Float64Array {
    const { values } = this;
    into.fill(0);
    for (let row = 0; row < this.size; row++) {
      const start = this.start(row);
      for (let column = this.firstColumn(row); column <= row; column++)
        into[column] += values[start + column] * vector[row];
    }
    return into;
  }

  /** Adds the part of Σ weight × left × rightᵀ that this matrix has room for. The vectors lie one after another. */
  addOuters(weights: Float64Array, lefts: Float64Array, rights: Float64Array): void {
    const { values, size } = this;
    const last = (lefts.length - size) | 0;
    for (let n = 0; n < weights.length; n += 4) {
      const a = n * size;
      const b = Math.min(a + size, last);
      const c = Math.min(b + size, last);
      const d = Math.min(c + size, last);
      const [weightA, weightB = 0, weightC = 0, weightD = 0] = weights.subarray(n, n + 4);
      for (let row = 0, at = 0; row < size; row++) {
        const leftA = weightA * lefts[a + row];
        const leftB = weightB * lefts[b + row];
        const leftC = weightC * lefts[c + row];
        const leftD = weightD * lefts[d + row];
        for (let column = this.firstColumn(row); column <= row; column++) {
          values[at++] +=
            leftA * rights[a + column] +
            leftB * rights[b + column] +
            (leftC * rights[c + column] + leftD * rights[d + column]);
        }
      }
    }
  }

  /** A copy with each entry changed. */
  map(change: (entry: number, row: number, column: number) => number, isDiagonal = this.isDiagonal): Triangle {
    const changed = new Triangle(this.size, isDiagonal);
    for (let row = 0; row < this.size; row++) {
      for (let column = changed.firstColumn(row); column <= row; column++)
        changed.values[changed.start(row) + column] = change(this.at(row, column), row, column);
    }
    return changed;
  }

  compose(right: Triangle): Triangle {
    return this.map((_, row, column) => {
      let total = 0;
      const last = right.isDiagonal ? column : row;
      for (let n = Math.max(column, this.firstColumn(row)); n <= last; n++)
        total += this.at(row, n) * right.at(n, column);
      return total;
    }, this.isDiagonal && right.isDiagonal);
  }

  inverse(): Triangle {
    const inverse = new Triangle(this.size, this.isDiagonal);
    const { values } = inverse;
    for (let row = 0; row < this.size; row++) {
      const start = this.start(row);
      for (let earlier = this.firstColumn(row); earlier < row; earlier++) {
        const [factor, other] = [this.at(row, earlier) / this.at(row, row), this.start(earlier)];
        for (let column = 0; column <= earlier; column++) values[start + column] -= factor * values[other + column];
      }
      values[start + row] = 1 / this.at(row, row);
    }
    return inverse;
  }

  /** The factor of the symmetric matrix whose lower half this is, if that is positive definite. */
  cholesky(): Triangle | undefined {
    const factor = new Triangle(this.size, this.isDiagonal);
    const { values } = factor;
    for (let row = 0; row < this.size; row++) {
      const [start, first] = [this.start(row), this.firstColumn(row)];
      for (let column = first; column <= row; column++) {
        const other = this.start(column);
        let rest = this.values[start + column];
        for (let n = first; n < column; n++) rest -= values[start + n] * values[other + n];
        if (column === row && !(rest > 0 && rest < Infinity)) return undefined;
        values[start + column] = column === row ? Math.sqrt(rest) : rest / values[other + column];
      }
    }
    return factor;
  }

  /** The factor of that symmetric matrix's inverse. Reversing the order first avoids forming the inverse itself. */
  choleskyOfInverse(): Triangle | undefined {
    const reversed = (matrix: Triangle): Triangle =>
      matrix.map((_, row, column) => matrix.at(this.size - 1 - column, this.size - 1 - row));
    const factor = reversed(this).cholesky();
    return factor && reversed(factor.inverse());
  }
}
