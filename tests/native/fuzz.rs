//! Mutates valid input at random: every text must give a scenario or a short error, never a panic.
//! `FUZZ_CASES` sets how many, for a longer run.

use crate::support::Dice;
use stepsize_lab::plot::markup;
use stepsize_lab::scenario::{Scenario, file, link};
use stepsize_lab::view::{display::DISPLAY, lesson::LESSONS, lesson::Lesson};

const SEEDS: [(&str, &str, &str); 26] = [
    ("paper", "rho", "0,6"),
    ("paper", "horizon", "3×10⁵"),
    ("paper", "theta0", "[1/3, −2e-3]"),
    ("paper", "controls", "rho,a"),
    ("linear", "P", "np.array([[0.7, 0.3], [0.3, 0.7]], dtype=float)"),
    ("linear", "P", ",0,1\r\n0,\"0,7\",0.3\r\n1,0.3,70%"),
    ("linear", "A", "cat(3, [-4 0; 2 -4], ...\n [2 0; -2 2]) % c"),
    ("linear", "b", "x\ty\na\t0\t0\nb\t-2\t-2"),
    ("custom-td", "features", "1;-1\n1;0\n\n1;1"),
    ("custom-td", "rewards", "[0 0\n 1]"),
    ("custom-td", "rewards", "state\n0    0.0\n1    0.5\n2    1.0\nName: r, dtype: float64"),
    ("custom-td", "rewards", "[1] 0 0\n[3] 1"),
    ("custom-td", "features", "     0  \\\ns\n0  1.0\n1  0.5\n2  0.0\n\n     1\ns\n0  0.0\n1  0.2\n2  2.0"),
    ("custom-td", "features", "  [,1]\n[1,] 1\n[2,] 2\n[3,] 0\n  [,2]\n[1,] 0\n[2,] 1\n[3,] 2"),
    ("custom-td", "features", "F =\n 1.0e+03 *\n Column 1\n 1\n 2\n 3\n Column 2\n 0\n 1\n 0"),
    ("custom-td", "features", "| State | a |\n|---|--:|\n| 1 | 1 |\n| 2 | 0 |\n| 3 | 2 |"),
    ("custom-td", "features", "3×1 Matrix{Float64}:\n 1\n ⋅\n 1//2"),
    ("custom-td", "ends", "2, 3"),
    ("linear", "P", r"P = \frac12 \left[\begin{array}{cc} 1 & 1 \\[2pt] \frac{1}{2} & 1{,}5 \end{array}\right]"),
    ("linear", "P", "Out[3]: tensor([[1, 1], [1, 1]], device='cpu', grad_fn=<Mul>) / 2"),
    ("linear", "A", ", , 1\n  a b\nx -4 0\ny 2 -4\n, , 2\n  a b\nx 2 0\ny -2 2"),
    ("paper", "rho", "[0.3, 0.6]"),
    ("formula", "f", "-max(θ₁, 2^-theta^2, sin(x))*(1e-3 + √(2)); theta1"),
    ("formula", "f", "-tanh(theta) + x"),
    ("formula", "P", "[[0.5 + tanh(θ)/4, 0.5 - tanh(θ)/4], [min(1, 0.5), 1/2]]"),
    ("formula", "x", "1 2\n3 4"),
];

const PIECES: &str = "[](){},;:.\t\n\r \"'#%=&$\\^_-+*/0159eEkx…θ²₁−×\u{feff}\u{304}\0";

fn mutated(dice: &mut Dice, text: &str) -> String {
    let (mut characters, pieces): (Vec<char>, Vec<char>) = (text.chars().collect(), PIECES.chars().collect());
    for _ in 0..1 + dice.below(5) {
        let start = dice.below(characters.len() + 1);
        let end = characters.len().min(start + dice.pick(&[0, 0, 1, 1, 3, 40]));
        let replacement = match dice.below(4) {
            0 => Vec::new(),
            1 => characters[start..end].repeat(2),
            _ => vec![dice.pick(&pieces)],
        };
        characters.splice(start..end, replacement);
    }
    characters.into_iter().collect()
}

#[test]
fn any_text_gives_a_scenario_or_an_error() {
    let (mut dice, mut accepted) = (Dice::new(10), 0);
    let cases = std::env::var("FUZZ_CASES").map_or(30_000, |cases| cases.parse().unwrap());
    for case in 0..cases {
        let (model, key, text) = dice.pick(&SEEDS);
        let text = mutated(&mut dice, text);
        let outcome = std::panic::catch_unwind(|| {
            Scenario::new(&vec![("model".into(), model.into()), (key.into(), text.as_str().into())], DISPLAY)
                .map(|scenario| (link::write(&scenario), file::write(&scenario)))
        });
        match outcome.unwrap_or_else(|_| panic!("{key} = {text:?}")) {
            Err(error) => assert!(!error.key.is_empty() && (5..500).contains(&error.cause.len()), "{error}"),
            Ok((fragment, saved)) => {
                accepted += 1;
                assert_eq!(
                    link::write(&Scenario::new(&link::read("", &fragment).unwrap(), DISPLAY).unwrap()),
                    fragment,
                    "{text:?}"
                );
                drop(
                    link::read("", &mutated(&mut dice, &fragment)).and_then(|entries| Scenario::new(&entries, DISPLAY)),
                );
                drop(
                    file::read("file", &mutated(&mut dice, &saved))
                        .and_then(|entries| Scenario::new(&entries, DISPLAY)),
                );
            }
        }
        markup::plain(&mutated(&mut dice, "$\\frac{θ_n^{PR}}{\\sqrt{f̄}}$ and $ᾱ^2$"));
        if case % 20 == 0 {
            drop(Lesson::read(&mutated(&mut dice, LESSONS[case / 20 % LESSONS.len()].1)));
        }
    }
    assert!(accepted > cases / 20 && accepted < cases / 2, "{accepted}");
}
