//! Numbers as people and spreadsheets write them.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

/// The value of `text`, if it is a number when `mark` is the decimal mark.
///
/// Takes grouped thousands, full-width digits, a currency sign, a percent sign (a hundredth), and
/// negatives in brackets or with a trailing or typographic minus.
pub fn read(text: &str, mark: DecimalMark) -> Option<f64> {
    if !text.chars().any(char::is_numeric) {
        return text.parse().ok();
    }
    let text: Cow<str> = match text.is_ascii() {
        true => text.into(),
        // Superscripts and fractions would turn into plain digits.
        false if text.contains(['²', '³', '¹']) => return None,
        false => text.nfkc().collect::<String>().into(),
    };
    let bare = |text| str::trim_matches(text, |c| c == ' ' || CURRENCIES.contains(&c));
    let text = bare(&text);
    let negated = (text.strip_prefix(['-', '−', '–']))
        .or_else(|| text.strip_suffix('-'))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let text = bare(negated.or(text.strip_prefix('+')).unwrap_or(text));
    let value = match text.strip_suffix('%') {
        Some(hundredths) => unsigned(hundredths.trim_end(), mark, "e-2")?,
        None => unsigned(text, mark, "")?,
    };
    Some(if negated.is_some() { -value } else { value })
}

fn unsigned(text: &str, mark: DecimalMark, exponent: &str) -> Option<f64> {
    let (decimal, grouping) = match mark {
        DecimalMark::Point => ('.', [',', ' ', '\'', '’']),
        DecimalMark::Comma => (',', ['.', ' ', '\'', '’']),
    };
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = match text.split_once(decimal) {
        Some((whole, fraction)) => (whole, Some(fraction)),
        None => (text, None),
    };
    let mut groups = whole.split(grouping);
    let mut plain = String::with_capacity(text.len() + exponent.len());
    plain.push_str(groups.next()?);
    let leads_groups = (1..=3).contains(&plain.len()) && !plain.starts_with('0');
    for group in groups {
        if !leads_groups || group.len() != 3 || !group.bytes().all(|b| b.is_ascii_digit()) {
            return None;
        }
        plain.push_str(group);
    }
    if let Some(fraction) = fraction {
        plain.extend([".", fraction]);
    }
    plain.push_str(exponent);
    plain.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::read;

    #[test]
    fn spellings_have_their_values_under_each_mark() {
        for (text, point, comma) in [
            ("2,6", None, Some(2.6)),
            ("0,123", None, Some(0.123)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("1.234", Some(1.234), Some(1234.0)),
            ("1,234.5", Some(1234.5), None),
            ("1.234.567,5", None, Some(1234567.5)),
            ("1\u{a0}234,5", None, Some(1234.5)),
            ("1'234.5", Some(1234.5), None),
            ("1,5E-3", None, Some(0.0015)),
            ("−3.25", Some(-3.25), None),
            ("(3.25)", Some(-3.25), None),
            ("3.25-", Some(-3.25), None),
            ("-$7", Some(-7.0), Some(-7.0)),
            ("１２．５", Some(12.5), None),
            ("12,5 %", None, Some(0.125)),
            ("14.6 9", None, None),
            ("18.00.00", None, None),
            ("2024-01-15", None, None),
            ("--1", None, None),
            ("10²", None, None),
            (",", None, None),
        ] {
            assert_eq!(
                (read(text, Point), read(text, Comma)),
                (point, comma),
                "{text}"
            );
        }
    }
}
