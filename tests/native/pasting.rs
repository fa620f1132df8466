//! Matrices as people paste and save them.

use crate::support::*;
use serde_json::json;
use stepsize_lab::input::array::Array;
use stepsize_lab::model::family::settings::REWARDS;

fn read(text: &str) -> Result<Array, String> {
    Array::read(&text.into(), false)
}

#[test]
fn a_matrix_reads_the_same_however_it_was_written() {
    let expected = Array::matrix(&vec![vec![0.5, -1.25], vec![0.001, 2.0]]);
    for text in [
        "[[0.5, -1.25], [1e-3, 2]]",
        "[[ 0.5   -1.25 ]\n [ 0.001  2.   ]]",
        "[[ 5.00e-01\n  -1.25e+00]\n [ 1.00e-03  2.00e+00]]",
        "array([[ 0.5  , -1.25 ],\n       [ 0.001,  2.   ]], dtype=float32)",
        "P = np.array([[1/2, -5/4],  # first row\n  [1 / 1000, 2.],\n])",
        "[[np.float64(0.5), np.float64(-1.25)], [np.float64(0.001), np.float64(2.0)]]",
        "((0.5, -1.25), (0.001, 2))",
        "{{0.5, -1.25}, {0.001, 2}}",
        "A = [0.5 -1.25; 0.001 2];  % two states",
        "[0.5, ...\n -1.25\n0.001, 2]",
        "A =\n\n    0.5000   -1.2500\n    0.0010    2.0000\n\n",
        "0.5 -1.25; 0.001 2",
        "```csv\n0.5,-1.25\n0.001,2\n```",
        "0.5 −1.25\r\n0.001\u{a0}2\r\n\r\n",
        "\u{feff}0.5,-1.25\r\n0.001,2\r\n,\r\n",
        "0.5, -1.25\r0.001, 2",
        "0.5\t-1.25\t\n\n0.001\t2\t",
        "\t0.5\t-1.25\n\t0.001\t2",
        "50%\t-125%\n0.1%\t200%",
        "0,5\t-1,250\n0,001\t2",
        "0,5 -1,25\n0,001 2",
        "sep=;\n0,5;-1,25\n0,001;2\n;",
        "\"0,5\",\"-1,25\"\n\"0,001\",\"2\"",
        "My chain\n\nto A,to B\n0.5,-1.25\n0.001,2",
        "State 1\tState 2\n0.5\t-1.25\n0.001\t2",
        "\tsunny\trainy\nsunny\t0.5\t-1.25\nrainy\t0.001\t2",
        ",0,1\n0,0.5,-1.25\n1,0.001,2",
        "# saved by numpy\n5.000000000000000000e-01 -1.250000000000000000e+00\n1.000000000000000021e-03 2.000000000000000000e+00\n",
    ] {
        assert_eq!(read(text), Ok(expected.clone()), "{text:?}");
    }
}

#[test]
fn a_list_of_matrices_reads_the_same_however_it_was_written() {
    let expected = problem(&scenario(json!({}))).fields(&[3.0, 7.0]);
    for text in [
        "[[[-4, 0], [2, -4]], [[2, 0], [-2, 2]]]",
        "[[[-4.  0.]\n  [ 2. -4.]]\n\n [[ 2.  0.]\n  [-2.  2.]]]",
        "[array([[-4, 0], [2, -4]]), array([[2, 0], [-2, 2]])]",
        "cat(3, [-4 0; 2 -4], [2 0; -2 2])",
        "{[-4 0\n2 -4], [2 0\n-2 2]}",
        "[-4 0; 2 -4]\n[2 0; -2 2]",
        "A(:,:,1) =\n\n  -4 0\n  2 -4\n\nA(:,:,2) =\n\n  2 0\n  -2 2\n",
        "-4\t0\n2\t-4\n2\t0\n-2\t2",
    ] {
        assert_eq!(problem(&scenario(json!({"model": "linear", "A": text}))).fields(&[3.0, 7.0]), expected, "{text:?}");
    }
}

#[test]
fn a_vector_may_be_a_row_a_column_or_wrapped() {
    for text in [
        "0 0.5 1",
        "0, 0.5, 1",
        "0;0,5;1",
        "0\n0.5\n1",
        "0\n0,5\n1",
        "reward\n0\n0,5\n1",
        "[0; 0.5; 1]",
        "[0.  0.5\n 1. ]",
    ] {
        let rewards = checked(json!({"model": "custom-td", "rewards": text}))
            .map(|scenario| scenario.values.numbers(&REWARDS).to_vec());
        assert_eq!(rewards, Ok(vec![0.0, 0.5, 1.0]), "{text:?}");
    }
    for text in
        ["State,reward\n1,0\n2,0\n3,5", ",0\n0,0\n1,0\n2,5", "   Column 1\n0         0\n1         0\n2         5"]
    {
        assert_eq!(Array::read(&text.into(), true).map(|list| list.data), Ok(vec![0.0, 0.0, 5.0]), "{text:?}");
    }
    assert!(Array::read(&"0,5\n1,5".into(), true).unwrap_err().contains("decimal commas"));
}

