#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { InputError, messageOf } from '../errors.ts';
import { parseKList, wordsIn } from '../experiment/format.ts';
import { experimentJsonSchema } from '../experiment/json-schema.ts';
import { MEASURES } from '../experiment/measures.ts';
import { GUIDE_FAMILIES } from '../model/model.ts';
import { PRESETS, presetExperiment } from '../presets/index.ts';
import { createLink, DEFAULT_PAGE } from '../sharing/link.ts';
import { ADVISED_TARGETS } from '../studies/advise/tables.ts';
import type { Evaluation } from '../studies/evaluate.ts';
import { checkCommand } from './check-command.ts';
import { loadCases, loadExperiment, within } from './load.ts';
import { measuresIn, programCommand, runCommand } from './run-command.ts';
import { BACKENDS, type BackendChoice, withRunner } from './runner.ts';
import { serveSite } from './serve.ts';
import { mergeCommand, parseShard } from './shard-commands.ts';
import { printable, wrap } from './terminal.ts';

const BAD_INPUT = 2;
const LARGEST_PORT = 65_535;

function wholeNumber(text: string): number {
  const value = text.trim() === '' ? Number.NaN : Number(text);
  if (!Number.isInteger(value) || value < 0) throw new InvalidArgumentError('Expected a whole number.');
  return value;
}

function backendOption(): Option {
  return new Option('--backend <name>', 'webgpu is headless Chrome; auto falls back to the CPU')
    .choices(BACKENDS)
    .default('auto');
}

async function evaluateCommand(file: string, { backend }: { backend: BackendChoice }): Promise<void> {
  const { isList, cases } = await loadCases(file);
  const evaluations: Evaluation<boolean>[] = [];
  await withRunner(backend, async (runner) => {
    for (const [where, evaluationCase] of cases)
      evaluations.push(await within(where, () => runner.evaluate(evaluationCase)));
  });
  console.log(JSON.stringify(isList ? evaluations : evaluations[0]));
  for (const [n, { comparison }] of evaluations.entries()) {
    if (comparison) console.error(printable(`${cases[n][0]}: ${comparison.verdict}`));
  }
}

function presetsCommand(id: string | undefined, { json }: { json?: boolean }): void {
  if (id !== undefined) console.log(JSON.stringify(presetExperiment(id)));
  else if (json) console.log(JSON.stringify(PRESETS));
  else
    console.log(
      PRESETS.map(({ id, title, description }) => `${id}: ${title}\n${wrap(description, '  ')}`).join('\n\n'),
    );
}

async function serveCommand({ port }: { port: number }): Promise<void> {
  if (port > LARGEST_PORT) throw new InputError(`--port: the limit is ${LARGEST_PORT}.`);
  console.log(`Estimator Lab is at ${(await serveSite(port)).url}`);
}

const program = new Command('estimator-lab')
  .description('Compare the gradient estimators of variational inference.')
  .version(version)
  .exitOverride();

function showOption(): Option {
  return new Option('--show <measures>', `the snr tables to print, from ${Object.keys(MEASURES).join(', ')}`)
    .argParser(measuresIn)
    .default(['snr', 'variance', 'bias'], 'snr,variance,bias');
}

function resultCommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .option('--json', 'print the result as JSON, in place of the tables')
    .option('--out <file>', 'save the result as JSON')
    .option('--csv <file>', 'save its main table')
    .option('--plot <file>', 'save its main charts, as .svg or .png')
    .option('--parameter <name>', 'the parameter whose gradient an snr plot shows');
}

function studyCommand(name: string, description: string): Command {
  return resultCommand(name, description).addOption(backendOption()).option('--seed <number>', 'the seed', wholeNumber);
}

function withProgramFiles(command: Command): Command {
  return command
    .option(
      '--data <file>',
      'its data, as JSON, CSV or TSV; repeat it for more files',
      (file, earlier: string[] = []) => [...earlier, file],
    )
    .option('--values <file>', 'θ and φ to start from, or the result of a fit')
    .addOption(new Option('--guide <family>', 'for a program without a guide block').choices(GUIDE_FAMILIES));
}

