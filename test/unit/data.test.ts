import { expect, test } from 'vitest';
import { readVariables } from '../../src/index.ts';

const source = `data { int N; int J; int K; matrix[N, K] X; array[N] int<lower=1, upper=J> site_id; vector<lower=-1>[N] y; real scale; }
  model parameters { vector[2] mu; } parameters { real z; }`;
const read = (text, field = 'data') => readVariables(source, [{ name: 'a.csv', text }], field);
const CLEAN = 'y,site_id,X1,X2,note\n1.5,1,0.25,-2,a\n1200.5,3,1e-3,4,b\n';
const EXPECTED = {
  N: 2,
  J: 3,
  K: 2,
  y: [1.5, 1200.5],
  site_id: [1, 3],
  X: [
    [0.25, -2],
    [0.001, 4],
  ],
};

test.each([
  ['as it should be', CLEAN],
  ['with tabs', CLEAN.replaceAll(',', '\t')],
  ['with semicolons and decimal commas', CLEAN.replaceAll(',', ';').replaceAll('.', ',').replace('1200', '1.200')],
  ['with a byte-order mark and mixed line ends', `\uFEFF${CLEAN.replace('\n', '\r\n')}`],
  ['with a title and blank rows', `Survey, 2020; y\n\n${CLEAN.replace('a\n', 'a\n\n,,,,\n')}\n`],
  ['with other case and stray spaces', CLEAN.replace('y,site_id,X1', ' Y , Site ID,x1').replace('1.5,1', ' 1.5 , "1"')],
  ['with units', CLEAN.replace('y,site_id,X1,X2', 'y (kg),site_id,X1(m),X2 (s)')],
  ['with a second column about y', CLEAN.replace('note', 'y (source)')],
  ['with row names and columns out of order', '"",X[2],X.1,y,site_id\n"1",−2,.25,1.5,TRUE\n"2",4,0.001,"1,200.5",3.0'],
])('a table %s', (_, text) => expect(read(text)).toEqual(EXPECTED));

test.each([
  [CLEAN.replace('1.5', 'NA'), 'a.csv, row 2, column "y": the value is missing'],
  [CLEAN.replace(',4,b', ''), 'row 3, column "X2": the value is missing'],
  [`Title\n\n${CLEAN.replace('1.5', '-4')}`, 'row 4, column "y": -4 is below the declared lower bound, -1'],
  [CLEAN.replace(',3,', ',2.5,'), 'row 3, column "site_id": expected an int but found 2.5'],
  [CLEAN.replace('0.25', '25%'), 'row 2, column "X1": expected a number but found "25%"'],
  [CLEAN.replace(',3,', ',north,'), 'found "north". If the column names groups, number them from 1'],
  [CLEAN.replace('y,', 'y (kg),').replace('note', 'y (lb)'), 'columns 1 and 5 are both "y"'],
  [CLEAN.replace('1.5', '1,5'), 'row 2: it has 6 cells, and the header has 5'],
  [CLEAN.replace(',a', ',"a'), 'row 2: a quotation mark'],
  [`${CLEAN}1202,4,0.251,2,Total`, 'row 4: "Total" looks like a summary'],
  [`1,1,1,1,c\n${CLEAN}`, 'row 1: this looks like data'],
  [CLEAN.replace('note', 'y'), 'columns 1 and 5 are both "y"'],
  [CLEAN.replace('X2', 'X3'), 'the columns of "X" skip a number before "X3"'],
  ['y;site_id\n1.234;1', 'row 2, column "y": "1.234" could be 1.234 or 1234'],
  ['y;site_id\n1.5;1\n2,5;1', 'row 3, column "y": the file has both a decimal point'],
  ['y\n1\n\n2', 'row 3, column "y": the value is missing'],
  ['y,scale\n1,2\n1,3', 'row 3, column "scale": "scale" is declared as one number'],
  ['y,N\n1,3\n1,', '"y" has 2 rows, but its size N is 3'],
  ['1,2\n3,4', 'no header row that names a variable of the program. Name its columns from: X1, X2, …, site_id, y.'],
])('%j is refused', (text, message) => expect(() => read(text)).toThrow(message));

test('one column keeps its decimal commas', () => expect(read('y\n1,5\n2\n\n')).toEqual({ N: 2, y: [1.5, 2] }));

test('files are joined, and a size that is given wins over the largest index', () => {
  const files = [
    { name: 'a.csv', text: CLEAN },
    { name: 'b.json', text: '{ "J": 5, "scale": 2 }' },
  ];
  expect(readVariables(source, files)).toEqual({ ...EXPECTED, J: 5, scale: 2 });
  expect(() => readVariables(source, [...files, { name: 'c.csv', text: 'y\n1\n2' }])).toThrow(
    '"y" is in both a.csv and c.csv',
  );
});

test('values come from a table or a fit, and examples from rows', () => {
  expect(read('mean,logStd\n1,-1', 'values')).toEqual({ mean: [1], logStd: [-1] });
  expect(read('{ "experiment": {}, "values": { "mu": [1, 2] } }', 'values')).toEqual({ mu: [1, 2] });
  expect(read('scale,y1,y2\n1,2,3\n4,5,6', 'examples')).toEqual({
    scale: [1, 4],
    y: [
      [2, 3],
      [5, 6],
    ],
  });
});
