//! Numbers and times in words.

use std::{fmt::Display, time::Duration};

use indicatif::{HumanBytes, HumanCount, HumanDuration};
use jiff::{Timestamp, tz::TimeZone};

/// `1 video`, `1,204 videos`.
pub fn count(number: u64, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", HumanCount(number))
}

pub fn size(bytes: u64) -> String {
    HumanBytes(bytes).to_string()
}

/// `4:05`, `1:02:03`.
pub fn length(seconds: u32) -> String {
    let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    match hours {
        0 => format!("{minutes}:{seconds:02}"),
        _ => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

pub fn time_left(seconds: u64) -> String {
    format!("{} left", HumanDuration(Duration::from_secs(seconds)))
}

/// To the minute, in the machine's time zone.
pub fn moment(time: Timestamp) -> String {
    time.to_zoned(TimeZone::system())
        .strftime("%Y-%m-%d %H:%M")
        .to_string()
}

pub fn or_dash(value: Option<impl Display>) -> String {
    value.map_or_else(|| "-".into(), |value| value.to_string())
}