function onProgram(study: 'fit' | 'advise', description: string): Command {
  return withProgramFiles(studyCommand(study, description).argument('<program>', 'a Stan file'))
    .option('--freeze <names>', 'parameters to hold at their values', wordsIn)
    .action((file, flags) => programCommand(study, file, flags));
}

studyCommand('run', 'run an experiment, and print its tables')
  .argument('<experiment>', "an experiment or result file, a preset's id, or a link")
  .addOption(showOption())
  .option('--shard <i/n>', 'run one of n parts of the replicates, for merge to join', parseShard)
  .option('--K <list>', 'override K: 1,5,50 or 1..1024 for doublings', parseKList)
  .option('--estimators <ids>', 'override the estimators: iwae,dreg', wordsIn)
  .option('--replicates <count>', 'override the number of replicates', wholeNumber)
  .option('--steps <count>', 'override the steps of a race', wholeNumber)
  .option('--seeds <count>', 'override its number of seeds', wholeNumber)
  .option('--sweeps <count>', 'override the sweeps of coordinate ascent', wholeNumber)
  .option('--images <file>', 'an IDX file of images, for an auto-encoder')
  .option('--save <file>', 'keep its latest checkpoint as safetensors; with {step} in the name, keep each')
  .option('--resume <file>', 'go on from such a checkpoint')
  .option('--checkpoint <estimator:K:step>', "measure SNR against K at a checkpoint in a race's result")
  .option('--draws <file>', "save a fit's draws as CSV")
  .action(runCommand);

resultCommand('merge', 'join the shards of an experiment into its result')
  .argument('<shards...>', 'the files that "run --shard" saved')
  .addOption(showOption())
  .action(mergeCommand);

onProgram('fit', 'fit a guide, and print the importance-weighted posterior').option(
  '--draws <file>',
  'save draws as CSV',
);

onProgram('advise', 'recommend an estimator, K and M')
  .addOption(new Option('--target <name>', 'the objective to train for (default: iwae)').choices(ADVISED_TARGETS))
  .option('--budget <samples>', 'the cost of a step (default: 64)', wholeNumber)
  .option('--estimators <ids>', 'the candidates (default: all with the target)', wordsIn)
  .option('--examples <file>', 'data with one entry for each example')
  .option('--batch-size <count>', 'the examples in a step', wholeNumber);

withProgramFiles(program.command('check'))
  .description('compile programs, and say which estimators apply')
  .argument('<programs...>', 'Stan files')
  .option('--examples <file>', 'data with one entry for each example')
  .option('--json', 'print the findings as JSON')
  .option('--wgsl', 'print the kernel that draws and weighs samples')
  .action(checkCommand);

program
  .command('evaluate')
  .description("print each estimator's gradient for given noise, as JSON")
  .argument('<file>', 'a case, or an array of cases')
  .addOption(backendOption())
  .option('--json', 'the output is always JSON')
  .action(evaluateCommand);

program
  .command('link')
  .description('print a link that opens an experiment or a result')
  .argument('<experiment>', "an experiment or result file, or a preset's id")
  .option('--page <url>', 'where the page is served', DEFAULT_PAGE)
  .action(async (name: string, { page }: { page: string }) =>
    console.log(await createLink(await loadExperiment(name), page)),
  );

program
  .command('presets')
  .description('list the presets, or print one as an experiment file')
  .argument('[id]')
  .option('--json', 'list them as JSON')
  .action(presetsCommand);

program
  .command('schema')
  .description('print the JSON Schema of experiment files')
  .action(() => console.log(JSON.stringify(experimentJsonSchema(), undefined, 2)));

program
  .command('bench')
  .description('time every study on this machine, through the page, the command and the library')
  .argument('[words...]', 'only the jobs whose names have one of these')
  .addOption(new Option('--backend <name>', 'only this one').choices(['webgpu', 'cpu']))
  .option('--json', 'print the times as JSON')
  .action(async (words, flags) => (await import('./bench/command.ts')).benchCommand(words, flags));

program
  .command('serve')
  .description('serve the page on 127.0.0.1')
  .option('--port <number>', '0 picks a free one', wholeNumber, Number(new URL(DEFAULT_PAGE).port))
  .action(serveCommand);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_INPUT;
  } else {
    console.error(printable(messageOf(error)));
    process.exitCode = error instanceof InputError ? BAD_INPUT : 1;
  }
}
