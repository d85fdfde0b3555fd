//! A machine whose tools are shell scripts, in a folder with a space in its name.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use kenyon_fpga::Tools;
use tempfile::TempDir;

pub struct Machine(TempDir);

impl Machine {
    pub fn empty() -> Self {
        let machine = Self(TempDir::with_prefix("kenyon fpga ").unwrap());
        fs::create_dir(machine.path("bin")).unwrap();
        machine
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn tools(&self) -> Tools {
        Tools::new(&self.path("home"), self.path("bin")).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Puts a script on the search path. `$ROOT` in it is the machine's folder.
    pub fn program(&self, name: &str, script: &str) {
        let root = self.0.path().display();
        // Were this process to write it, another thread's child could still have it open when it runs.
        let status = Command::new("sh")
            .args(["-c", r#"printf %s "$1" > "$0" && chmod +x "$0""#])
            .arg(self.path("bin").join(name))
            .arg(format!("#!/bin/sh\nROOT='{root}'\n{script}\n"))
            .status();
        assert!(status.unwrap().success());
    }

    /// Like [`program`](Self::program), for a tool that also answers `--version`.
    pub fn tool(&self, name: &str, version: &str, script: &str) {
        let answer = format!(r#"if [ "$1" = --version ]; then echo '{name} {version}'; exit; fi"#);
        self.program(name, &format!("{answer}\n{script}"));
    }
}
