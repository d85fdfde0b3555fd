//! Weka's ARFF, with dense or sparse rows.

use std::path::Path;

use super::cell::Spelling;
use super::options::ReadOptions;
use super::origin::{Origin, listed, quoted};
use super::row::{Content, Heading, Row};
use super::rows::{Rows, Source};
use super::source::{Bytes, Lines};
use crate::Result;

struct Arff {
    lines: Lines,
    /// The value of each column where a sparse row leaves it out.
    zeros: Vec<String>,
    /// The declared values of the last column, usually the class, that no row has had yet.
    unused: Vec<String>,
}

/// Whether a file that starts so is ARFF.
pub fn begins(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(start);
    let mut lines = text
        .lines()
        .map(|line| line.trim_start_matches('\u{feff}').trim());
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('%'));
    first.is_some_and(|line| keyword(line, "@relation").is_some())
}

pub fn open(path: &Path, bytes: Bytes, options: &ReadOptions) -> Result<Rows> {
    let mut origin = Origin::new(path, "line", options.skip_bad_rows);
    let mut lines = Lines::new(path, bytes, options.encoding);
    let (mut zeros, mut unused) = (Vec::new(), Vec::new());
    loop {
        let (number, line) = lines
            .next()?
            .ok_or_else(|| origin.error("there is no `@data` line"))?;
        if keyword(line, "@data").is_some() {
            break;
        }
        let Some(mut rest) = keyword(line, "@attribute") else {
            continue;
        };
        let name = token(&mut rest, &[' ', '\t', '{']);
        let kind = rest.trim().to_lowercase();
        unused = rest
            .trim()
            .strip_prefix('{')
            .map(values)
            .unwrap_or_default();
        let content = match kind.split_whitespace().next() {
            _ if !unused.is_empty() => Content::Categories,
            Some("numeric" | "real" | "integer" | "date") => Content::Values,
            Some("string") => Content::Prose,
            _ => {
                let cause = format!("{} has the type {}", quoted(&name), quoted(&kind));
                let allowed = "the types that are read are numeric, date, string and {a, b, c}";
                return Err(origin.error_at(number, None, cause).help(allowed));
            }
        };
        zeros.push(unused.first().map_or("0", String::as_str).to_owned());
        origin.headings.push(Heading::new(&name, content));
    }
    if zeros.is_empty() {
        return Err(origin.error("there is no `@attribute` line"));
    }
    Ok(Rows::new(
        origin,
        Spelling::plain(options),
        Arff {
            lines,
            zeros,
            unused,
        },
    ))
}

impl Source for Arff {
    fn next(&mut self, row: &mut Row, origin: &mut Origin) -> Result<bool> {
        while let Some((number, line)) = self.lines.next()? {
            if line.starts_with('%') {
                continue;
            }
            let cells = match line.strip_prefix('{') {
                Some(entries) => sparse_values(entries, &self.zeros),
                None => Some(values(line)).filter(|cells| cells.len() == self.zeros.len()),
            };
            let Some(cells) = cells else {
                let cause = format!("the row does not fit the {} attributes", self.zeros.len());
                origin.reject(origin.error_at(number, None, cause), "mend the line")?;
                continue;
            };
            row.restart(number);
            cells.iter().for_each(|cell| row.push(cell));
            self.unused.retain(|value| Some(value) != cells.last());
            return Ok(true);
        }
        if !self.unused.is_empty() {
            let unused = listed(self.unused.iter().map(|value| quoted(value)));
            let column = origin.column(self.zeros.len() - 1);
            origin.note(format_args!(
                "{column} declares values that no row has: {unused}"
            ));
        }
        Ok(false)
    }
}

/// What follows `word` at the start of `line`, in any case.
fn keyword<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

/// Takes a quoted value, or a bare one up to one of `stops`, from the start of `rest`.
fn token(rest: &mut &str, stops: &[char]) -> String {
    let text = rest.trim_start();
    let mut characters = text.chars();
    let Some(quote @ ('\'' | '"')) = characters.next() else {
        let (bare, after) = text.split_at(text.find(stops).unwrap_or(text.len()));
        *rest = after;
        return bare.trim_end().to_owned();
    };
    let mut value = String::new();
    while let Some(character) = characters.next().filter(|&character| character != quote) {
        value.extend(match character {
            '\\' => characters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }),
            plain => Some(plain),
        });
    }
    *rest = characters.as_str();
    value
}

const VALUE_ENDS: [char; 4] = [',', '\t', '}', '%'];

fn take_separator(rest: &mut &str) -> bool {
    let after = rest.trim_start_matches(' ').strip_prefix([',', '\t']);
    after.map(|after| *rest = after).is_some()
}

fn values(mut rest: &str) -> Vec<String> {
    let mut values = vec![token(&mut rest, &VALUE_ENDS)];
    while take_separator(&mut rest) && !rest.is_empty() {
        values.push(token(&mut rest, &VALUE_ENDS));
    }
    values
}

/// Expands `1 X, 3 Y}`.
fn sparse_values(mut rest: &str, zeros: &[String]) -> Option<Vec<String>> {
    let mut values = zeros.to_vec();
    while !rest.trim_start().starts_with('}') {
        let column: usize = token(&mut rest, &[' ', '\t']).parse().ok()?;
        *values.get_mut(column)? = token(&mut rest, &VALUE_ENDS);
        take_separator(&mut rest);
    }
    Some(values)
}
