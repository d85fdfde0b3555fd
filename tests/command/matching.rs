//! `kenyon match`.

use crate::sandbox::{Sandbox, assert_mentions};

const HEADER: &str = "row,column,row_name,column_name,weight\n";

#[test]
fn a_table_gives_the_same_pairs_however_it_is_saved() {
    let sandbox = Sandbox::new();
    // Taking the heaviest edge first gives 9.5 + 1.
    let expected = format!("{HEADER}0,1,Ada,late,8\n1,0,Bo,early,7\n");
    for table in [
        "who,early,late\nAda,9.5,8\nBo,7,1\n",
        "\u{feff};early;late\r\nAda;9,5;8\r\nBo;7;\r\n",
    ] {
        sandbox.write("shifts.csv", table);
        assert_eq!(sandbox.run("match shifts.csv").ok(), expected);
        assert_eq!(sandbox.run("match shifts.csv --exact").ok(), expected);
    }
    sandbox.write("bare.csv", "9.5,8\n7,1\n");
    let outcome = sandbox.run("match bare.csv").exited(0);
    assert_eq!(outcome.stdout, format!("{HEADER}0,1,,,8\n1,0,,,7\n"));
    assert_mentions(&outcome.stderr, &["total weight of 15", "100.00%"]);
}

#[test]
fn rows_share_out_the_columns_up_to_their_capacity() {
    let sandbox = Sandbox::new();
    sandbox.write("wide.csv", "9,8,7,1\n1,2,6,3\n");
    sandbox.write("tall.csv", "9,1\n8,2\n7,6\n1,3\n");
    for (arguments, pairs) in [
        ("wide.csv", "0,0,,,9\n0,1,,,8\n1,2,,,6\n1,3,,,3\n"),
        ("wide.csv --capacity 1", "0,0,,,9\n1,2,,,6\n"),
        (
            "wide.csv --capacity 99",
            "0,0,,,9\n0,1,,,8\n0,2,,,7\n1,3,,,3\n",
        ),
        ("tall.csv", "0,0,,,9\n2,1,,,6\n"),
    ] {
        let output = sandbox.run(&format!("match {arguments} --exact")).ok();
        assert_eq!(output, format!("{HEADER}{pairs}"));
    }
    assert_eq!(
        sandbox.run("match wide.csv").ok(),
        sandbox.run("match wide.csv --exact").ok()
    );
}

#[test]
fn a_bad_weight_or_a_doubtful_header_is_named() {
    let sandbox = Sandbox::new();
    for bad in ["-2", "NaN", "inf", "high"] {
        sandbox.write("bad.csv", format!("a,b\n1,2\n3,{bad}\n5,6\n"));
        assert_mentions(
            &sandbox.run("match bad.csv").refused(),
            &["line 3", "`b`", bad],
        );
    }
    sandbox.write("pandas.csv", ",0,1\n0,9.5,8\n1,7,1\n");
    assert_mentions(&sandbox.run("match pandas.csv").refused(), &["--header 1"]);
    let output = sandbox.run("match pandas.csv --header 1").ok();
    assert_eq!(output, format!("{HEADER}0,1,0,1,8\n1,0,1,0,7\n"));
}
