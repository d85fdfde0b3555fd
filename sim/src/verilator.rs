//! Verilator's command line, and the cache of what it has built.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kenyon_rtl::builder::{Direction, Port};
use kenyon_rtl::{Engine, Module, SourceFile};
use sha2::{Digest, Sha256};

use crate::Error;

const SHIM: &str = include_str!("shim.cpp");
const PRELUDE: &str = include_str!("prelude.sv");
pub(crate) const LIBRARY: &str = "simulation.so";

const VERILATE: &str = "--cc --exe -O3 --x-assign unique --x-initial unique --prefix Vtop -Mdir . \
    --output-split 8000 --output-split-cfuncs 2000 -CFLAGS -fPIC -LDFLAGS -shared";
/// Most simulations are short, so compile time counts for more than their speed.
const MAKE: &str = "-f Vtop.mk OPT_FAST=-O1 OPT_SLOW=-O0 OPT_GLOBAL=-O1";

/// A design to simulate. Its top module has a `clk`.
#[derive(Clone, Debug)]
pub struct Sources {
    /// The top module's name.
    pub top: String,
    /// Its ports, other than `clk`.
    pub ports: Vec<Port>,
    /// The Verilog files and memory contents.
    pub files: Vec<SourceFile>,
}

impl Sources {
    /// The files of `module` under `prefix`.
    pub fn new(module: &Module, prefix: &str) -> Self {
        let reset = module.has_reset().then(|| Port {
            name: "rst".to_owned(),
            direction: Direction::Input,
            width: 1,
        });
        Self {
            top: module.verilog_name(prefix),
            ports: module.ports().cloned().chain(reset).collect(),
            files: module.files(prefix),
        }
    }

    fn verilog_names(&self) -> impl Iterator<Item = &str> {
        self.files
            .iter()
            .filter(|file| file.is_verilog())
            .map(|file| file.name.as_str())
    }
}

/// A simulation in the cache, ready for a [`Simulator`](crate::Simulator).
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(crate) folder: PathBuf,
    pub(crate) ports: Vec<Port>,
    pub(crate) waveform: Option<PathBuf>,
    /// Inputs that keep one value from the start.
    pub(crate) held: Vec<(String, Vec<u8>)>,
}

impl Compiled {
    /// The same simulation with the input `port` held at these `bytes`, least significant first.
    pub fn holding(&self, port: &str, bytes: &[u8]) -> Self {
        let mut compiled = self.clone();
        compiled.held.push((port.to_owned(), bytes.to_vec()));
        compiled
    }
}

/// An installed Verilator, 5.006 or newer, and a folder for its builds.
#[derive(Clone, Debug)]
pub struct Verilator {
    program: PathBuf,
    version: Vec<u8>,
    cache: PathBuf,
    waveform: Option<PathBuf>,
}

impl Verilator {
    /// Checks that `program` runs. Builds are kept under `cache`, which may be deleted at any time.
    pub fn new(program: impl Into<PathBuf>, cache: impl AsRef<Path>) -> Result<Self, Error> {
        let (program, cache) = (program.into(), cache.as_ref());
        let output = Command::new(&program).arg("--version").output();
        let version = output
            .map_err(|source| Error::MissingTool {
                program: program.clone(),
                source,
            })?
            .stdout;
        let cache = std::path::absolute(cache).map_err(Error::file(cache))?;
        Ok(Self {
            program,
            version,
            cache,
            waveform: None,
        })
    }

    /// Makes simulations write every signal to `path`: as FST if it ends in `.fst`, else as VCD.
    pub fn tracing_to(self, path: impl Into<PathBuf>) -> Self {
        Self {
            waveform: Some(path.into()),
            ..self
        }
    }

    /// Compiles an engine's hardware.
    pub fn compile_engine(&self, engine: &dyn Engine) -> Result<Compiled, Error> {
        self.compile(&Sources::new(&engine.module(), engine.prefix()))
    }

    /// Compiles `sources`, unless the cache has them. Concurrent callers share one build.
    pub fn compile(&self, sources: &Sources) -> Result<Compiled, Error> {
        let ports: String = sources
            .ports
            .iter()
            .map(|port| format!(" X({})", port.name))
            .collect();
        let fst = u8::from(self.trace_flag() == Some("--trace-fst"));
        let support = [
            (
                "ports.h",
                format!("#define KENYON_FST {fst}\n#define KENYON_PORTS(X){ports}\n"),
            ),
            ("shim.cpp", SHIM.to_owned()),
            ("prelude.sv", PRELUDE.to_owned()),
        ];
        let support = support.map(|(name, text)| SourceFile {
            name: name.to_owned(),
            text,
        });
        let files = || sources.files.iter().chain(&support);

        let texts = files().flat_map(|file| [file.name.as_str(), &file.text]);
        let folder = self.folder(texts.chain([sources.top.as_str()]))?;
        let lock = folder.join("lock");
        let _lock = File::create(&lock)
            .and_then(|file| file.lock().map(|()| file))
            .map_err(Error::file(&lock))?;
        if !folder.join(LIBRARY).exists() {
            write_all(
                &folder,
                sources.files.iter().filter(|file| !file.is_verilog()),
            )?;
            let scratch = scratch_folder()?;
            write_all(scratch.path(), files())?;
            self.build(sources, scratch.path(), &folder)?;
        }
        Ok(Compiled {
            folder,
            ports: sources.ports.clone(),
            waveform: self.waveform.clone(),
            held: Vec::new(),
        })
    }

