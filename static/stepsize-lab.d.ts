// Types for stepsize-lab.js, which defines the global StepsizeLab and the element <stepsize-lab>.

declare namespace StepsizeLab {
  /** An array of rows. */
  type Matrix = number[][];

  /** A number or array may also be given as the text that a person would type. Null stands for the default. */
  type Setting<T> = T | string | null;

  interface Scenario {
    /** Of the format. Left out, it is the current one. */
    version?: number;
    model?: string;
    rho?: Setting<number | ArrayLike<number>>;
    alpha0?: Setting<number>;
    horizon?: Setting<number>;
    schedule?: string | null;
    offset?: Setting<number>;
    cooldown?: Setting<number>;
    stages?: Setting<number>;
    factor?: Setting<number>;
    /** Rows of a step n and the step size there. */
    points?: Setting<Matrix>;
    /** A formula in n, N, alpha0 and rho. */
    alpha?: Setting<number>;
    scale?: Setting<number>;
    /** A number of steps, or a share of the horizon such as "5%". */
    warmup?: Setting<number>;
    alpha_max?: Setting<number>;
    /** "plain", "momentum", "newton", "zap" or "adam". The last two have no exact moments. */
    rule?: string | null;
    momentum?: Setting<number>;
    adam_beta1?: Setting<number>;
    adam_beta2?: Setting<number>;
    adam_epsilon?: Setting<number>;
    average?: string | null;
    degree?: Setting<number>;
    decay?: Setting<number>;
    /** A step, or a share of the horizon such as "50%". */
    burn_in?: Setting<number>;
    runs?: Setting<number>;
    seed?: Setting<number>;
    spread?: Setting<number>;
    theta0?: Setting<ArrayLike<number>>;
    /** The model's own settings, and those for display. */
    [key: string]: unknown;
  }

  interface Options {
    /** The steps to report. By default they are log-spaced and end at the horizon. */
    at?: number | ArrayLike<number>;
    /** The most workers to use. No result depends on it. */
    workers?: number;
    /** Adds Richardson-Romberg's estimator, under the suffix `_rr`. */
    extrapolate?: boolean;
    /** For `simulate`: adds `half_widths`. It needs the uniform average, over more than one step. */
    intervals?: boolean;
    /** For `simulate` under the logistic loss: adds `excess_loss`, for a pass over the table per run and row reported. */
    losses?: boolean;
    signal?: AbortSignal;
    /** Called with the share of the work that is done. */
    onProgress?: (share: number) => void;
  }

  /** The fit of the model `data`. */
  interface Table {
    /** For each coordinate of θ: "intercept", and then the feature columns. */
    names: string[];
    target: string;
    /** How many rows are in use. */
    rows: number;
    /** θ* for the columns as they are in the file. */
    theta_original: number[];
    /** For each feature column. Standardising takes the mean away and divides by the deviation. */
    means: number[];
    deviations: number[];
    /** The mean loss over the rows at θ*, with the ridge. */
    least_loss: number;
    /** How the text was read, and what was left out. */
    notices: string[];
  }

  interface Theory {
    theta_star: number[] | null;
    table: Table | null;
    /** Null if there is no θ*, or the field has a kink or a jump there, or its mean over `z` is not known to 1%. */
    A_star: Matrix | null;
    /** Pairs of real and imaginary parts, the rightmost first. */
    eigenvalues: [number, number][];
    noise_class: "MD" | "AD" | "MU";
    spectral_gap: number | null;
    sigma_w: Matrix | null;
    /** The optimal covariance, whatever the rule. The limits below are the rule's own, and null for Zap and Adam. */
    sigma_pr: Matrix | null;
    /** The limit of Cov(θₙ)/αₙ: for the power law, and for other steps that change more slowly than 1/n. */
    sigma_alpha: Matrix | null;
    upsilon: number[] | null;
    bias_per_step: number[] | null;
    bias_memory: number[] | null;
    bias_curvature: number[] | null;
    /** Under the rule; null for Zap and Adam. For a nonlinear model, that of its linear part at θ*. */
    alpha_critical: number | null;
    assumptions: { name: string; verdict: "holds" | "fails" | "cannot be checked"; reason: string }[];
    /**
     * For a formula with `z`, whose means are numerical integrals: the largest error in a coordinate of θ*, and that in
     * a limit as a share of its size. Both are estimates, from doing the work again with a coarser rule.
     */
    accuracy: { theta_star: number; limits: number | null } | null;
    /** Why the limits are null, if they are. */
    why_no_limits: string | null;
  }

