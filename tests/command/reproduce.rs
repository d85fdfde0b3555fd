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

#[test]
fn the_flys_experiments_without_data_hold_and_draw() {
    let sandbox = Sandbox::new();
    for (name, picture) in [("overlap", "overlap.svg"), ("approximation", "error.svg")] {
        let output = sandbox.run(&format!("reproduce {name} --out drawn")).ok();
        assert_eq!(output.matches("holds").count(), 6, "{output}");
        assert_mentions(
            &sandbox.read(&format!("drawn/{name}/{picture}")),
            &["<polyline"],
        );
    }
}

#[test]
fn made_up_odours_are_counted_and_unmasked() {
    let mut generator = kenyon_golden::Generator::new(1);
    let names = Vec::from_iter((0..24).map(|receptor| format!("r{receptor}"))).join(",");
    let mut table = format!("odor,{names}\nodor,{names}\n");
    for odour in 0..111 {
        let rates = (0..24).map(|_| format!("{:.0}", -30.0 * (1.0 - generator.uniform()).ln()));
        table += &format!("odour {odour},{}\n", Vec::from_iter(rates).join(","));
    }
    let sandbox = Sandbox::new();
    sandbox.write("data/odors/Hallem_Carlson_2006.csv", table);
    let figure = |name, index: usize| {
        let output = sandbox
            .run(&format!("reproduce {name} --data data --json"))
            .stdout;
        let figure = output.parse::<serde_json::Value>().unwrap()[index].clone();
        ["rerun", "ours"].map(|key| figure[key].as_f64().unwrap())
    };
    let [rerun, ours] = figure("habituation", 1);
    assert!(ours > 90.0 && (ours - rerun).abs() < 5.0, "{ours} {rerun}");
    let [rerun, ours] = figure("counting", 1);
    assert!(ours > rerun && rerun > 0.85, "{ours} {rerun}");
}

#[test]
fn the_quick_phasor_experiments_hold_and_draw_their_pictures() {
    let sandbox = Sandbox::new();
    for (name, picture) in [
        ("fractional", "kernels"),
        ("attractor", "recovery"),
        ("hexagonal", "cells"),
    ] {
        assert_mentions(&sandbox.run(&format!("reproduce {name}")).ok(), &["holds"]);
        assert_mentions(
            &sandbox.read(&format!("build/reproduce/{name}/{picture}.svg")),
            &["<svg"],
        );
    }
}