    /// Runs `verilator --lint-only -Wall`, for which any warning is a failure.
    pub fn lint(&self, sources: &Sources) -> Result<(), Error> {
        let folder = self.folder(sources.files.iter().map(|file| file.text.as_str()))?;
        let scratch = scratch_folder()?;
        write_all(scratch.path(), &sources.files)?;
        let mut lint = Command::new(&self.program);
        lint.args(["--lint-only", "-Wall", "--top-module", &sources.top])
            .args(sources.verilog_names());
        run(lint, scratch.path(), &folder.join("lint.log"))
    }

    fn build(&self, sources: &Sources, scratch: &Path, folder: &Path) -> Result<(), Error> {
        let mut verilate = Command::new(&self.program);
        verilate
            .args(VERILATE.split_whitespace())
            .args(self.trace_flag());
        verilate.args([
            "-o",
            LIBRARY,
            "--top-module",
            &sources.top,
            "shim.cpp",
            "prelude.sv",
        ]);
        verilate.args(sources.verilog_names());
        run(verilate, scratch, &folder.join("verilator.log"))?;

        // Verilator's own library is most of a small build, and the same for every design.
        let runtime = self.folder(["runtime"])?;
        copy_runtime(&runtime, scratch)?;
        let jobs = std::thread::available_parallelism().map_or(1, usize::from);
        let mut make = Command::new("make");
        make.args(MAKE.split_whitespace())
            .arg(format!("-j{jobs}"))
            .env_remove("MAKEFLAGS");
        run(make, scratch, &folder.join("make.log"))?;
        copy_runtime(scratch, &runtime)?;
        publish(&scratch.join(LIBRARY), folder)
    }

    fn trace_flag(&self) -> Option<&'static str> {
        let fst = self
            .waveform
            .as_ref()?
            .extension()
            .is_some_and(|ending| ending == "fst");
        Some(if fst { "--trace-fst" } else { "--trace" })
    }

    /// The cache's folder for whatever `parts` describe, built by this Verilator in this way.
    fn folder<'a>(&self, parts: impl IntoIterator<Item = &'a str>) -> Result<PathBuf, Error> {
        let mut hash = Sha256::new_with_prefix(&self.version);
        for part in [VERILATE, MAKE, self.trace_flag().unwrap_or("")]
            .into_iter()
            .chain(parts)
        {
            hash.update(part);
            hash.update([0]);
        }
        let folder = self.cache.join(hex::encode(&hash.finalize()[..12]));
        fs::create_dir_all(&folder).map_err(Error::file(&folder))?;
        Ok(folder)
    }
}

/// Builds happen outside the cache, whose path may have a space.
fn scratch_folder() -> Result<tempfile::TempDir, Error> {
    let parent = std::env::temp_dir();
    if parent.to_string_lossy().contains(char::is_whitespace) {
        return Err(Error::SpaceInPath(parent));
    }
    tempfile::TempDir::with_prefix("kenyon-").map_err(Error::file(&parent))
}

fn write_all<'a>(
    folder: &Path,
    files: impl IntoIterator<Item = &'a SourceFile>,
) -> Result<(), Error> {
    files.into_iter().try_for_each(|file| {
        let path = folder.join(&file.name);
        fs::write(&path, &file.text).map_err(Error::file(&path))
    })
}

/// Copies the objects of Verilator's library that `to` lacks.
fn copy_runtime(from: &Path, to: &Path) -> Result<(), Error> {
    for entry in fs::read_dir(from).map_err(Error::file(from))? {
        let name = entry.map_err(Error::file(from))?.file_name();
        let is_runtime = name
            .to_str()
            .is_some_and(|name| name.starts_with("verilated") && name.ends_with(".o"));
        if is_runtime && !to.join(&name).exists() {
            publish(&from.join(&name), to)?;
        }
    }
    Ok(())
}

/// Copies `file` into `folder`, where it appears whole or not at all.
fn publish(file: &Path, folder: &Path) -> Result<(), Error> {
    let copy = || {
        let mut partial = tempfile::NamedTempFile::new_in(folder)?;
        std::io::copy(&mut File::open(file)?, &mut partial)?;
        partial.persist(folder.join(file.file_name().unwrap_or_default()))?;
        Ok(())
    };
    copy().map_err(Error::file(folder))
}

fn run(mut command: Command, folder: &Path, log: &Path) -> Result<(), Error> {
    let output = File::create(log).map_err(Error::file(log))?;
    let errors = output.try_clone().map_err(Error::file(log))?;
    let program = PathBuf::from(command.get_program());
    match command
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(output)
        .stderr(errors)
        .status()
    {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(Error::ToolFailed {
            program,
            log: log.to_owned(),
        }),
        Err(source) => Err(Error::MissingTool { program, source }),
    }
}
