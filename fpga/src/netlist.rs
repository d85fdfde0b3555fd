//! JSON netlists: the memories in them, the names of registers, and the clock's parameters.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::top::Setting;
use crate::{Error, Result, process, top};

/// The flattened top module.
#[derive(Default, Deserialize)]
pub(crate) struct Netlist {
    pub cells: BTreeMap<String, Cell>,
    #[serde(default)]
    netnames: BTreeMap<String, Net>,
}

#[derive(Deserialize)]
pub(crate) struct Cell {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    parameters: BTreeMap<String, String>,
    #[serde(default)]
    connections: BTreeMap<String, Vec<Bit>>,
}

#[derive(Deserialize)]
struct Net {
    bits: Vec<Bit>,
}

/// A wire's number, or a constant's digit.
type Bit = serde_json::Value;

impl Cell {
    /// A parameter, which yosys writes in binary; zero if the cell has none of that name.
    pub fn number(&self, name: &str) -> u64 {
        let digits = self.parameters.get(name);
        digits
            .and_then(|digits| u64::from_str_radix(digits, 2).ok())
            .unwrap_or(0)
    }

    fn pin(&self, name: &str) -> Option<&Bit> {
        self.connections.get(name)?.first()
    }
}

impl Netlist {
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Design {
            modules: BTreeMap<String, Netlist>,
        }
        let mut design: Design = process::read_json(path)?;
        Ok(design.modules.remove(top::NAME).unwrap_or_default())
    }

    /// The register or memory that one of nextpnr's cells holds.
    pub fn name_of(&self, cell: &str) -> String {
        match self.register_in(cell) {
            Some(register) => register,
            None if cell.starts_with('$') => "a register that lost its name".into(),
            None => short_name(cell),
        }
    }

    /// A flip-flop's own name is made up, but the net that it drives has the register's.
    fn register_in(&self, cell: &str) -> Option<String> {
        // An iCE40 logic cell is named after its look-up table, or else its flip-flop.
        let name = cell.trim_end_matches("_DFFLC").trim_end_matches("_LC");
        let mut cell = self.cells.get(name)?;
        if let Some(output) = cell.pin("O") {
            cell = self
                .cells
                .values()
                .find(|next| next.pin("D") == Some(output))?;
        }
        let stored = cell.pin("Q")?;
        let named = self.netnames.iter().filter(|(name, _)| !name.contains('$'));
        let aliases = named.filter_map(|(name, net)| {
            let index = net.bits.iter().position(|bit| bit == stored)?;
            Some((name, (net.bits.len() > 1).then_some(index)))
        });
        // The wires that carry a register out of its module have longer names, higher up.
        let depth = |name: &str| name.matches('.').count();
        let (name, index) = aliases.max_by_key(|(name, _)| (depth(name), Reverse(name.len())))?;
        Some(short_name(name) + &index.map(|index| format!("[{index}]")).unwrap_or_default())
    }
}

/// Changes parameters in a netlist that nextpnr wrote.
pub(crate) fn set_parameters(path: &Path, settings: &[Setting]) -> Result<()> {
    let changed = || {
        let mut design: Box<RawValue> = serde_json::from_slice(&fs::read(path)?)?;
        for setting in settings {
            let (cell, parameter) = (&setting.cell, setting.parameter);
            let keys = ["modules", "top", "cells", cell, "parameters", parameter];
            design = with_value(&design, &keys, setting.value)?;
        }
        fs::write(path, design.get())
    };
    changed().map_err(Error::at(path))
}

/// `json` with the binary number under `keys` replaced. The rest, which is large, stays as text.
fn with_value(json: &RawValue, keys: &[&str], value: u32) -> io::Result<Box<RawValue>> {
    let Some((&key, inner_keys)) = keys.split_first() else {
        let width = serde_json::from_str::<&str>(json.get())?.len();
        return Ok(to_raw_value(&format!("{value:0width$b}"))?);
    };
    let mut object: BTreeMap<String, &RawValue> = serde_json::from_str(json.get())?;
    let inner = object.remove(key);
    let inner = inner.ok_or_else(|| io::Error::other(format!("it has no `{key}`")))?;
    let inner = with_value(inner, inner_keys, value)?;
    object.insert(key.into(), &inner);
    Ok(to_raw_value(&object)?)
}

/// A flattened name as the engine's author knows it: `engine.tree.sum`.
pub(crate) fn short_name(name: &str) -> String {
    let name = name.strip_prefix("shell.").unwrap_or(name);
    let parts = name
        .split('.')
        .map(|part| part.strip_prefix("u_").unwrap_or(part));
    // yosys numbers the block RAMs of a memory.
    let named = parts.take_while(|part| !part.starts_with(|c: char| c.is_ascii_digit()));
    named.collect::<Vec<_>>().join(".")
}
