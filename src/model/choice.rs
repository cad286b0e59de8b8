//! How a person narrows down what they want.

use std::{fmt, str::FromStr};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Video;

/// Which of a video's files to take. Written `best`, `smallest` or a number such as `720`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(as = "String"))]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Quality {
    #[default]
    Best,
    Smallest,
    /// The best whose shorter side is at most this many pixels, or else the smallest.
    AtMost(u32),
}

impl FromStr for Quality {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "best" => Ok(Self::Best),
            "smallest" => Ok(Self::Smallest),
            "2k" => Ok(Self::AtMost(1440)),
            "4k" => Ok(Self::AtMost(2160)),
            other => match other.trim_end_matches('p').parse() {
                Ok(pixels @ 100..) => Ok(Self::AtMost(pixels)),
                _ => Err("expected best, smallest or a height such as 720".into()),
            },
        }
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Best => f.write_str("best"),
            Self::Smallest => f.write_str("smallest"),
            Self::AtMost(pixels) => write!(f, "{pixels}"),
        }
    }
}

impl From<Quality> for String {
    fn from(quality: Quality) -> Self {
        quality.to_string()
    }
}

impl TryFrom<String> for Quality {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// Conditions on a video. Bounds are inclusive, and a value that the site does not give passes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct Filter {
    /// Text that the title holds, in any case.
    pub text: Option<String>,
    pub since: Option<Date>,
    pub until: Option<Date>,
    /// Seconds.
    pub min_duration: Option<u32>,
    /// Seconds.
    pub max_duration: Option<u32>,
}

impl Filter {
    /// Whether `video` meets every condition.
    pub fn matches(&self, video: &Video) -> bool {
        let titled = |text: &String| {
            video.title.is_empty() || video.title.to_lowercase().contains(&text.to_lowercase())
        };
        self.text.as_ref().is_none_or(titled)
            && within(video.published, self.since, self.until)
            && within(video.duration, self.min_duration, self.max_duration)
    }
}

fn within<T: PartialOrd>(value: Option<T>, low: Option<T>, high: Option<T>) -> bool {
    value.is_none_or(|value| {
        low.is_none_or(|low| low <= value) && high.is_none_or(|high| value <= high)
    })
}

/// The order in which videos are downloaded and numbered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sort {
    Newest,
    Oldest,
    /// Course order: 第2集 before 第10集, and 上 before 下.
    Title,
    /// Most played first.
    Plays,
    /// Longest first.
    Length,
}