#[test]
fn what_cannot_be_read_names_its_cause() {
    for (text, cause) in [
        ("1 2\n3", "row 2: its length is 1"),
        ("1 2\n3 4x", "row 2, column 2: “4x” is not a number"),
        ("1 2\n3 x", "row 2, column 2: “x” is not a number"),
        ("1 x\n3 4", "row 1, column 2: “x” is not a number"),
        ("nan nan\n1 2", "row 1, column 1"),
        ("1\t\t3\n4\t5\t6", "row 1, column 2: the cell is empty"),
        ("1\t#DIV/0!\n4\t5", "row 1, column 2"),
        ("#DIV/0!,2\n3,4", "row 1, column 1"),
        ("1,2,fine\n3,4,odd", "row 1, column 3"),
        ("1,500\t2\n3\t4", "thousands"),
        ("[0,5 0,5; 0,2 0,8]", "decimals with a point"),
        ("[[0.1 0.2 ... 0.3]\n ...\n [0.1 0.2 ... 0.3]]", "tolist"),
        ("k*[1 2; 3 4]", "k*"),
        ("[1 2; 3 4]'", "outside the brackets"),
        ("np.array([[1, 2], [3, 4]]).T", "outside the brackets"),
        ("np.eye(3)", "holds no numbers"),
        ("[[1, 2], [3, 4]", "closing bracket is missing"),
        ("[[1, 2],\n[3, 4,\n[5, 6]]", "closing bracket is missing"),
        ("[1 2\n3 4", "closing bracket is missing"),
        ("np.array([[1, 2], [3, 4])", "the “[” in line 1 needs a “]”"),
        ("P = np.array([[1, 2], [3, 4]]", "needs a “)”"),
        ("[1, 2], [3, 4]]", "opening bracket is missing"),
        ("1 2; 3 4]", "opening bracket is missing"),
        ("[[1, 2],\n3, 4]]", "the “]” in line 2 closes nothing"),
        ("1 2\nx y\n3 4", "row 2, column 1"),
        ("r\n1\nx\n3", "row 2, column 1"),
        ("a b\n1 2\n3 4\nx y\n5 6", "row 3, column 1"),
        ("1 2 3\nx 4\n4 5 6", "row 2"),
        ("a b\n1 2\nabout 3 4\n5 6", "row 2"),
        ("[0]*3", "Python"),
        ("2 * [[1, 0]]", "Python"),
        ("[1 2] [3 4] / 2", "outside the brackets"),
        ("x 2\n3 4", "row 1, column 1"),
        ("p 0.5\np 0.5", "row 1, column 1"),
        ("sqrt(2) 0\nexp(1) 1", "row 1, column 1"),
        ("1 2\n3 4 5", "row 2: its length is 3"),
        ("0 1\n0 .5 .5\n1 0 0", "row 2: its length is 3"),
        ("\t2\n3\t4\n5\t6", "the cell is empty"),
        ("matrix(c(1, 2, 3, 4), nrow = 2)", "“nrow=”"),
        ("2*np.array([1, 2]) + 1", "cannot be worked out"),
        ("-np.array([1, 2])", "cannot be worked out"),
        ("[1 2]/0", "at most"),
        ("1e300 1", "at most"),
    ] {
        assert!(read(text).is_err_and(|error| error.contains(cause)), "{text:?}: {:?}", read(text));
    }
}

#[test]
fn a_bad_model_names_its_cell_or_state() {
    for (settings, message) in [
        (json!({"P": "0.5 0.4\n0.3 0.7"}), "P: row 1 sums to 0.9, not 1"),
        (json!({"P": "0.9 0.3\n0.1 0.7"}), "transposing"),
        (json!({"P": "1.1 -0.1\n0.3 0.7"}), "P: row 1, column 2: a probability cannot be negative"),
        (json!({"P": "1 0\n0.3 0.7"}), "state 2 cannot be reached from state 1"),
        (json!({"P": "0.5 0.5 0\n0.3 0.7 0"}), "P: must be square, but is 2×3"),
        (json!({"b": "1 2\n3 4\n5 6"}), "b: is 3×2, but P has 2 states"),
        (json!({"A": "1 2\n3 4"}), "A: is 2×2, but it needs a 2×2 matrix"),
        (json!({"P": vec![vec![1.0 / 257.0; 257]; 257]}), "the limit is 256"),
        (json!({"b": vec![vec![0; 33]; 2]}), "the limit is 32"),
        (json!({"model": "custom-td", "rewards": "1 2"}), "rewards: is a list of 2"),
        (json!({"model": "custom-td", "P": "0 0.5 0\n0.5 0 0.5\n0 0.5 0"}), "set “restart”"),
    ] {
        let error = checked(with(json!({"model": "linear"}), settings)).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn rows_that_sum_to_one_as_printed_are_normalised_with_a_notice() {
    let with_p = |p: &str| scenario(json!({"model": "custom-td", "P": p}));
    let (printed, exact) = (
        with_p("0.333 0.333 0.333\n0.5 0.25 0.25\n0.17 0.17 0.67"),
        with_p("1/3 1/3 1/3\n1/2 1/4 1/4\n17/101 17/101 67/101"),
    );
    assert!(printed.model.notices()[0].starts_with("Rows 1, 3 of P") && exact.model.notices().is_empty());
    assert!(distance(&problem(&printed).theta_star, &problem(&exact).theta_star) < 1e-14);
}

#[test]
fn episodes_give_the_values_of_the_nineteen_state_walk() {
    let matrix = |entry: fn(usize, usize) -> f64| {
        (0..19).map(|i| (0..19).map(|j| entry(i, j)).collect()).collect::<Vec<Vec<f64>>>()
    };
    let rewards: Vec<f64> = (0..19).map(|state| 0.5 * (f64::from(state == 18) - f64::from(state == 0))).collect();
    let walk = json!({"model": "custom-td", "P": matrix(|i, j| 0.5 * f64::from(i.abs_diff(j) == 1)), "features": matrix(|i, j| f64::from(i == j)), "rewards": rewards, "gamma": 1, "restart": 10});
    assert!(
        distance(&problem(&scenario(walk)).theta_star, &(-9..=9).map(|k| f64::from(k) / 10.0).collect::<Vec<_>>())
            < 1e-10
    );
}
