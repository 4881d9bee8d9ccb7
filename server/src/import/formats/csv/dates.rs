//! Dates as trackers and spreadsheets spell them. One with no zone is UTC.

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Datelike, NaiveDate, NaiveTime};
use clap::ValueEnum;
use taskyard_core::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DateOrder {
    /// Day first
    Dmy,
    /// Month first
    Mdy,
}

/// Two-digit years come first, since `%Y` would read 27 as the year 27.
const UNAMBIGUOUS: [&str; 12] = [
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y-%m-%d",
    "%Y%m%d",
    "%d.%m.%y",
    "%d.%m.%Y",
    "%d %B %y",
    "%d %B %Y",
    "%B %d %y",
    "%B %d %Y",
    "%A %B %d %Y",
    "%A %d %B %Y",
];
const TIMES: [&str; 4] = ["%I:%M %p", "%I:%M:%S %p", "%H:%M", "%H:%M:%S%.f"];

impl DateOrder {
    /// The order that the dates of one file all fit, if only one does.
    pub fn shown_by<'a>(dates: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut shown = dates.filter_map(|date| match [Self::Dmy, Self::Mdy].map(|order| order.read(date)) {
            [Some(_), None] => Some(Self::Dmy),
            [None, Some(_)] => Some(Self::Mdy),
            _ => None,
        });
        shown.next()
    }

    fn read(self, text: &str) -> Option<Timestamp> {
        let formats = match self {
            Self::Dmy => ["%d/%m/%y", "%d/%m/%Y", "%d-%m-%y", "%d-%m-%Y"],
            Self::Mdy => ["%m/%d/%y", "%m/%d/%Y", "%m-%d-%y", "%m-%d-%Y"],
        };
        first_fitting(text, &formats)
    }
}

pub fn parse(text: &str, order: Option<DateOrder>) -> Result<Timestamp> {
    let plain = text.parse().ok().or_else(|| zoned(text)).or_else(|| serial(text));
    if let Some(time) = plain.or_else(|| first_fitting(text, &UNAMBIGUOUS)) {
        return Ok(time);
    }
    let [day_first, month_first] = [DateOrder::Dmy, DateOrder::Mdy].map(|order| order.read(text));
    ensure!(day_first.or(month_first).is_some(), "{text:?} is not a date. Write it like 2027-01-31.");
    match order {
        Some(order) => order.read(text).with_context(|| {
            format!("{text:?} has its day and month in another order than the other dates. Write them like 2027-01-31.")
        }),
        None => day_first.filter(|_| day_first == month_first).with_context(|| {
            format!("{text:?} could have its day or its month first. Give --date-order dmy or mdy.")
        }),
    }
}

/// RFC 2822, JavaScript's `Date` as Linear writes it, or ISO 8601 with the zone apart.
fn zoned(text: &str) -> Option<Timestamp> {
    let formats = ["%a %b %d %Y %H:%M:%S GMT%z", "%Y-%m-%d %H:%M:%S%.f %z"];
    let time = formats.iter().find_map(|format| Some(DateTime::parse_and_remainder(text, format).ok()?.0));
    let time = time.or_else(|| DateTime::parse_from_rfc2822(text).ok()).or_else(|| text.parse().ok())?;
    Some(Timestamp::from_millis(time.timestamp_millis()))
}

/// A spreadsheet's count of days, which a date becomes when its cell loses its format. Only 1982 to 2118.
fn serial(text: &str) -> Option<Timestamp> {
    const UNIX_EPOCH: f64 = 25_569.0;
    let days: f64 = text.replace(',', ".").parse().ok().filter(|days| (30_000.0..80_000.0).contains(days))?;
    Some(Timestamp::from_millis(((days - UNIX_EPOCH) * 86_400.0).round() as i64 * 1000))
}

fn first_fitting(text: &str, formats: &[&str]) -> Option<Timestamp> {
    // Around a month's name, any separator will do.
    let has_month_name = text.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2);
    let text = text.replace(|c| c == ',' || has_month_name && "/-.".contains(c), " ");
    formats.iter().find_map(|format| {
        let (date, rest) =
            NaiveDate::parse_and_remainder(&text, format).ok().filter(|(date, _)| date.year() >= 1970)?;
        let time = match rest.strip_prefix(' ') {
            Some(rest) => {
                TIMES.iter().find_map(|format| NaiveTime::parse_from_str(rest.trim(), format).ok())?
            }
            None => rest.is_empty().then_some(NaiveTime::MIN)?,
        };
        Some(Timestamp::from_millis(date.and_time(time).and_utc().timestamp_millis()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_of_a_year_reads_back_in_every_spelling() {
        let spellings = [
            ("%Y-%m-%d", None),
            ("%Y/%m/%d", None),
            ("%d.%m.%Y", None),
            ("%-d.%-m.%y", None),
            ("%d/%b/%y %-I:%M %p", None),
            ("%-d-%b-%Y", None),
            ("%B %-d, %Y", None),
            ("%-d %b %Y %H:%M", None),
            ("%A, %B %-d, %Y", None),
            ("%a %b %d %Y %H:%M:%S GMT+0000 (GMT)", None),
            ("%Y-%m-%d %H:%M:%S UTC", None),
            ("%d/%m/%Y", Some(DateOrder::Dmy)),
            ("%-m/%-d/%y %H:%M", Some(DateOrder::Mdy)),
        ];
        for day in NaiveDate::from_ymd_opt(2028, 1, 1).unwrap().iter_days().take(366) {
            let midnight = day.and_time(NaiveTime::MIN).and_utc();
            for (format, order) in spellings {
                let text = midnight.format(format).to_string();
                assert_eq!(parse(&text, order).unwrap().to_datetime(), midnight, "{text}");
            }
        }
    }

    #[test]
    fn the_order_of_day_and_month_is_never_guessed() {
        assert!(parse("01/02/2027", None).unwrap_err().to_string().contains("--date-order"));
        assert_eq!(DateOrder::shown_by(["01/02/2027", "13/02/2027"].into_iter()), Some(DateOrder::Dmy));
        assert!(parse("02/13/2027", Some(DateOrder::Dmy)).unwrap_err().to_string().contains("another order"));
    }
}
