use crate::sandbox::{Sandbox, assert_mentions};

#[test]
fn sets_agree_with_the_theory_in_json() {
    let output = Sandbox::new().run("reproduce sets --json").ok();
    let figures: Vec<serde_json::Value> = serde_json::from_str(&output).unwrap();
    assert_eq!(figures.len(), 8);
    for figure in figures {
        assert_eq!(figure["name"], "sets");
        assert_eq!(figure["holds"], true, "{figure}");
        assert_eq!(figure["target"], figure["published"]);
        assert!(figure["figure"].is_string() && figure["ours"].as_f64() > Some(0.0));
    }
}

#[test]
fn records_are_decoded() {
    let output = Sandbox::new().run("reproduce records").ok();
    assert_mentions(&output, &["the talk's example", "decoded whole", "holds"]);
}

#[test]
fn an_unknown_experiment_or_folder_is_named() {
    let sandbox = Sandbox::new();
    assert_mentions(
        &sandbox.run("reproduce set").refused(),
        &["sets", "records", "all"],
    );
    assert_mentions(
        &sandbox.run("reproduce sets --data nowhere").refused(),
        &["nowhere"],
    );
}
