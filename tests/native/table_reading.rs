//! Tables as people save them give the numbers of a clean one, or a message that names the cause.

use crate::support::*;
use serde_json::json;
use stepsize_lab::input::table::{Table, decode};
use stepsize_lab::scenario::file;

const CLEAN: &str = "size,age,income\n52.5,3,12500.5\n61.25,-7,23000\n80,30,1800.75\n";

fn read(text: &str) -> std::rc::Rc<Table> {
    Table::read(text).unwrap_or_else(|cause| panic!("{cause} in {text:?}"))
}

fn numbers_of(text: &str) -> Vec<Vec<f64>> {
    read(text).columns.iter().map(|column| column.values.clone()).collect()
}

fn names_of(text: &str) -> Vec<String> {
    read(text).columns.iter().map(|column| column.name.clone()).collect()
}

fn refusal(text: &str) -> String {
    checked(json!({"model": "data", "data": text})).err().unwrap_or_else(|| panic!("{text:?} passed")).to_string()
}

#[test]
fn a_saved_table_reads_as_a_clean_one() {
    let expected = [[52.5, 61.25, 80.0], [3.0, -7.0, 30.0], [12500.5, 23000.0, 1800.75]];
    for text in [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().into(),
        CLEAN.replace('\n', "\n\n  \n"),
        CLEAN.replace('\n', ",\n") + ",,,\n,,,\n",
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ", "),
        CLEAN.replace(',', "   "),
        format!("# {}", CLEAN.replace(',', " ")),
        format!("# {CLEAN}"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("```csv\n{CLEAN}```\n"),
        CLEAN.replace("-7", "−7").replace("80", "８０").replace("23000", "2.3E+04"),
        "\"size\",\"age\",\"income\"\n\"52.5\",\"3\",\"12,500.5\"\n\"61.25\",\"(7)\",\"23,000\"\n\"80\",\"30\",\"1,800.75\"".into(),
        "size;age;income\n52,5;3;12.500,5\n61,25;-7;23.000\n80;30;1.800,75\n".into(),
        "size;age;income\n52,5;3;12\u{a0}500,5 €\n61,25;-7;23\u{202f}000 €\n80;30;1 800,75 €\n".into(),
        "size\tage\tincome\n5250%\t3\t$12,500.50\n6125%\t-7\t$23,000\n8000%\t30\t$1,800.75\n".into(),
    ] {
        assert_eq!(numbers_of(&text), expected, "{text:?}");
        assert_eq!(names_of(&text), ["size", "age", "income"], "{text:?}");
        assert_eq!(read(&text).notices, [""; 0], "{text:?}");
    }
}

#[test]
fn whatever_is_not_read_as_data_is_mentioned() {
    for (text, notice) in [
        (format!("Houses sold\n\n{CLEAN}"), "above line 3"),
        (format!("# Exported today\n# by hand\n{CLEAN}"), "above line 3"),
        (",size,age,income\n0,52.5,3,12500.5\n7,61.25,-7,23000\n2,80,30,1800.75\n".into(), "rows’ labels"),
        ("Unnamed: 0,size,age,income\n0,52.5,3,12500.5\n1,61.25,-7,23000\n2,80,30,1800.75\n".into(), "rows’ labels"),
        (
            "\"\",\"size\",\"age\",\"income\"\n\"a\",52.5,3,12500.5\n\"b\",61.25,-7,23000\n\"c\",80,30,1800.75\n"
                .into(),
            "labels",
        ),
        (
            "\"size\" \"age\" \"income\"\n\"1\" 52.5 3 12500.5\n\"2\" 61.25 -7 23000\n\"3\" 80 30 1800.75\n".into(),
            "labels",
        ),
        (CLEAN.replace("size,age,income\n", ""), "Line 1 holds numbers"),
        (CLEAN.replace("size,age,income", "0,1,2"), "Line 1 is read as the columns’ names"),
        (CLEAN.replace("size,age,income", "2019,2020,income"), "Line 1 is read as the columns’ names"),
        (CLEAN.replace("age", "size"), "“size (2)”"),
    ] {
        assert_eq!(numbers_of(&text), numbers_of(CLEAN), "{text:?}");
        assert!(read(&text).notices.concat().contains(notice), "{text:?}: {:?}", read(&text).notices);
    }
    assert!(read("town,x,y\na,1,2\nb,3,5\nTotal,4,7\n").notices[0].contains("Line 4, “Total”"));
    assert!(read("note,x,y\n\"a,1,2\nb\",3,5\nc,4,7\nd,5,5\n").notices[0].contains("line 2 runs on"));
}

