//! What each symbol means. Every formula on the page explains its symbols from this list.

use crate::plot::markup::Node;

/// By the symbol's plain form. A symbol with scripts that is not listed is explained by its parts.
const SYMBOLS: &[(&str, &str)] = &[
    ("θ", "the estimate being improved, step by step"),
    ("θₙ", "the estimate after n steps"),
    ("θ₀", "the starting point"),
    ("θ*", "the true answer: the root of the mean field"),
    ("θₙᴾᴿ", "the Polyak-Ruppert average: the mean of the estimates, with any weights, from step N₀ to step n"),
    ("θᴾᴿ", "the Polyak-Ruppert average: the mean of the estimates since the burn-in"),
    ("α", "the step size"),
    ("αₙ", "the size of step n"),
    ("α₀", "the scale of the steps: the size of the first, unless an offset, warm-up or cap shrinks it"),
    ("ᾱ", "the mean step size over the averaging window"),
    ("ρ", "how fast the step shrinks: 0 is constant, 1 is like 1/n"),
    ("n", "the number of steps taken so far"),
    ("n₀", "the offset: how many steps in the power law starts"),
    ("k", "an earlier step, whose estimate is in the average"),
    ("N", "the number of steps in a run"),
    ("N₀", "the burn-in: the step at which averaging begins"),
    ("w", "the number of estimates in the average, n − N₀ + 1"),
    ("wₖ", "the weight in the average of the estimate after k steps"),
    ("a", "the chance that the noise stays in its state"),
    ("f", "the noisy direction of each step"),
    ("f\u{304}", "the mean field: f averaged over the noise"),
    ("Φ", "the state of the noise, a Markov chain"),
    ("P", "the chain's transition probabilities"),
    ("A", "the matrix that multiplies θ in each state"),
    ("A*", "the slope of the mean field at θ*"),
    ("b", "the vector that is subtracted in each state"),
    ("Σᴾᴿ", "the smallest covariance that any such method can reach, times the number of steps"),
    ("Σ_α", "the covariance of θₙ, per unit of step size"),
    ("Ῡ*", "the drift that noise with memory causes, per unit of step size"),
    ("Υ", "the part of the noise that causes bias"),
    ("Δ", "the noise: f minus its mean"),
    ("W", "the part of the noise that cannot be predicted"),
    ("T", "the part of the noise that cancels from one step to the next"),
    ("E", "the mean over all possible runs"),
    ("Cov", "the covariance over runs"),
    ("tr", "the trace: the sum of the variances of all coordinates"),
    ("MSE", "the mean squared error: squared bias plus variance"),
    ("p", "the power of the error"),
    ("m", "in a rule, a running sum or mean of f; in a series, the number of terms kept"),
    ("λ", "the trace decay of TD(λ), or an eigenvalue"),
    ("γ", "the discount on future rewards"),
    ("φ", "the features of a state"),
    ("s", "the current state"),
    ("r", "the reward"),
    ("u", "the action taken"),
    ("v", "in Adam, a running mean of f²; in Q-learning, a possible next action"),
    ("κ", "the curvature of the mean field"),
    ("ξ", "independent noise"),
    ("σ", "the size of the noise"),
    ("c", "how strongly the noise multiplies θ"),
    ("x", "the value that the noise takes"),
    ("y", "the value to be fitted"),
    ("t", "in a schedule, the share of the run that is over; in a fit, the input of a data point"),
    ("ε", "in Adam, the floor of the divisor; in Q-learning, the share of actions chosen at random"),
    ("β", "in a rule, the share of the past that is kept; in softmax, how sharply it prefers the better action"),
    ("Â", "Zap’s running estimate of the slope A*"),
    ("d", "the direction that the update rule makes of f"),
];

/// A line for each symbol in the nodes, without repeats.
pub fn explain(nodes: &[Node]) -> Vec<String> {
    let mut lines = Vec::new();
    collect(nodes, &mut lines);
    lines
}

fn collect(nodes: &[Node], lines: &mut Vec<String>) {
    for node in nodes {
        let plain = node.plain();
        match (SYMBOLS.iter().find(|(symbol, _)| *symbol == plain), node) {
            (_, Node::Text(_)) => {}
            (Some((symbol, meaning)), _) => {
                let line = format!("{symbol}: {meaning}");
                if !lines.contains(&line) {
                    lines.push(line);
                }
            }
            (None, Node::Element(_, parts)) => collect(parts, lines),
            (None, Node::Token(..)) => {}
        }
    }
}
