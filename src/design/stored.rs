//! Opens a design: the keys that every engine has, then the engine's own.

use std::path::Path;

use kenyon_rtl::{Engine, Hardware};

use super::{Design, DesignFile, ENGINES, EngineKind, Filling, InputOptions, Keys, Queries};
use crate::progress::Progress;
use crate::{Error, Result};

/// The newest `format` of design files that this release reads, and the one that it writes.
pub const FORMAT: u64 = 1;

/// A design together with its file, so that later errors can still point at a line.
pub struct StoredDesign {
    file: DesignFile,
    kind: &'static EngineKind,
    design: Box<dyn Design>,
}

impl StoredDesign {
    /// Reads the design at `path`, which is its file or its folder, and the arrays that it names.
    pub fn open(path: &Path) -> Result<Self> {
        let _progress = Progress::waiting(format!("Reading {}", path.display()));
        let file = DesignFile::read(path)?;
        let table = file.parse()?;
        let keys = Keys::new(&file, &table);
        check_format(keys)?;
        let kind = engine_kind(keys)?;
        check_keys(keys, kind)?;
        let hardware = read_hardware(keys.table("hardware")?)?;
        let has_hardware_keys = hardware != Hardware::default();
        let design = (kind.read)(keys, hardware)?;

        // A wrong `[hardware]` is wrong for every command. A design that is merely large is not.
        if has_hardware_keys
            && let Err(error @ kenyon_rtl::Error::Setting { key, .. }) = &design.engine()
            && kind.hardware_keys.contains(key)
        {
            return Err(blame_setting(keys, error.clone()));
        }
        drop(table);
        Ok(Self { file, kind, design })
    }

    /// The design itself.
    pub fn design(&self) -> &dyn Design {
        &*self.design
    }

    /// The kind of engine that it names.
    pub fn kind(&self) -> &'static EngineKind {
        self.kind
    }

    /// The design file.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// The design's hardware.
    pub fn engine(&self) -> Result<&dyn Engine> {
        self.design.engine().or_else(|error| {
            let table = self.file.parse()?;
            Err(blame_setting(Keys::new(&self.file, &table), error))
        })
    }

    /// Reads and checks a file of queries.
    pub fn read_queries(
        &self,
        path: &Path,
        options: &InputOptions,
    ) -> Result<Box<dyn Queries + '_>> {
        if options.items.is_some() && self.design.filling() == Filling::Never {
            let design = self.path().display();
            return Err(Error::input(format!("{design} has no room for `--items`"))
                .help("items are written into a search design whose `capacity` leaves room"));
        }
        if options.learn && !self.design.learns_from_queries() {
            return Err(Error::input("`--learn` is for fly designs")
                .help("`kenyon learn` teaches a classifier"));
        }
        let _progress = Progress::waiting(format!("Reading {}", path.display()));
        self.design.read_queries(path, options)
    }
}

fn check_format(keys: Keys<'_>) -> Result<()> {
    match keys.integer("format", 1..=u64::from(u32::MAX))? {
        Some(format) if format > FORMAT => {
            let version = env!("CARGO_PKG_VERSION");
            let error = Error::input(format!(
                "this design has `format = {format}`, and Kenyon {version} reads up to format {FORMAT}"
            ));
            Err(keys.blame("format", error.help("install a newer Kenyon")))
        }
        _ => Ok(()),
    }
}

fn engine_kind(keys: Keys<'_>) -> Result<&'static EngineKind> {
    let names: Vec<&str> = ENGINES.iter().map(|kind| kind.name).collect();
    let lines: Vec<_> = names
        .iter()
        .map(|name| format!("`engine = {name:?}`"))
        .collect();
    let advice = format!("start it with {}", lines.join(" or "));
    Ok(&ENGINES[keys.require("engine", advice)?.choice(&names)?])
}

fn check_keys(keys: Keys<'_>, kind: &EngineKind) -> Result<()> {
    let hardware = keys.table("hardware")?;
    for (table, strays, place) in [
        (keys, kind.hardware_keys, "under a line `[hardware]`"),
        (hardware, kind.keys, "above the line `[hardware]`"),
    ] {
        if let Some(key) = strays.iter().find(|key| table.get(key).is_some()) {
            return Err(table.blame(key, Error::input(format!("`{key}` belongs {place}"))));
        }
    }
    let name = kind.name;
    let known = [&["format", "engine"], kind.keys, &["hardware"]].concat();
    keys.allow_only(&format!("a {name} design"), &known)?;
    hardware.allow_only(&format!("a {name} design's [hardware]"), kind.hardware_keys)
}

/// Reads the types. Which values make sense is for the generator to say.
fn read_hardware(keys: Keys<'_>) -> Result<Hardware> {
    let count = |key| keys.integer(key, 1..=1 << 20);
    let prefix = keys.get("prefix").map(|value| value.text()).transpose()?;
    Ok(Hardware {
        word_bits: count("word_bits")?,
        lanes: count("lanes")?,
        queries: count("queries")?,
        stream_bits: count("stream_bits")?,
        prefix: prefix.map(str::to_owned),
    })
}

fn blame_setting(keys: Keys<'_>, error: kenyon_rtl::Error) -> Error {
    let kenyon_rtl::Error::Setting { key, .. } = error else {
        return error.into();
    };
    let hardware = keys.table("hardware").unwrap_or(keys);
    hardware.blame(key, keys.blame(key, error.into()))
}
