import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { CATALOGUE } from '../../src/estimators/catalogue.ts';
import {
  CUSTOM,
  type Estimator,
  type EstimatorChoice,
  fieldsOf,
  resolveEstimator,
  resolveEstimators,
} from '../../src/estimators/estimator.ts';
import type { Unavailable } from '../../src/estimators/lineup.ts';
import { ROLES, TARGET_IDS, type Target } from '../../src/estimators/record.ts';
import { TARGETS } from '../../src/estimators/targets.ts';
import { nameOf, penOf } from '../../src/figures/pens.ts';
import { groupBy } from '../../src/math/arrays.ts';
import { type Changes, emitEdit, numberIn, selectField, textField } from './fields.ts';
import { swatch } from './swatch.ts';

/** Targets that have several estimators get a heading each, and the rest share one. */
const MAIN_TARGETS: readonly Target[] = ['elbo', 'iwae', 'inclusive-kl', 'smc'];

const BEST_KNOWN = ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'vimco', 'rws', 'dreg-alpha'];

/** The controls that choose an experiment's estimators, set their options and define new ones. */
export class EstimatorFields {
  private readonly chosen: readonly Estimator[];

  constructor(
    private readonly choices: readonly EstimatorChoice[],
    private readonly unavailable: readonly Unavailable[],
    /** An option that the axis sets, and that has no field of its own. */
    private readonly varied?: string,
  ) {
    this.chosen = resolveEstimators(choices);
  }

  /** Those that are always on show, or the rest. An estimator that is chosen is among the first. */
  catalogue(isOnShow: boolean): (TemplateResult | typeof nothing)[] {
    const all = Object.keys(CATALOGUE).flatMap((id) => {
      const uses = this.chosen.filter((estimator) => estimator.id === id);
      if ((uses.length > 0 || BEST_KNOWN.includes(id)) !== isOnShow) return [];
      return uses.length > 0 ? uses : [resolveEstimator(id)];
    });
    const group = (name: string, has: (target: Target) => boolean): TemplateResult | typeof nothing => {
      const own = all.filter(({ record }) => has(record.target.phi));
      return own.length > 0
        ? html`<fieldset><legend>${name}</legend>${own.map((estimator) => this.checkbox(estimator))}</fieldset>`
        : nothing;
    };
    return [
      ...MAIN_TARGETS.map((main) => group(TARGETS[main].name, (target) => target === main)),
      group('Other targets', (target) => !MAIN_TARGETS.includes(target)),
    ];
  }

  /** Each distinct reason why estimators are disabled. */
  reasons(): TemplateResult[] {
    return groupBy(this.unavailable, ({ reason }) => reason).map(
      ([{ estimator, reason }, ...others]) =>
        html`<p class="note reason">${others.length > 0 ? `${others.length + 1} estimators are` : `${estimator} is`} disabled. ${reason}</p>`,
    );
  }

  custom(): TemplateResult {
    const own = this.chosen.filter(({ id }) => id === CUSTOM);
    let number = 1;
    while (this.chosen.some(({ label }) => label === `Mine ${number}`)) number++;
    const formula = this.reasonAgainst('dreg') ? { score: 'bound - w' } : { path: 'w ^ 2' };
    const add = (event: Event): void =>
      emitEdit(event, () => ({ estimators: [...this.choices, { id: CUSTOM, label: `Mine ${number}`, ...formula }] }));
    return html`${own.map((estimator) => this.editor(estimator))}<button class="add" @click=${add}>Add your own estimator</button>`;
  }

  private reasonAgainst(label: string): string | undefined {
    return this.unavailable.find(({ estimator }) => estimator === label)?.reason;
  }

  /** An empty text takes the field away. */
  private changed(estimator: Estimator, name: string, value: unknown): Changes {
    const place = this.chosen.indexOf(estimator);
    const fields = Object.entries({ ...fieldsOf(this.choices[place]), [name]: value }).filter(
      ([, kept]) => kept !== '',
    );
    return { estimators: this.choices.with(place, Object.fromEntries(fields) as EstimatorChoice) };
  }

  private without(estimator: Estimator): EstimatorChoice[] {
    return this.choices.filter((_, n) => this.chosen[n] !== estimator);
  }

  private options(estimator: Estimator): TemplateResult[] {
    return Object.entries(estimator.options)
      .filter(([name]) => name !== this.varied)
      .map(([name, value]) => textField(name, name, value, (text) => this.changed(estimator, name, numberIn(text))));
  }

  private checkbox(estimator: Estimator): TemplateResult {
    const { id, label, record } = estimator;
    const isChosen = this.chosen.includes(estimator);
    const reason = this.reasonAgainst(label);
    const toggle = (event: Event): void =>
      emitEdit(event, () => ({ estimators: isChosen ? this.without(estimator) : [...this.choices, id] }));
    const isDisabled = isChosen ? this.choices.length === 1 : reason !== undefined;
    return html`<div class="estimator">
      <label class=${reason ? 'disabled' : ''} title=${reason ?? `${record.summary} (${record.citation})`}>
        <input type="checkbox" value=${id} .checked=${live(isChosen)} ?disabled=${isDisabled} @change=${toggle} />
        ${swatch(penOf(estimator, this.chosen))} ${nameOf(estimator)}
      </label>
      ${isChosen ? this.options(estimator) : nothing}
    </div>`;
  }

  private editor(estimator: Estimator): TemplateResult {
    const { label, record } = estimator;
    const targets = TARGET_IDS.filter((target) => target !== 'smc').map(
      (target) => [target, TARGETS[target].name] as const,
    );
    const text = (name: string, value: unknown): TemplateResult =>
      textField(name, name, value, (typed) => this.changed(estimator, name, typed.trim()));
    const remove = (event: Event): void => emitEdit(event, () => ({ estimators: this.without(estimator) }));
    return html`<fieldset class="custom">
      <legend>${swatch(penOf(estimator, this.chosen))} ${label}</legend>
      ${text('label', label)} ${ROLES.map((role) => text(role, record[role]))}
      ${selectField('target', 'target', targets, record.target.phi, (target) => this.changed(estimator, 'target', target))}
      ${textField('leastK', 'least K', record.leastK, (typed) => this.changed(estimator, 'leastK', numberIn(typed)))}
      ${this.options(estimator)}
      <p class="note">
        Each formula weights one sample. It can read <code>w</code>, <code>logW</code>, <code>K</code>, <code>bound</code> and
        <code>groups</code>, and reduce over samples, as in <code>mean(logW)</code> or <code>softmax(logW, groups)</code>.
      </p>
      <button ?disabled=${this.choices.length === 1} @click=${remove}>Remove</button>
    </fieldset>`;
  }
}
