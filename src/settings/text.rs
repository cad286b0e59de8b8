//! Values as people type them. An error says what was expected.

use std::{
    ops::RangeInclusive,
    path::{self, Path, PathBuf},
    time::Duration,
};

use bytesize::ByteSize;
use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde::{Serialize, de::DeserializeOwned};
use url::Url;

pub(super) type Parsed<T> = Result<T, String>;

/// Reads `90`, `1.5`, `30m`, `1h 30min` or `2 days`. A plain number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    let duration = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => text
            .parse::<Span>()
            .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
            .and_then(Duration::try_from)
            .ok(),
    };
    duration.ok_or_else(|| "expected seconds, or a time such as 90s, 30m or 6h".into())
}

pub(super) fn seconds(text: &str, allowed: RangeInclusive<u64>) -> Parsed<Duration> {
    let duration = parse_duration(text)?;
    let (least, most) = allowed.into_inner();
    if (Duration::from_secs(least)..=Duration::from_secs(most)).contains(&duration) {
        Ok(duration)
    } else {
        let (least, most) = (show_seconds(least), show_seconds(most));
        Err(format!("expected a time from {least} to {most}"))
    }
}

pub(super) fn show_seconds(seconds: u64) -> String {
    let seconds = seconds.try_into().unwrap_or(i64::MAX);
    format!("{:#}", SignedDuration::from_secs(seconds))
}

pub(super) fn count(text: &str, most: usize) -> Parsed<usize> {
    let count = text.parse().ok().filter(|count| (1..=most).contains(count));
    count.ok_or_else(|| format!("expected a whole number from 1 to {most}"))
}

pub(super) fn bytes(text: &str) -> Parsed<u64> {
    let size = text.parse::<ByteSize>().ok();
    size.filter(|size| *size <= ByteSize::tib(1024))
        .map(|size| size.as_u64())
        .ok_or_else(|| "expected bytes, or a size such as 500 KiB or 2 GB".into())
}

pub(super) fn show_bytes(bytes: u64) -> String {
    ByteSize(bytes).display().iec().to_string()
}

pub(super) fn speed(text: &str) -> Parsed<Option<u64>> {
    match optional(text, |text| bytes(text.trim_end_matches("/s")))? {
        None | Some(0) => Ok(None),
        // "2" or "500" is a forgotten unit, and would look like a hang.
        Some(..1000) => Err("expected none, or at least 1 KB a second, such as 2 MiB".into()),
        limit => Ok(limit),
    }
}

pub(super) fn switch(text: &str) -> Parsed<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err("expected true or false".into()),
    }
}

pub(super) fn optional<T>(text: &str, parse: impl Fn(&str) -> Parsed<T>) -> Parsed<Option<T>> {
    if text.is_empty() || text.eq_ignore_ascii_case("none") {
        Ok(None)
    } else {
        parse(text).map(Some)
    }
}

pub(super) fn show_optional(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "none".into(), |value| value.to_string())
}

/// One of an enum's variants, as serde spells them.
pub(super) fn choice<T: DeserializeOwned>(text: &str, expected: &str) -> Parsed<T> {
    serde_json::from_value(text.to_lowercase().into()).map_err(|_| format!("expected {expected}"))
}

pub(super) fn show_choice(choice: impl Serialize) -> String {
    let name = serde_json::to_value(choice).unwrap_or_default();
    name.as_str().unwrap_or_default().into()
}

pub(super) fn printable_ascii(text: &str) -> Parsed<String> {
    if text.is_empty() || !text.is_ascii() {
        return Err("expected ASCII letters, digits and punctuation".into());
    }
    Ok(text.into())
}

/// `path` with `~` spelled out, seen from `base`, which is itself seen from the current folder.
pub(super) fn absolute(path: &Path, base: &Path) -> Parsed<PathBuf> {
    if path.as_os_str().is_empty() {
        return Err("expected a path".into());
    }
    let path = match path.strip_prefix("~") {
        Ok(rest) => std::env::home_dir()
            .ok_or("this user has no home folder for ~ to stand for")?
            .join(rest),
        Err(_) => base.join(path),
    };
    let path = path::absolute(path).map_err(|error| error.to_string())?;
    // The database and the window's messages are JSON, which holds only Unicode.
    path.to_str().ok_or("the path is not valid Unicode")?;
    Ok(path.components().collect())
}

/// Like [`absolute`], but a bare name is left for `PATH` to find.
pub(super) fn program(text: &str, base: &Path) -> Parsed<PathBuf> {
    if text.contains(path::is_separator) {
        absolute(text.as_ref(), base)
    } else {
        Ok(text.into())
    }
}

pub(super) fn address(text: &str, schemes: &[&str], expected: &str) -> Parsed<Url> {
    let url = Url::parse(text).ok();
    url.filter(|url| schemes.contains(&url.scheme()) && url.has_host())
        .ok_or_else(|| format!("expected {expected}"))
}

pub(super) fn proxy(text: &str) -> Parsed<String> {
    let keyword = text.to_lowercase();
    if keyword == "system" || keyword == "none" {
        return Ok(keyword);
    }
    let expected =
        "system, none, or a URL such as http://127.0.0.1:7890 or socks5://127.0.0.1:1080";
    address(text, &["http", "https", "socks5", "socks5h"], expected).map(|_| text.into())
}

pub(super) fn redis(text: &str) -> Parsed<String> {
    let expected = "a URL such as redis://host:6379 or rediss://:password@host";
    address(text, &["redis", "rediss"], expected).map(|_| text.into())
}

/// An address without its credentials or query. It works on text that is no valid URL,
/// since that is what an error has to quote.
pub(super) fn without_password(address: &str) -> String {
    let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric());
    let start = match address.split_once("://") {
        Some((scheme, _)) if is_scheme(scheme) => scheme.len() + "://".len(),
        _ => 0,
    };
    let (scheme, rest) = address.split_at(start);
    let (credentials, place) = rest
        .rsplit_once('@')
        .map_or(("", rest), |(_, place)| ("***@", place));
    match place.split_once('?') {
        Some((place, _)) => format!("{scheme}{credentials}{place}?***"),
        None => format!("{scheme}{credentials}{place}"),
    }
}
