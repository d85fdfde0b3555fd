//! Outputs appear whole or not at all, and never at the cost of a user's file.

use kenyon::output::{Files, OutputFile, OutputFolder};

use crate::sandbox::{Sandbox, assert_mentions};

fn write(sandbox: &Sandbox, writer: &str, contents: &[(&str, &str)]) -> kenyon::Result<()> {
    let mut files = Files::new();
    for &(name, content) in contents {
        files.add(name, content);
    }
    OutputFolder::claim(&sandbox.path("out"), writer, &[])?.write(&files)
}

#[test]
fn a_rerun_replaces_its_own_files_and_leaves_the_rest() {
    let sandbox = Sandbox::new();
    let first = [("a", "1"), ("logs/stale", "1"), ("edited", "1")];
    write(&sandbox, "generate", &first).unwrap();
    write(&sandbox, "build", &[("bitstream", "1")]).unwrap();
    sandbox.write("out/notes", "mine");
    sandbox.write("out/edited", "mine");

    write(&sandbox, "generate", &[("a", "2")]).unwrap();
    let kept = [
        ".kenyon-outputs",
        "a",
        "bitstream",
        "edited",
        "logs",
        "notes",
    ];
    assert_eq!(sandbox.list("out"), kept);
    assert!(sandbox.list("out/logs").is_empty());
    assert_eq!(sandbox.read("out/a"), "2");
    assert_eq!(sandbox.read("out/edited"), "mine");
}

#[test]
fn one_file_of_the_users_stops_the_whole_write() {
    let sandbox = Sandbox::new();
    write(&sandbox, "new", &[("a", "1"), ("edited", "1")]).unwrap();
    write(&sandbox, "train", &[("trained", "1")]).unwrap();
    sandbox.write("out/edited", "mine");
    sandbox.write("out/own", "mine");
    std::os::unix::fs::symlink("a", sandbox.path("out/link")).unwrap();
    let before = sandbox.list("out");

    for name in ["edited", "own", "trained", "link"] {
        let content = sandbox.read(&format!("out/{name}"));
        let error = write(&sandbox, "new", &[("a", "2"), (name, "2")]).unwrap_err();
        assert_mentions(&error.to_string(), &[&format!("out/{name}")]);
        assert!(OutputFolder::claim(&sandbox.path("out"), "new", &[name]).is_err());
        assert_eq!(sandbox.read(&format!("out/{name}")), content);
        assert_eq!(sandbox.read("out/a"), "1");
        assert_eq!(sandbox.list("out"), before);
    }
}

#[test]
fn a_failed_write_leaves_no_folder() {
    let sandbox = Sandbox::new();
    let mut files = Files::new();
    files.add("a", "1");
    files.add_copy("b", sandbox.path("missing"));
    let folder = OutputFolder::claim(&sandbox.path("deep/out"), "build", &[]).unwrap();
    assert!(folder.write(&files).is_err());
    assert!(sandbox.list("").is_empty());
}

#[test]
fn single_files_in_one_folder_do_not_displace_each_other() {
    let sandbox = Sandbox::new();
    for (name, content) in [("a.vcd", "1"), ("b.vcd", "1"), ("a.vcd", "2")] {
        let file = OutputFile::claim(&sandbox.path(name), "cosim").unwrap();
        file.write(content).unwrap();
    }
    assert_eq!([sandbox.read("a.vcd"), sandbox.read("b.vcd")], ["2", "1"]);
}
