//! Installs the tools that are missing.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::doctor::Prerequisite;
use crate::tools::PINNED;
use crate::{Error, Family, Result, Tool, Tools, process};

/// A system's package manager.
#[derive(Debug)]
enum Manager {
    Apt { apt: PathBuf, sudo: Option<PathBuf> },
    Homebrew(PathBuf),
}

impl Manager {
    /// The manager that can install `missing`, or else the reason that there is none.
    fn find(tools: &Tools, missing: &[Prerequisite]) -> Result<Self, &'static str> {
        if cfg!(target_os = "macos") {
            if missing.contains(&Prerequisite::Compiler) || missing.contains(&Prerequisite::Make) {
                return Err("run `xcode-select --install` first");
            }
            let brew = tools.which("brew");
            return brew.map(Self::Homebrew).ok_or("install Homebrew first");
        }
        let apt = tools.which("apt-get");
        let apt = apt.ok_or("this system has no apt-get; use its own package manager")?;
        let sudo = if rustix::process::geteuid().is_root() {
            None
        } else {
            Some(
                tools
                    .which("sudo")
                    .ok_or("apt-get needs root, and there is no sudo")?,
            )
        };
        Ok(Self::Apt { apt, sudo })
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Apt { sudo: None, .. } => "apt-get",
            Self::Apt { .. } => "sudo apt-get",
            Self::Homebrew(_) => "brew",
        }
    }

    fn package(&self, prerequisite: Prerequisite) -> &'static str {
        match (self, prerequisite) {
            (Self::Apt { .. }, Prerequisite::Zlib) => "zlib1g-dev",
            (Self::Apt { .. }, Prerequisite::Python) => "python3-venv",
            (Self::Homebrew(_), Prerequisite::Zlib) => "zlib",
            (Self::Homebrew(_), Prerequisite::Python) => "python",
            _ => prerequisite.name(),
        }
    }

    fn command(&self) -> Command {
        match self {
            Self::Homebrew(brew) => Command::new(brew),
            Self::Apt { apt, sudo } => {
                // sudo drops the environment, so `env` sets the variable behind it.
                let mut command = Command::new(sudo.as_deref().unwrap_or(Path::new("env")));
                command.args(sudo.as_ref().map(|_| "env"));
                command.arg("DEBIAN_FRONTEND=noninteractive").arg(apt);
                command.args(["-y", "-o", "DPkg::Lock::Timeout=300"]);
                command
            }
        }
    }

    fn install(&self, packages: &[&str], logs: &Path) -> Result<()> {
        let mut install = self.command();
        install.arg("install");
        let mut updated = Ok(());
        if let Self::Apt { .. } = self {
            install.arg("--no-install-recommends");
            let mut update = self.command();
            update.arg("update");
            updated = process::run(self.name(), update, &logs.join("update.log"));
        }
        install.args(packages);
        // One dead source fails an update, so that matters only if installing fails too.
        process::run(self.name(), install, &logs.join("packages.log"))
            .or_else(|failure| updated.and(Err(failure)))
    }
}

/// What has to be installed on this machine.
///
/// Running it again after an interruption finishes the job, and half an installation is never
/// used.
///
/// ```no_run
/// use kenyon_fpga::{Setup, Tools};
///
/// let tools = Tools::from_env()?;
/// let setup = Setup::plan(&tools)?;
/// setup.run(|step| eprintln!("{step}"))?;
/// # Ok::<(), kenyon_fpga::Error>(())
/// ```
#[derive(Debug)]
pub struct Setup<'a> {
    tools: &'a Tools,
    system: Option<(Manager, Vec<Prerequisite>)>,
    pinned: bool,
}

