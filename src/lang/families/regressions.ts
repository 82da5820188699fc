// The `_glm` forms: another family, at an intercept plus predictors times coefficients.
import { asMatrix, isList, isMatrix } from '../functions/builtin.ts';
import { applyBinary } from '../operators.ts';
import { ProgramError } from '../syntax.ts';
import { describeType, isScalar, materialise, partAt, scalar, type Value } from '../value.ts';
import { CONTINUOUS } from './continuous.ts';
import { DISCRETE } from './discrete.ts';
import type { Family, Use } from './family.ts';

const LINEAR = ['predictors', 'intercept', 'coefficients'];

/** The linear predictor stands for the family's parameter number `slot`, from 0. */
function regression(family: Family, slot = 0): Family {
  const ownArguments = ({ translation, place }: Use, args: readonly Value[]): Value[] => {
    const [predictors, intercept, coefficients] = args.slice(slot);
    const linear = applyBinary(
      translation,
      '+',
      intercept,
      applyBinary(translation, '*', predictors, coefficients, place),
      place,
    );
    return args.toSpliced(slot, LINEAR.length, linear);
  };
  const { draw, noise, support } = family;
  return {
    parameters: family.parameters.toSpliced(slot, 1, ...LINEAR),
    support,
    noise,
    logDensity: (use, variate, args) => family.logDensity(use, variate, ownArguments(use, args)),
    draw: draw && ((use, draws, args) => draw(use, draws, ownArguments(use, args))),
  };
}

const categoricalRegression: Family = {
  parameters: LINEAR,
  support: ([, intercept]) => DISCRETE.categorical_logit.support([intercept]),
  logDensity: (use, classes, [given, intercept, weights]) => {
    const { g } = use;
    const predictors = given.element === 'vector' ? undefined : asMatrix(given);
    const rows = isScalar(classes) || predictors?.shape[0] !== 1 ? predictors?.shape[0] : classes.shape[0];
    const fits =
      predictors &&
      isList(intercept) &&
      isMatrix(weights) &&
      `${weights.shape}` === `${predictors.shape[1]},${intercept.shape}`;
    if (!fits || rows === undefined || !(isScalar(classes) || `${classes.shape}` === `${rows}`))
      throw new ProgramError(
        use.place,
        `${use.name} cannot take (${[classes, given, intercept, weights].map(describeType).join(', ')}).`,
      );
    const coefficients = materialise(g, weights);
    return g.sum([rows], ([n]) => {
      const row = partAt(predictors, [predictors.shape[0] === 1 ? g.int(0) : n]);
      const at: Value['at'] = ([c]) =>
        g.add(
          intercept.at([c]),
          g.sum(row.shape, ([k]) => g.mul(row.at([k]), coefficients.at([k, c]))),
        );
      const own = isScalar(classes) ? classes : scalar(classes.at([n]));
      return DISCRETE.categorical_logit.logDensity(use, own, [{ element: 'vector', shape: intercept.shape, at }]);
    });
  },
};

export const REGRESSIONS: Readonly<Record<string, Family>> = {
  normal_id_glm: regression(CONTINUOUS.normal),
  bernoulli_logit_glm: regression(DISCRETE.bernoulli_logit),
  binomial_logit_glm: regression(DISCRETE.binomial_logit, 1),
  poisson_log_glm: regression(DISCRETE.poisson_log),
  neg_binomial_2_log_glm: regression(DISCRETE.neg_binomial_2_log),
  categorical_logit_glm: categoricalRegression,
};
