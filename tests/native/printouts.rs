//! Tables as programs print them: with labels, in wrappers, and wrapped into blocks.

use crate::pages::{render, shown};
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::input::array::Array;
use stepsize_lab::scenario::general::GENERAL;

fn read(text: &str) -> Result<Array, String> {
    Array::read(&text.into(), false)
}

/// Each text with what it gave, where that is not `expected`.
fn misread(texts: &[&str], expected: Json) -> Vec<String> {
    let expected = Array::read(&expected, false);
    texts.iter().filter(|text| read(text) != expected).map(|text| format!("{text}\n=> {:?}\n", read(text))).collect()
}

#[test]
fn real_programs_printouts_are_read_however_they_were_copied() {
    let data: Json = serde_json::from_str(include_str!("../data/printouts.json")).unwrap();
    let mut failures = Vec::new();
    for printout in data["printouts"].as_array().unwrap() {
        let text = printout["text"].as_str().unwrap();
        let expected = printout["array"].as_str().map(|name| Array::read(&data["arrays"][name], false).unwrap());
        let is_vector = expected.as_ref().is_some_and(|array| array.shape.len() == 1);
        let indented: String = text.lines().map(|line| format!("    {}\n", line.trim_end())).collect();
        let without_first_indent = text.trim_matches([' ', '\n']);
        for copy in [text, &text.replace('\n', "\r\n"), &indented, without_first_indent] {
            let found = Array::read(&copy.into(), is_vector);
            let is_right = match (&found, &expected) {
                (Ok(found), Some(expected)) if is_vector => found.as_vector() == expected.as_vector(),
                (Ok(found), Some(expected)) => found == expected,
                (Err(cause), None) => cause.contains(printout["refusal"].as_str().unwrap()),
                // The indent may be all that tells a header from a title.
                (Err(cause), Some(_)) => {
                    copy != text && copy == without_first_indent && cause.contains("index or data")
                }
                (Ok(_), None) => false,
            };
            failures.extend((!is_right).then(|| format!("{}:\n{copy}\n=> {found:?}\n", printout["program"])));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn labels_and_wrappers_leave_the_numbers_alone() {
    let texts = [
        "State\tnear\tfar\n1\t1\t0\n2\t0.5\t0.25\n3\t0\t2",
        "Features\n\nState #;near;far\n1;1;0\n2;0,5;0,25\n3;0;2\nSource: lecture notes",
        "State,near,far\n1.0,1.0,0.0\n2.0,0.5,0.25\n3.0,0.0,2.0",
        "#\tnear\tfar\n1\t1\t0\n2\t0.5\t0.25\n3\t0\t2",
        "# state near far\n0 1 0\n1 0.5 0.25\n2 0 2",
        "\t1\t2\n1\t1\t0\n2\t0.5\t0.25\n3\t0\t2",
        "from\\to\t1\t2\n1\t1\t0\n2\t0.5\t0.25\n3\t0\t2",
        "state 1 2\n1 1 0\n2 .5 .25\n3 0 2",
        "\t\t1\t2\n\ta\t1\t0\n\tb\t0.5\t0.25\n\tc\t0\t2",
        "near\tfar\n0\t1\t0\n1\t0.5\t0.25\n2\t0\t2",
        "cell\tx (m)\ty [%]\n(0, 0)\t1\t0\n(0, 1)\t0.5\t0.25\n(1, 0)\t0\t2",
        "name,phi(1),phi(2)\nstate 1,1,0\nstate 2,0.5,0.25\nstate 3,0,2",
        "Table 1 (3 states)\n1 0\n0.5 0.25\n0 2",
        "state 1 1 0\nstate 2 .5 .25\nstate 3 0 2",
        "a,b\n1,0\n0.5,0.25\na,b\n0,2",
        "State,a,b\n\n1,1,0\n\n2,0.5,0.25\n\n3,0,2",
        "a | b\n--- | ---\n1 | 0\n0.5 | 0.25\n0 | 2",
        "# A tibble: 3 × 3\n  state  near   far\n  <int> <dbl> <dbl>\n1     1   1    0   \n2     2   0.5  0.25\n3     3   0    2   ",
        "##      [,1] [,2]\n## [1,]  1.0 0.00\n## [2,]  0.5 0.25\n## [3,]  0.0 2.00",
        "3×2 DataFrame\n Row │ near     far\n     │ Float64  Float64\n─────┼──────────────────\n   1 │     1.0     0.0\n   2 │     0.5     0.25\n   3 │     0.0     2.0",
        "T =\n\n  3×2 table\n\n    near    far \n    ____    ____\n\n      1        0\n    0.5     0.25\n      0        2",
        ">> F\n\nF =\n\n   1.0e-03 *\n\n  Column 1\n\n 1000\n 500\n 0\n\n  Column 2\n\n 0\n 250\n 2000\n\n>> ",
        ">>> df\n   near   far\n0   1.0  0.00\n1   0.5  0.25\n2   0.0  2.00",
        "In [3]: F\nOut[3]: \narray([[1.  , 0.  ],\n       [0.5 , 0.25],\n       [0.  , 2.  ]], shape=(3, 2))",
        "import numpy as np\nF = np.array([[4, 0], [2, 1], [0, 8]], float) / 4",
        "F = 0.25 * [4 0; 2 1; 0 8];",
        "\"F\": [[1, 0], [0.5, 0.25], [0, 2]],",
        "Row 1: 1 0\nRow 2: 0.5 0.25\nRow 3: 0 2",
        "(1/4)*[4 0; 2 1; 0 8]",
        "F <- rbind(c(1, 0),\n           c(0.5, 0.25),\n           c(0, 2))",
        "[[1, 0], [Fraction(1, 2), Fraction(1, 4)], [0, 2]]",
        "tensor([[1, 0], [0.5, 0.25], [0, 2]], device='cuda:0',\n       dtype=torch.float64)",
        "tf.Tensor(\n[[1.   0.  ]\n [0.5  0.25]\n [0.   2.  ]], shape=(3, 2), dtype=float32)",
        "<tf.Tensor: shape=(3, 2), dtype=float32, numpy=\narray([[1, 0], [0.5, 0.25], [0, 2]], dtype=float32)>",
        r"$$\Phi = \frac{1}{4}\begin{pmatrix} 4 & 0 \\[2pt] 2 & 1 \\ 0 & 8 \end{pmatrix}.$$",
        "\\begin{equation}\n\\begin{bmatrix}\n1 & 0 \\\\ % first\n\\tfrac12 & 25\\% \\\\\n0 & 2\n\\end{bmatrix}\n\\end{equation}",
        r"\begin{array}{c|cc} & \phi_1 & \phi_2 \\ \hline s_1 & 1 & 0 \\ s_2 & 0{,}5 & 2.5 \times 10^{-1} \\ s_3 & 0 & 2 \end{array}",
        r"1 & 0 \\ 0.5 & 0.25 \\ 0 & 2",
    ];
    let failures = misread(&texts, json!([[1, 0], [0.5, 0.25], [0, 2]]));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_first_column_that_counts_is_data_unless_a_header_says_otherwise() {
    let texts = [
        "1 1\n2 4\n3 9",
        "1\t1\n2\t4\n3\t9",
        "F =\n\n   1   1\n   2   4\n   3   9",
        "   x  y\n0  1  1\n1  2  4\n2  3  9",
        "State,x,y\n1,1,1\n2,2,4\n3,3,9",
        "\tx\ty\na\t1\t1\nb\t2\t4\nc\t3\t9",
    ];
    let mut failures = misread(&texts, json!([[1, 1], [2, 4], [3, 9]]));
    failures.extend(misread(&["to A,to B\n0,1\n1,0", "0  1\n1  0", "P\n0 1\n1 0"], json!([[0, 1], [1, 0]])));
    failures.extend(misread(&["0  1  2\n0  1  0\n1  0  0"], json!([[0, 1, 2], [0, 1, 0], [1, 0, 0]])));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_table_that_is_doubtful_or_incomplete_is_refused() {
    let mut failures = Vec::new();
    for (text, cause) in [
        ("Zustand\tx\n1\t0.5\n2\t0.1\n3\t0.2", "under “Zustand”, could be an index or data"),
        ("x y\n0 0.5\n1 0.1\n2 0.2", "under “x”"),
        ("State,x\n1,0.5\n1,0.1\n2,0.2", "under “State”"),
        ("x,State\n0.5,1\n0.1,2\n0.2,3", "“State” could be an index or data"),
        ("s\tr\n1\t0\n2\t5", "under “s”"),
        ("a,b,Total\n0.5,0.5,1\n0.2,0.8,1", "“Total”"),
        ("3×2 Matrix{Float64}:\n 1.0 0.0\n 0.5 0.25", "says that it is 3×2"),
        ("   a  \\\n0  1\n1  2", "further columns"),
        ("Columns 3 through 4\n1 2\n3 4", "column 1"),
        ("Column 1\n1\n2\nColumn 3\n3\n4", "column 2"),
        ("Column 1\n1\n2\nColumn 2\n3\n4\n5", "another number of rows"),
        ("[1] 1 2\n[5] 3 4", "[5]"),
        ("A(:,:,1) =\n1 2\n3 4\nA(:,:,2) =\n1 2", "matrix 2: it is a list of 2"),
        ("# A tibble: 12 × 1\n      r\n  <dbl>\n1     1\n2     0\n# ℹ 10 more rows", "shortened"),
        (r"\begin{bmatrix} 1 & \cdots & 0 \end{bmatrix}", "shortened"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4", r"\end{bmatrix}"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}^\top", "cannot be worked out"),
        (r"A = \gamma \begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", "cannot be worked out"),
        (r"\begin{bmatrix} 1 & \sqrt{2} \\ 3 & 4 \end{bmatrix}", "row 1, column 2"),
        (r"\begin{bmatrix} a & 1 \\ b & 2 \end{bmatrix}", "“a”"),
    ] {
        let is_named = read(text).is_err_and(|error| error.contains(cause));
        failures.extend((!is_named).then(|| format!("{text}\n=> {:?}\n", read(text))));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Prints as data frames do: flush right, beside an index, and in blocks of a few columns.
#[test]
fn any_labelled_and_wrapped_table_reads_back() {
    let mut dice = Dice::new(22);
    for _ in 0..3000 {
        let (rows, columns) = (2 + dice.below(4), 1 + dice.below(7));
        let entries = dice.pick(&[[0.0, 1.0, 2.0, 3.0], [0.0, 1.0, -0.5, 12.25]]);
        let matrix: Vec<Vec<f64>> = (0..rows).map(|_| (0..columns).map(|_| dice.pick(&entries)).collect()).collect();
        let (row_label, column_label) =
            (dice.pick(&["#", "[#,]", "s#", "state #"]), dice.pick(&["#", "[,#]", "V#", "phi #"]));
        let (first, per_block, gap) = (dice.below(2), 1 + dice.below(7), dice.pick(&["", "\n"]));
        let label = |pattern: &str, index: usize| pattern.replace('#', &(first + index).to_string());
        let mut text = String::new();
        for block in (0..columns).collect::<Vec<_>>().chunks(per_block) {
            let line = |start: String, cell: &dyn Fn(usize) -> String| {
                format!(
                    "{start:<7}{}\n",
                    block.iter().map(|&column| format!("{:>7}", cell(column))).collect::<String>()
                )
            };
            text += &line(String::new(), &|column| label(column_label, column));
            for (index, row) in matrix.iter().enumerate() {
                text += &line(label(row_label, index), &|column| row[column].to_string());
            }
            text += gap;
        }
        assert_eq!(read(&text), Ok(Array::matrix(&matrix)), "\n{text}");
    }
}

#[test]
fn a_list_of_rho_has_a_stated_limit() {
    let rho = GENERAL.into_iter().find(|param| param.key == "rho").unwrap();
    assert!(rho.help.contains("1,000") && rho.read(&json!(vec![0.5; 1000])).is_ok());
    for count in [1001, 9000, 600_000] {
        for list in [json!(vec![0.5; count]), json!("0.5, ".repeat(count)), json!("0.5\n".repeat(count))] {
            let cause = rho.read(&list).unwrap_err().cause;
            assert!(cause.starts_with("the list is too long") && cause.contains("1,000"), "{cause}");
        }
    }
    assert!(rho.read(&"[0.3, 0.6".into()).unwrap_err().cause.contains("bracket is missing"));
    for (count, is_cut) in [(13, false), (14, true)] {
        let values: Vec<f64> = (0..count).map(|index| 0.3 + 0.05 * f64::from(index)).collect();
        let page = render(&shown(json!({"rho": values, "horizon": 100, "runs": 4})));
        assert_eq!(page.notes.iter().any(|note| note.contains("first 13 values of ρ")), is_cut);
    }
}