  /** The logarithms also hold values beyond the range of a double. */
  interface Estimate {
    bias: number[];
    covariance: Matrix;
    /** Of the bias's norm. An exact average is NaN where huge errors cancel in its sum and leave only rounding. */
    log10_bias: number;
    /** Of the covariance's trace. */
    log10_variance: number;
    log10_mse: number;
    /** For `data`: the mean loss above the least. Under the logistic loss it needs the option `losses`. */
    excess_loss?: number;
    /** Simulation only: the 10%, 50% and 90% points of the squared error. */
    log10_quantiles?: number[];
    /** Simulation only: the runs that have overflowed. With any, the bias is NaN and the MSE infinite. */
    diverged?: number;
  }

  /** The plain names are for θₙ. `_pr` marks the average and `_rr` the extrapolation, both from the burn-in on. */
  type Row = { n: number } & Estimate & { [Key in keyof Estimate as `${Key}${"_pr" | "_rr"}`]?: Estimate[Key] };

  interface Exact {
    /** Null if the schedule has no ρ. */
    rho: number | null;
    rows: Row[];
    /** For `data`: the name of each coordinate. */
    names?: string[];
  }

  interface Simulation extends Exact {
    /** Each run's averaged error at the horizon. */
    finals: Matrix;
    /**
     * With the option `intervals`: the half-width of the 95% interval that each run gives by itself, shaped like
     * `finals`. The interval holds θ* where |final| ≤ half-width. NaN where a run has overflowed.
     */
    half_widths?: Matrix;
    diverged: number;
  }

  interface Choice {
    rho: number | null;
    /** A schedule without an α₀ has `scale` in its place. */
    alpha0?: number;
    scale?: number;
    /** The final MSE of the average over the optimum. */
    ratio: number;
    log10_mse: number;
  }

  interface Tuning {
    best: Choice | null;
    /** The best with the scenario's α₀ held. Null, and `rho` empty, if the schedule has no ρ. */
    best_rho: Choice | null;
    rho: number[];
    alpha0?: number[];
    scale?: number[];
    /**
     * A row for each α₀ or scale, with an entry for each ρ or just one.
     * Infinity where the steps are unstable; NaN where it would take too long.
     */
    log10_ratio: Matrix;
    /** The runs at each point, if the model is nonlinear or too large for an exact map. */
    runs: number | null;
    log10_optimum: number;
    alpha_critical: number | null;
  }

  interface Axis {
    label: string;
    /** If so, coordinates on this axis are log₁₀ values. */
    log: boolean;
    range: [number, number];
  }

  interface Plot {
    id: string;
    title: string;
    x: Axis;
    y: Axis;
    /** A point is x and y, then the ends of its interval if it has one. */
    series: { id: string; label: string; hidden: boolean; pending: boolean; points: number[][] }[];
    /** For the step-size map: x, y and log₁₀ of the ratio at each node. */
    map: number[][] | null;
    /** Why nothing is drawn. */
    excuse: string | null;
  }

  interface Events {
    change: CustomEvent<Scenario>;
    draw: CustomEvent<null>;
    result: CustomEvent<{ scenario: Scenario; plots: Plot[] }>;
    invalid: CustomEvent<{ key: string; message: string }>;
  }

  interface Element extends HTMLElement {
    /** The settings that were given. Assigning replaces them all. */
    scenario: Scenario;
    /** The numbers behind the plots on show. */
    readonly plots: Plot[];
    addEventListener<Name extends keyof Events>(
      name: Name,
      listener: (event: Events[Name]) => void,
      options?: boolean | AddEventListenerOptions,
    ): void;
    addEventListener(
      name: string,
      listener: EventListenerOrEventListenerObject,
      options?: boolean | AddEventListenerOptions,
    ): void;
  }

  function theory(scenario?: Scenario, options?: Options): Promise<Theory>;
  function exact(scenario?: Scenario, options?: Options): Promise<Exact[]>;
  function simulate(
    scenario: Scenario,
    options: Options & { intervals: true },
  ): Promise<(Simulation & { half_widths: Matrix })[]>;
  function simulate(scenario?: Scenario, options?: Options): Promise<Simulation[]>;
  function tune(scenario?: Scenario, options?: Options): Promise<Tuning>;
}

interface HTMLElementTagNameMap {
  "stepsize-lab": StepsizeLab.Element;
}
