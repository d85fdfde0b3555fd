//! Typed access to a design file's keys, with errors that point at the line.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use indicatif::HumanCount;
use kenyon_golden::{Dim, ItemMemory};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::DesignFile;
use crate::npy::VectorReader;
use crate::{Error, Result};

/// One table of a design file. A table that the file leaves out has no keys.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    file: &'a DesignFile,
    table: Option<&'a DeTable<'a>>,
}

/// The value of a key, or one entry of its list.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    file: &'a DesignFile,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Keys<'a> {
    pub(super) fn new(file: &'a DesignFile, table: &'a DeTable<'a>) -> Self {
        let table = Some(table);
        Self { file, table }
    }

    /// The value of `key`, if the file gives one.
    pub fn get(self, key: &str) -> Option<Value<'a>> {
        let (key, value) = self.table?.get_key_value(key)?;
        Some(Value {
            file: self.file,
            key: key.get_ref(),
            value,
        })
    }

    /// The value of a key that must be there. `advice` says what it would hold.
    pub fn require(self, key: &str, advice: impl Display) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.missing(key, advice))
    }

    /// The error for a key that must be there and is not.
    pub fn missing(self, key: &str, advice: impl Display) -> Error {
        let file = self.file.path().display();
        Error::input(format!("{file} has no `{key}`")).help(advice)
    }

    /// The dimension under `dim`, if there is one.
    pub fn dim(self) -> Result<Option<Dim>> {
        let bits = self.integer("dim", 1..=Dim::MAX)?;
        Ok(bits.map(Dim::new).transpose()?)
    }

    /// The whole number under `key`, if there is one.
    pub fn integer<T: Integer>(self, key: &str, range: RangeInclusive<T>) -> Result<Option<T>> {
        self.get(key).map(|value| value.integer(range)).transpose()
    }

    /// Whether `key` is there and `true`.
    pub fn flag(self, key: &str) -> Result<bool> {
        self.get(key).map_or(Ok(false), Value::boolean)
    }

    /// The table under `key`.
    pub fn table(self, key: &str) -> Result<Self> {
        let absent = Self {
            table: None,
            ..self
        };
        self.get(key).map_or(Ok(absent), Value::table)
    }

    /// Makes `error` point at the value of `key`, if the file gives one.
    pub fn blame(self, key: &str, error: Error) -> Error {
        match self.get(key) {
            Some(value) => value.blame(error, "set here"),
            None => error,
        }
    }

    /// Refuses the first key that is not in `known`. `owner` is, say, "a search design".
    pub fn allow_only(self, owner: &str, known: &[&str]) -> Result<()> {
        let keys = self.table.into_iter().flat_map(DeTable::keys);
        let unknown = keys.filter(|key| !known.contains(&key.get_ref().as_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else {
            return Ok(());
        };
        let error = Error::input(format!("{owner} has no key `{}`", key.get_ref()))
            .help(format!("its keys are {}", listed(known, "and")));
        let label = suggestion(key.get_ref(), known).unwrap_or("unknown key".into());
        Err(self.file.point(error, key.span(), &label))
    }
}

impl<'a> Value<'a> {
    /// A whole number within `range`.
    pub fn integer<T: Integer>(self, range: RangeInclusive<T>) -> Result<T> {
        let [least, most] = [range.start(), range.end()].map(|&end| end.try_into().unwrap_or(0));
        let allowed = format!(
            "a whole number from {} to {}",
            HumanCount(least),
            HumanCount(most)
        );
        let DeValue::Integer(digits) = self.value.get_ref() else {
            return Err(self.wrong_type(allowed));
        };
        let number = u64::from_str_radix(digits.as_str(), digits.radix()).ok();
        (number.and_then(|number| T::try_from(number).ok()))
            .filter(|number| range.contains(number))
            .ok_or_else(|| self.must_be(allowed, "out of range"))
    }

    /// `true` or `false`.
    pub fn boolean(self) -> Result<bool> {
        (self.value.get_ref().as_bool()).ok_or_else(|| self.wrong_type("true or false"))
    }

    /// Text.
    pub fn text(self) -> Result<&'a str> {
        (self.value.get_ref().as_str()).ok_or_else(|| self.wrong_type("text in quotes"))
    }

    /// The position in `names` of the one that is given.
    pub fn choice(self, names: &[&str]) -> Result<usize> {
        let quoted: Vec<String> = names.iter().map(|name| format!("{name:?}")).collect();
        let allowed = listed(&quoted, "or");
        let given = self.text().map_err(|_| self.wrong_type(&allowed))?;
        (names.iter().position(|&name| name == given)).ok_or_else(|| {
            let label = suggestion(given, names).unwrap_or("unknown".into());
            self.must_be(allowed, &label)
        })
    }

    /// The place of a file that exists, named relative to the design.
    pub fn file(self) -> Result<PathBuf> {
        let name = self.text();
        let name = name.map_err(|_| self.wrong_type("a file name in quotes"))?;
        let path = self.file.locate(name);
        match path.metadata() {
            Ok(_) => Ok(path),
            Err(error) => Err(self
                .blame(Error::reading(&path, error), "named here")
                .help("a file name is relative to the design file, with / between folders")),
        }
    }

    /// The vectors, one at least, of the file that is named.
    pub fn vectors(self, reader: &mut VectorReader) -> Result<ItemMemory> {
        let path = self.file()?;
        let vectors = reader
            .read_memory(&path)
            .and_then(|vectors| match vectors.is_empty() {
                true => Err(Error::input(format!("{} has no rows", path.display()))),
                false => Ok(vectors),
            });
        vectors.map_err(|error| self.blame(error, "named here"))
    }

    /// The entries of a list, whose length lies in `lengths`.
    pub fn list(self, lengths: RangeInclusive<usize>) -> Result<Vec<Self>> {
        let (least, most) = lengths.clone().into_inner();
        let allowed = match least == most {
            true => format!("a list of {least} in square brackets"),
            false => format!("a list of {least} to {most} in square brackets"),
        };
        match self.value.get_ref() {
            DeValue::Array(entries) if lengths.contains(&entries.len()) => {
                Ok(entries.iter().map(|value| Self { value, ..self }).collect())
            }
            DeValue::Array(entries) => {
                Err(self.must_be(allowed, &format!("this has {}", entries.len())))
            }
            _ => Err(self.wrong_type(allowed)),
        }
    }

    /// A table of further keys.
    pub fn table(self) -> Result<Keys<'a>> {
        match self.value.get_ref() {
            DeValue::Table(table) => Ok(Keys::new(self.file, table)),
            _ => Err(self.wrong_type(format!("a table, headed [{}]", self.key))),
        }
    }

    /// Any type that serde can read.
    pub fn deserialize<T: Deserialize<'a>>(self) -> Result<T> {
        T::deserialize(ValueDeserializer::from(self.value.clone())).map_err(|error| {
            let invalid = Error::input(format!("`{}` is not valid", self.key));
            let span = error.span().unwrap_or(self.value.span());
            self.file.point(invalid, span, error.message())
        })
    }

    /// Makes `error` point at this value.
    pub fn blame(self, error: Error, label: &str) -> Error {
        self.file.point(error, self.value.span(), label)
    }

    /// An error that points at this value and says what is allowed.
    pub fn must_be(self, allowed: impl Display, label: &str) -> Error {
        let error = Error::input(format!("`{}` must be {allowed}", self.key));
        self.blame(error, label)
    }

    fn wrong_type(self, allowed: impl Display) -> Error {
        let found = match self.value.get_ref() {
            DeValue::String(_) => "this is text, as it has quotes",
            DeValue::Integer(_) => "this is a whole number",
            DeValue::Float(_) => "this is a decimal number",
            DeValue::Boolean(_) => "this is a truth value",
            DeValue::Datetime(_) => "this is a date or time",
            DeValue::Array(_) => "this is a list",
            DeValue::Table(_) => "this is a table",
        };
        self.must_be(allowed, found)
    }
}

/// The unsigned integer types, any of which a key may hold.
pub trait Integer: Copy + PartialOrd + TryFrom<u64> + TryInto<u64> {}

impl<T: Copy + PartialOrd + TryFrom<u64> + TryInto<u64>> Integer for T {}

/// `a, b and c`.
fn listed(names: &[impl AsRef<str>], conjunction: &str) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

fn suggestion(typed: &str, known: &[&str]) -> Option<String> {
    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), name);
    let nearest = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(nearest) > 0.8).then(|| format!("did you mean `{nearest}`?"))
}
