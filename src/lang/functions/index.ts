import type { Builtins } from './builtin.ts';
import { ELEMENTWISE } from './elementwise.ts';
import { MATRICES } from './matrices.ts';
import { REDUCTIONS } from './reductions.ts';
import { SHAPES } from './shapes.ts';

export const FUNCTIONS: Builtins = { ...ELEMENTWISE, ...REDUCTIONS, ...SHAPES, ...MATRICES };
