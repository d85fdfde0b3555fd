//! `kenyon doctor`: says which tools are there, and how to get the rest.

use std::fmt;

use kenyon_fpga::{Finding, Tools};
use serde::Serialize;

use crate::console::Console;
use crate::progress::Progress;
use crate::{Error, Result};

/// Say which tools are installed, and how to get those that are missing
#[derive(clap::Args)]
pub struct Args {}

#[derive(Serialize)]
struct Summary {
    home: String,
    tools: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    name: &'static str,
    needed_for: &'static str,
    found: bool,
    detail: String,
}

impl Args {
    pub fn run(self, console: Console) -> Result<()> {
        let tools = Tools::from_env()?;
        let progress = Progress::waiting("Trying each tool");
        let summary = Summary {
            home: tools.home().display().to_string(),
            tools: tools.diagnose().into_iter().map(Line::from).collect(),
        };
        drop(progress);
        console.report(&summary)?;

        let missing = summary.tools.iter().filter(|tool| !tool.found);
        let missing: Vec<_> = missing.map(|tool| tool.name).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let error = Error::check(format!("missing: {}", missing.join(", ")));
        Err(error.help("`kenyon setup` installs the tools"))
    }
}

impl From<Finding> for Line {
    fn from(finding: Finding) -> Self {
        Self {
            name: finding.name,
            needed_for: finding.needed_for,
            found: finding.state.is_ok(),
            detail: finding.state.unwrap_or_else(|error| error.to_string()),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for tool in &self.tools {
            let state = if tool.found { "ok" } else { "missing" };
            let (name, needed_for, detail) = (tool.name, tool.needed_for, &tool.detail);
            writeln!(f, "{state:<8} {name:<14} for {needed_for}  {detail}")?;
        }
        write!(f, "Kenyon keeps its tools and caches in {}", self.home)
    }
}