impl<'a> Setup<'a> {
    /// Finds out what is missing. This changes nothing.
    pub fn plan(tools: &'a Tools) -> Result<Self> {
        let all_native = Tool::SYNTHESIS.iter().all(|&t| tools.native(t).is_ok());
        let pinned = !all_native && !tools.pinned_tools_work();
        let missing: Vec<_> = Prerequisite::SIMULATION
            .into_iter()
            .chain(pinned.then_some(Prerequisite::Python))
            .filter(|prerequisite| prerequisite.check(tools).is_err())
            .collect();
        let system = if missing.is_empty() {
            None
        } else {
            let manager = Manager::find(tools, &missing).map_err(|reason| {
                let names: Vec<_> = missing.iter().map(|p| p.name()).collect();
                let tools = names.join(", ");
                Error::CannotInstall { tools, reason }
            })?;
            Some((manager, missing))
        };
        Ok(Self {
            tools,
            system,
            pinned,
        })
    }

    /// One line for each thing that [`run`](Self::run) will do; none when all is there.
    pub fn steps(&self) -> Vec<String> {
        let system = self.system.iter().map(|(manager, missing)| {
            let packages: Vec<_> = missing.iter().map(|&p| manager.package(p)).collect();
            format!("{} install {}", manager.name(), packages.join(" "))
        });
        let pinned = self.pinned.then(|| {
            let folder = self.tools.pinned_folder();
            format!("pip install {} into {}", PINNED.join(" "), folder.display())
        });
        system.chain(pinned).collect()
    }

    /// Whether [`run`](Self::run) may ask for a password on the terminal.
    pub fn uses_sudo(&self) -> bool {
        matches!(self.system, Some((Manager::Apt { sudo: Some(_), .. }, _)))
    }

    /// Installs what is missing, and tells `progress` of each step as it starts.
    pub fn run(&self, mut progress: impl FnMut(&str)) -> Result<()> {
        if self.system.is_none() && !self.pinned {
            return Ok(());
        }
        let logs = self.tools.home().join("logs");
        let _turn = process::take_turn(&logs, || progress("Waiting for another set-up to finish"))?;

        if let Some((manager, missing)) = &self.system {
            let packages: Vec<_> = missing.iter().map(|&p| manager.package(p)).collect();
            progress(&format!("Installing {}", packages.join(", ")));
            manager.install(&packages, &logs)?;
        }
        if self.pinned && !self.tools.pinned_tools_work() {
            self.install_pinned(&logs, &mut progress)?;
        }
        // A system's own Verilator can be too old.
        let mut prerequisites = Prerequisite::SIMULATION.into_iter();
        prerequisites.try_for_each(|prerequisite| prerequisite.check(self.tools).map(drop))
    }

    fn install_pinned(&self, logs: &Path, progress: &mut impl FnMut(&str)) -> Result<()> {
        let folder = self.tools.pinned_folder();
        progress("Downloading yosys and nextpnr");
        let mut venv = Command::new(Prerequisite::Python.check(self.tools)?);
        venv.args(["-m", "venv", "--clear"]).arg(&folder);
        process::run("python3 -m venv", venv, &logs.join("venv.log"))?;
        let mut pip = Command::new(folder.join("bin/python"));
        pip.args(["-m", "pip", "install", "--no-input", "--no-user"]);
        pip.args(PINNED);
        process::run("pip", pip, &logs.join("pip.log"))?;

        // YoWASP compiles each tool at its first call, which would look like a hung build.
        for tool in Tool::SYNTHESIS {
            let name = tool.name();
            let wait = if tool == Tool::Yosys {
                " (a minute or two)"
            } else {
                ""
            };
            progress(&format!("Compiling {name} for this machine{wait}"));
            let mut first_call = self.tools.pinned(tool).command(logs);
            first_call.arg("--version");
            let outcome = process::run(name, first_call, &logs.join(format!("{name}.log")));
            // icepack has no option that succeeds without a design.
            if tool != Tool::Packer(Family::Ice40) {
                outcome?;
            }
        }
        let marker = self.tools.pinned_marker();
        fs::write(&marker, PINNED.join("\n")).map_err(Error::at(&marker))
    }
}
