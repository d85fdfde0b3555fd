//! The command line itself.

use crate::sandbox::{Sandbox, assert_mentions};

#[test]
fn help_goes_to_standard_output_and_bad_usage_exits_2() {
    let sandbox = Sandbox::new();
    assert_mentions(&sandbox.run("--help").ok(), &["Exit status"]);
    assert_mentions(&sandbox.run("frobnicate").refused(), &["frobnicate"]);
}
