//! `kenyon setup`: installs the tools that are missing.

use std::fmt;
use std::io::{self, IsTerminal};

use kenyon_fpga::{Setup, Tools};
use serde::Serialize;

use crate::console::{self, Console};
use crate::progress::Progress;
use crate::{Error, Result};

/// Install Verilator, yosys and nextpnr, where they are missing
#[derive(clap::Args)]
#[command(after_help = "yosys and nextpnr go into ~/.kenyon, or into KENYON_HOME if that is set.")]
pub struct Args {
    /// Install without asking
    #[arg(long, short)]
    yes: bool,
}

#[derive(Serialize)]
struct Summary {
    steps: Vec<String>,
}

impl Args {
    pub fn run(self, console: Console) -> Result<()> {
        let tools = Tools::from_env()?;
        let setup = Setup::plan(&tools)?;
        let steps = setup.steps();
        if !steps.is_empty() {
            console::status(format_args!("Kenyon will:\n  {}", steps.join("\n  ")));
            if !self.yes {
                ask()?;
            }
        }
        if setup.uses_sudo() {
            // A spinner would draw over sudo's request for a password.
            setup.run(|step| console::status(step))?;
        } else {
            let progress = Progress::waiting("Installing");
            setup.run(|step| progress.describe(step))?;
        }
        console.report(&Summary { steps })
    }
}

fn ask() -> Result<()> {
    if !io::stdin().is_terminal() {
        let refusal = Error::input("nothing was installed: there is no terminal to ask on");
        return Err(refusal.help("`kenyon setup --yes` installs without asking"));
    }
    console::status("Go ahead? [y/N]");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).map_err(Error::input)?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Error::input("nothing was installed")),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.steps[..] {
            [] => f.write_str("All tools are installed already."),
            _ => f.write_str("All tools are installed."),
        }
    }
}
