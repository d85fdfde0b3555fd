//! The flags that settle what a file leaves open.

use std::path::PathBuf;

use encoding_rs::Encoding;

use super::moment::DateOrder;
use super::number::DecimalMark;

/// How to read a data file. The defaults read what is unambiguous.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Reading data")]
pub struct ReadOptions {
    /// The labels, one for each row, if they have a file of their own
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// The character between cells, or `tab` or `space` [default: found from the file]
    #[arg(long, value_name = "CHARACTER", value_parser = separator)]
    pub separator: Option<u8>,
    /// The decimal mark [default: found from the file]
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// How to read a date such as 01/02/2024 [default: found from the file]
    #[arg(long, value_name = "ORDER")]
    pub dates: Option<DateOrder>,
    /// The text encoding, such as windows-1252 or shift_jis
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
    /// The line that holds the column names [default: found from the file]
    #[arg(long, value_name = "LINE")]
    pub header: Option<u64>,
    /// The table has no column names: its first line is data
    #[arg(long, conflicts_with = "header")]
    pub no_header: bool,
    /// Double quotes are ordinary characters
    #[arg(long)]
    pub no_quotes: bool,
    /// Another word or number that marks a missing cell, such as -999; may be repeated
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub missing: Vec<String>,
    /// Leave out rows that cannot be read, and name them, in place of stopping
    #[arg(long)]
    pub skip_bad_rows: bool,
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character, `tab` or `space`"),
    }
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("give a name such as utf-8, utf-16le, windows-1252, gbk or shift_jis")
}
