export { InputError } from './errors.ts';
export { evaluate, run } from './experiment/run.ts';
export { PROFILES, requestDevice } from './gpu/profile.ts';
