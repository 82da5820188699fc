// Typesets an estimator's record as MathML, from the same formulas that the engine runs.

import type { TemplateResult } from 'lit';
import { html, type MathMLTemplateResult as Markup, mathml, nothing } from 'lit';
import { lookUp } from '../../src/errors.ts';
import type { EstimatorRecord } from '../../src/estimators/record.ts';
import { parseFormula } from '../../src/lang/parse.ts';
import type { Expression } from '../../src/lang/syntax.ts';
import { LightElement } from './light-element.ts';

const indexed = (letter: Markup): Markup => mathml`<msub>${letter}<mi>k</mi></msub>`;
const LOG_WEIGHT = mathml`<mi>log</mi><mspace width="0.17em"></mspace>${indexed(mathml`<mi>w</mi>`)}`;
const SYMBOLS: Readonly<Record<string, Markup>> = {
  w: indexed(mathml`<mi class="normalised">w</mi>`),
  logW: LOG_WEIGHT,
  ...Object.fromEntries(
    Object.entries({ alpha: 'α', beta: 'β', gamma: 'γ', baseline: 'b', groups: 'M' }).map(([name, letter]) => [
      name,
      mathml`<mi>${letter}</mi>`,
    ]),
  ),
};
const SIGNS: Readonly<Record<string, string>> = { '-': '−', '*': '\u2062' };

const bracketed = (inside: Markup): Markup => mathml`<mrow><mo>(</mo>${inside}<mo>)</mo></mrow>`;

function isSum(expression: Expression): boolean {
  return expression.kind === 'binary' && ['+', '-'].includes(expression.operator);
}

function factor(expression: Expression): Markup {
  return isSum(expression) ? bracketed(typeset(expression)) : typeset(expression);
}

function typeset(expression: Expression): Markup {
  switch (expression.kind) {
    case 'number':
      return mathml`<mn>${expression.value}</mn>`;
    case 'name':
      return lookUp(SYMBOLS, expression.name) ?? mathml`<mi>${expression.name}</mi>`;
    case 'unary':
      return mathml`<mrow><mo>${lookUp(SIGNS, expression.operator) ?? expression.operator}</mo>${factor(expression.operand)}</mrow>`;
    case 'call':
      return mathml`<mi>${expression.name}</mi>${bracketed(mathml`${expression.args.map((arg, n) => mathml`${n > 0 ? mathml`<mo>,</mo>` : nothing}${typeset(arg)}`)}`)}`;
    case 'binary': {
      const { operator, left, right } = expression;
      if (operator === '/') return mathml`<mfrac><mrow>${typeset(left)}</mrow><mrow>${typeset(right)}</mrow></mfrac>`;
      if (operator === '^' && left.kind === 'name' && left.name === 'w')
        return mathml`<msubsup><mi class="normalised">w</mi><mi>k</mi><mrow>${typeset(right)}</mrow></msubsup>`;
      if (operator === '^')
        return mathml`<msup><mrow>${left.kind === 'binary' ? bracketed(typeset(left)) : typeset(left)}</mrow><mrow>${typeset(right)}</mrow></msup>`;
      return mathml`${isSum(expression) ? typeset(left) : factor(left)}<mo>${lookUp(SIGNS, operator) ?? operator}</mo>${operator === '+' ? typeset(right) : factor(right)}`;
    }
    default:
      return mathml`<mo>…</mo>`;
  }
}

const derivative = (above: Markup, below: Markup): Markup =>
  mathml`<mfrac><mrow><mo rspace="0">∂</mo>${above}</mrow><mrow><mo rspace="0">∂</mo>${below}</mrow></mfrac>`;
const [SAMPLE, PHI] = [indexed(mathml`<mi>z</mi>`), mathml`<mi>φ</mi>`];
const GRADIENTS = {
  path: mathml`${derivative(LOG_WEIGHT, SAMPLE)}${derivative(SAMPLE, PHI)}`,
  score: derivative(mathml`<mi>log</mi><mspace width="0.17em"></mspace><mi>q</mi>${bracketed(SAMPLE)}`, PHI),
};

function formulaOf(record: EstimatorRecord): Markup {
  const total = mathml`<munder><mo>∑</mo><mi>k</mi></munder>`;
  if (record.filters) {
    const gradient = derivative(
      mathml`<mi>log</mi>${bracketed(mathml`<mfrac><mn>1</mn><mi>K</mi></mfrac>${total}<msub><mi>w</mi><mrow><mi>t</mi><mi>k</mi></mrow></msub>`)}`,
      PHI,
    );
    return mathml`<munder><mo>∑</mo><mi>t</mi></munder>${gradient}${record.filters === 'score' ? mathml`<mo>+</mo><mtext>the score of resampling</mtext>` : nothing}`;
  }
  const terms = (['path', 'score'] as const)
    .filter((role) => record[role])
    .map((role, n) => {
      const text = record[role] ?? '';
      const isNegative = n > 0 && text.startsWith('-') && !isSum(parseFormula(text));
      const coefficient = factor(parseFormula(text.slice(isNegative ? 1 : 0)));
      return mathml`${n > 0 ? mathml`<mo>${isNegative ? '−' : '+'}</mo>` : nothing}<mrow class="key ${role}">${coefficient}<mspace width="0.2em"></mspace>${GRADIENTS[role]}</mrow>`;
    });
  return mathml`${total}${terms.length > 1 ? bracketed(mathml`${terms}`) : terms}`;
}

class LabFormula extends LightElement {
  static override properties = { record: { attribute: false } };

  declare record: EstimatorRecord;

  protected override render(): TemplateResult {
    return html`<math display="block">${formulaOf(this.record)}</math>`;
  }
}

customElements.define('lab-formula', LabFormula);