#[test]
fn files_are_decoded_by_their_mark() {
    let text = "größe\tθ\n1\t2\n";
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    assert_eq!(decode(&units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), text);
    assert_eq!(decode(&units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), text);
    assert_eq!(decode(text.as_bytes()), text);
    assert_eq!(decode(b"gr\xf6\xdfe;y\n"), "größe;y\n");
}

#[test]
fn a_column_that_leaves_its_decimal_mark_open_takes_the_tables() {
    assert_eq!(numbers_of("x;y\n1,5;1.250\n2,5;3.000\n")[1], [1250.0, 3000.0]);
    assert_eq!(numbers_of("x;y\n1.5;1.250\n2.5;3.000\n")[1], [1.25, 3.0]);
    assert_eq!(numbers_of("x\ty\n1.5\t1,250\n2.5\t3,000\n")[1], [1250.0, 3000.0]);
    assert_eq!(numbers_of("x\ty\n1\t1,250\n2\t0,125\n")[1], [1.25, 0.125]);
    assert_eq!(numbers_of("x,y\n1,1.250\n2,3.000\n")[1], [1.25, 3.0]);
    assert_eq!(numbers_of("x,y\nTRUE,1\nFalse,3\n")[0], [1.0, 0.0]);
}

#[test]
fn what_would_be_a_guess_is_refused_by_its_place() {
    for (text, cause) in [
        ("x;y\n1;950\n2;1.250\n3;7\n", "“1.250” on line 3 of the column “y” could have a decimal mark or a thousands"),
        ("x\ty\n1\t950\n\n2\t1,250\n3\t7\n", "“1,250” on line 4 of the column “y” could have"),
        ("x;y\n1;1.5\n2;2,5\n3;7\n", "“2,5” on line 3 of the column “y” has a decimal comma"),
        ("x,y\n1,$5\n2,€6\n3,$7\n", "“€6” on line 3 of the column “y” is not in the unit"),
        ("x,y\n1,5\n3/4,6\n3,7\n", "“3/4” on line 3 of the column “x” is not a number"),
        ("x,y\n1,5\ninf,6\n3,7\n", "“inf” on line 3"),
        ("x,y\r\n\r\n1,5\r\n2,6\r\n3,#DIV/0!\r\n4,4\r\n5,1\r\n", "“#DIV/0!” on line 5"),
        ("x,y\n1,5\n2,6e31\n3,7\n", "limit of 10³⁰"),
        ("x,y\n1,5\n2,1,250\n3,7\n4,8\n5,9\n", "line 3 has 3 cells"),
        ("x,y\n1,5,2,5\n2,5,3,5\n3,5,7,1\n", "Decimal commas need semicolons"),
        ("y\n1,5\n2,5\n7,1\n", "Decimal commas need semicolons"),
        ("x,y\nm,kg\n1,5\n2,6\n3,8\n", "lines 1 and 2 both hold words"),
        ("x,y,note\n1,5,a\n2,6,b\n3,7,c\n4,8,\"d\n5,9,e\n", "a quote on line 5 is never closed"),
        ("x,y\n", "no rows"),
        ("PK\u{3}\u{4}\0\0", "Save a workbook as CSV"),
    ] {
        assert!(refusal(text).contains(cause), "{text:?}: {}", refusal(text));
    }
}

