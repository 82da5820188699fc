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

  times(vector: Float64Array, into: Float64Array = new Float64Array(this.size)): Float64Array {
    const { values } = this;
    for (let row = 0; row < this.size; row++) {
      const start = this.start(row);
      let total = 0;
      for (let column = this.firstColumn(row); column <= row; column++)
        total += values[start + column] * vector[column];
      into[row] = total;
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

  /** Adds the part of weight × left × rightᵀ that this matrix has room for. */
  addOuter(weight: number, left: Float64Array, right: Float64Array): void {
    const { values } = this;
    for (let row = 0; row < this.size; row++) {
      const [start, factor] = [this.start(row), weight * left[row]];
      for (let column = this.firstColumn(row); column <= row; column++)
        values[start + column] += factor * right[column];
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
