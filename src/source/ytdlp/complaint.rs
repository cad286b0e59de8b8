//! What yt-dlp's messages mean. It has one exit status for every failure.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use crate::{model::Error, source::unsupported};

const REFUSALS: [&str; 6] = [
    "HTTP Error 412",
    "HTTP Error 429",
    "blocked by server",
    "rejected by server",
    "rate-limited by YouTube",
    "not a bot",
];
const UNREACHABLE: [&str; 8] = [
    "failed to resolve",
    "failed to establish a new connection",
    "name or service not known",
    "failure in name resolution",
    "getaddrinfo failed",
    "connection refused",
    "actively refused",
    "network is unreachable",
];
const MAX_DETAIL: usize = 300;

static STATUS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"HTTP Error (\d{3})").expect("a valid pattern"));
/// Addresses, which may be signed or say anything, and Python's account of the exception.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\s*(?:\w+://\S+|\(caused by .*|; please report this.*)").expect("a valid pattern")
});

pub(super) fn is_refusal(stderr: &str) -> bool {
    REFUSALS.iter().any(|sign| stderr.contains(sign))
}

/// The cause of a failure that is no refusal.
pub(super) fn cause(stderr: &str, link: &Url) -> Error {
    let errors: Vec<_> = stderr
        .lines()
        .filter_map(|line| line.strip_prefix("ERROR:"))
        .collect();
    let last_line = || stderr.lines().rfind(|line| !line.trim().is_empty());
    let detail = errors
        .last()
        .copied()
        .or_else(last_line)
        .unwrap_or("it ended without a word");
    let said = NOISE.replace_all(&errors.join("\n"), "").to_lowercase();
    let says = |signs: &[&str]| signs.iter().any(|sign| said.contains(sign));
    let host = link.host_str().unwrap_or_default().to_owned();
    let status = STATUS
        .captures(detail)
        .and_then(|found| found[1].parse().ok());
    if says(&UNREACHABLE) {
        Error::Offline { host }
    } else if says(&["certificate_verify_failed"]) {
        Error::Certificate { host }
    } else if says(&["unsupported url"]) {
        unsupported(link)
    } else if says(&[
        "drm protect",
        "members-only",
        "premium member",
        "supporter-only",
        "requires payment",
    ]) {
        Error::Paid
    } else if says(&["--cookies", "private video", "sign in"]) {
        Error::LoginNeeded
    } else if says(&["video unavailable", "has been removed", "may be deleted"]) {
        Error::Removed
    } else if says(&["not found, unable to continue"]) {
        Error::Incomplete
    } else if let Some(status) = status {
        Error::Http { host, status }
    } else {
        let detail = NOISE.replace_all(detail, "");
        Error::YtDlp {
            detail: detail
                .trim()
                .trim_end_matches('.')
                .chars()
                .take(MAX_DETAIL)
                .collect(),
        }
    }
}
