//! Dates and times of day, as written: a time zone changes nothing.

use chrono::{Datelike, NaiveDate, NaiveTime};
use serde::{Deserialize, Serialize};

/// Which comes first in a date such as 01/02/2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// The first of February
    DayFirst,
    /// The second of January
    MonthFirst,
}

/// A date, and the time of day if it has one.
pub type Moment = (NaiveDate, Option<NaiveTime>);

const YEAR_FIRST: [&str; 3] = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"];
const EVIDENT: [&str; 5] = ["%d.%m.%Y", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"];
const DAY_FIRST: [&str; 2] = ["%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 2] = ["%m/%d/%Y", "%m-%d-%Y"];
const TIMES: [&str; 5] = [
    "%I:%M:%S%.f %p",
    "%I:%M %p",
    "%H:%M:%S%.f",
    "%H:%M",
    "%H.%M.%S",
];

/// What to tell a user whose dates show no order.
pub const ORDER_ADVICE: &str = "say which with `--dates day-first` or `--dates month-first`";

impl DateOrder {
    /// The order under which alone `text` is a date, as day first for 31/01/2024.
    pub fn shown_by(text: &str) -> Option<Self> {
        match [Self::DayFirst, Self::MonthFirst].map(|order| ordered(text, order)) {
            [Some(_), None] => Some(Self::DayFirst),
            [None, Some(_)] => Some(Self::MonthFirst),
            _ => None,
        }
    }
}

/// Reads a date. Without an `order`, one that depends on it is not read.
pub fn date(text: &str, order: Option<DateOrder>) -> Option<Moment> {
    let year_first = text.bytes().take_while(u8::is_ascii_digit).count() == 4;
    if year_first {
        return first_fit(text, &YEAR_FIRST);
    }
    first_fit(text, &EVIDENT).or_else(|| match order {
        Some(order) => ordered(text, order),
        None => match (first_fit(text, &DAY_FIRST), first_fit(text, &MONTH_FIRST)) {
            (Some(one), Some(other)) => (one == other).then_some(one),
            (one, other) => one.or(other),
        },
    })
}

/// Whether `text` is a date in either order.
pub fn is_date(text: &str) -> bool {
    date(text, Some(DateOrder::DayFirst)).is_some() || first_fit(text, &MONTH_FIRST).is_some()
}

/// Reads a time of day.
pub fn time(text: &str) -> Option<NaiveTime> {
    TIMES.iter().find_map(|format| {
        let (time, rest) = NaiveTime::parse_and_remainder(text, format).ok()?;
        let zone = rest.trim_start();
        (matches!(zone, "" | "Z" | "UTC" | "GMT") || zone.starts_with(['+', '-'])).then_some(time)
    })
}

fn ordered(text: &str, order: DateOrder) -> Option<Moment> {
    match order {
        DateOrder::DayFirst => first_fit(text, &DAY_FIRST),
        DateOrder::MonthFirst => first_fit(text, &MONTH_FIRST),
    }
}

fn first_fit(text: &str, formats: &[&str]) -> Option<Moment> {
    formats.iter().find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
        // Two-digit years follow POSIX.
        let date = match date.year() {
            year @ 0..69 => date.with_year(year + 2000)?,
            year @ 69..100 => date.with_year(year + 1900)?,
            _ => date,
        };
        match rest.trim_start_matches(['T', ' ', ',']) {
            "" => Some((date, None)),
            rest => Some((date, Some(time(rest)?))),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_day_agree() {
        let day = NaiveDate::from_ymd_opt(2024, 1, 31).unwrap();
        let days =
            "2024-01-31|2024/1/31|31.01.2024|31/01/24|1/31/2024|31 Jan 2024|January 31, 2024";
        for text in days.split('|') {
            assert_eq!(date(text, None), Some((day, None)), "{text}");
        }
        let evening = NaiveTime::from_hms_opt(18, 30, 0);
        for text in [
            "2024-01-31T18:30:00Z",
            "1/31/2024 6:30 PM",
            "31.01.2024 18.30.00",
        ] {
            assert_eq!(date(text, None), Some((day, evening)), "{text}");
        }
    }

    #[test]
    fn an_open_order_is_not_guessed() {
        assert_eq!(date("01/02/2024", None), None);
        assert_eq!(DateOrder::shown_by("01/02/2024"), None);
        assert_eq!(DateOrder::shown_by("13/02/2024"), Some(DateOrder::DayFirst));
        let month = |order| date("01/02/2024", Some(order)).unwrap().0.month();
        assert_eq!(
            [DateOrder::DayFirst, DateOrder::MonthFirst].map(month),
            [2, 1]
        );
        assert!(!is_date("30/02/2024"));
    }
}
