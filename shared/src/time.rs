//! Points in time.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::Duration;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, Utc};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::db::Value;
use crate::text;

/// Milliseconds since the Unix epoch in the database, RFC 3339 everywhere else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(i64);

impl Timestamp {
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    pub const fn millis(self) -> i64 {
        self.0
    }

    pub fn to_datetime(self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or_default()
    }

    /// The time from `earlier` to this one; zero if it is not earlier.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).max(0).unsigned_abs())
    }
}

pub const fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_millis().try_into().unwrap_or(i64::MAX)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(duration.as_millis().try_into().unwrap_or(i64::MAX)))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.to_datetime().to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

impl FromStr for Timestamp {
    type Err = String;

    /// Takes ISO 8601; a time without a zone is UTC.
    fn from_str(text: &str) -> Result<Self, String> {
        let iso = text.trim().replacen(' ', "T", 1);
        let zoned = |format| DateTime::parse_from_str(&iso, format).map(|time| time.naive_utc());
        zoned("%Y-%m-%dT%H:%M:%S%.f%#z")
            .or_else(|_| zoned("%Y-%m-%dT%H:%M%#z"))
            .or_else(|_| NaiveDateTime::parse_from_str(&iso, "%Y-%m-%dT%H:%M:%S%.f"))
            .or_else(|_| NaiveDateTime::parse_from_str(&iso, "%Y-%m-%dT%H:%M"))
            .or_else(|_| NaiveDate::parse_from_str(&iso, "%Y-%m-%d").map(|day| day.and_time(NaiveTime::MIN)))
            .ok()
            .map(|time| Self(time.and_utc().timestamp_millis()))
            // Years past four digits have no RFC 3339 form, and short ones are typing mistakes.
            .filter(|time| (0..253_402_300_800_000).contains(&time.0))
            .ok_or_else(|| {
                format!(
                    "{:?} is not a time; write it like 2027-01-31 or 2027-01-31T09:00:00Z",
                    text::excerpt(text, 60)
                )
            })
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Form {
            Stored(i64),
            Written(String),
        }
        match Form::deserialize(deserializer)? {
            Form::Stored(millis) => Ok(Self(millis)),
            Form::Written(text) => text.parse().map_err(de::Error::custom),
        }
    }
}

impl JsonSchema for Timestamp {
    fn schema_name() -> Cow<'static, str> {
        "Timestamp".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "date-time" })
    }
}

impl From<Timestamp> for Value {
    fn from(time: Timestamp) -> Self {
        Self::Integer(time.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_spellings_mean_the_same_time() {
        let noon: Timestamp = "2027-01-31T12:00:00Z".parse().unwrap();
        for text in
            ["2027-01-31 12:00", "2027-01-31T13:00+01:00", "2027-01-31T12:00:00.000", "2027-01-31T12:00Z"]
        {
            assert_eq!(text.parse(), Ok(noon), "{text}");
        }
        assert_eq!(noon.to_string(), "2027-01-31T12:00:00Z");
    }

    #[test]
    fn ambiguous_dates_are_refused() {
        for text in ["01/02/2027", "27-01-31", "tomorrow"] {
            assert!(text.parse::<Timestamp>().unwrap_err().contains(text));
        }
    }
}