fn table_of(rows: usize, columns: usize, digits: usize) -> String {
    let mut dice = Dice::new(3);
    let line = |cell: &mut dyn FnMut(usize) -> String| (0..columns).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let header = line(&mut |column| format!("c{column}"));
    header + &(0..rows).map(|_| line(&mut |_| format!("{:.digits$}", dice.between(0.0, 9.0)))).collect::<String>()
}

#[test]
fn each_limit_is_refused_by_name_and_no_sooner() {
    assert!(refusal(&table_of(50_001, 2, 1)).contains("limit of 50,000 rows"));
    assert!(refusal(&table_of(100, 33, 1)).contains("32 feature columns; the limit is 31"));
    assert!(refusal(&table_of(3, 5000, 1)).contains("the limit is 31"));
    assert!(refusal(&table_of(50_000, 32, 4)).contains("limit of 8 MB"));
    assert_eq!(scenario(json!({"model": "data", "data": table_of(100, 33, 1), "omit": "c4"})).model.dim(), 32);

    // The largest table is longer than 8 MB once it is saved, since its tabs are escaped.
    let largest = scenario(json!({"model": "data", "data": table_of(50_000, 32, 2).replace(',', "\t")}));
    let saved = file::write(&largest);
    assert!(saved.len() > 8 << 20);
    assert!(checked(file::json("saved", &saved).unwrap()).unwrap().source == largest.source);
    let with_commas = json!({"data": table_of(50_000, 32, 2)}).to_string();
    assert!(file::json("saved", &with_commas).is_ok());
    let too_long = json!({"data": "1".repeat(9 << 20)}).to_string();
    assert!(file::json("saved", &too_long).unwrap_err().cause.contains("8 MB"));
}

#[test]
fn no_damage_to_a_table_makes_it_panic() {
    let pieces =
        [",", ";", "\t", "\n", "\r", "\"", " ", ".", "-", "(", "$", "%", "é", "#", "NA", "sep=", "0", "1e9", "```", ""];
    let mut dice = Dice::new(11);
    let mut accepted = 0;
    for _ in 0..4000 {
        let mut text = format!("{CLEAN}1,2,3\n4,1,1\n")[..dice.below(90).min(70)].to_string();
        for _ in 0..dice.below(5) {
            let from = text.floor_char_boundary(dice.below(text.len() + 1));
            let to = text.floor_char_boundary(from + dice.below(4));
            text.replace_range(from..to, dice.pick(&pieces));
        }
        match checked(
            json!({"model": "data", "data": text, "missing": "drop", "loss": dice.pick(&["squared", "logistic"])}),
        ) {
            Ok(scenario) => {
                accepted += 1;
                assert!(scenario.model.known_root().unwrap().iter().all(|value| value.is_finite()), "{text:?}");
            }
            Err(error) => assert!(error.cause.len() < 500, "{error}"),
        }
    }
    assert!(accepted > 200, "{accepted}");
}

#[test]
fn what_is_passed_over_or_guessed_is_told() {
    let notices = |text: &str| read(text).notices.join(" ");
    assert_eq!(notices("y\n1\n\"\"\n2\n\"\"\n5\n"), "Left out: 2 empty rows, first on line 3.");
    assert_eq!(notices("x,y\n1,2\n,\n3,5\n,\n\n"), "Left out: 1 empty row, first on line 3.");
    assert!(notices("x,y\n1,5,2\n2,5,4\n3,5,1\n4,25,7\n").contains("decimal commas"));
    assert!(notices("2019,2020\n1,2\n3,5\n").contains("add a letter"));
    // As pandas saves its index with index_label=False.
    assert_eq!(numbers_of("x,y\n0,7,2\n1,5,4\n2,6,1\n"), [[7.0, 5.0, 6.0], [2.0, 4.0, 1.0]]);
    assert!(refusal("x,y\n9,7,2\n1,5,4\n2,6,1\n5,6,1\n").contains("line 2 has 3 cells"));
    assert!(refusal("x,kind\n1,oak\n2,ash\n3,elm\n4,oak\n").contains("exactly two classes"));
}
