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
    Regex::new(r"\s*(?:\w+://\S*[^\s;]|\(caused by .*|; please report this.*)")
        .expect("a valid pattern")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_complaint_gets_its_own_error_without_the_addresses_in_it() {
        let (link, host) = ("http://a.test/v".parse().unwrap(), || "a.test".to_owned());
        let detail = "[x] 1: Unable to parse".into();
        for (message, error) in [
            (
                "Failed to resolve 'a.test'",
                Error::Offline { host: host() },
            ),
            (
                "[SSL: CERTIFICATE_VERIFY_FAILED]",
                Error::Certificate { host: host() },
            ),
            ("Unsupported URL: http://a.test/sign in", unsupported(&link)),
            ("This video is DRM protected", Error::Paid),
            ("Private video. Use --cookies", Error::LoginNeeded),
            ("[youtube] 1: Video unavailable", Error::Removed),
            (
                "fragment 2 not found, unable to continue",
                Error::Incomplete,
            ),
            (
                "HTTP Error 500: Oops",
                Error::Http {
                    host: host(),
                    status: 500,
                },
            ),
            (
                "[x] 1: Unable to parse http://a.test/?key=1; please report this issue",
                Error::YtDlp { detail },
            ),
        ] {
            let stderr = format!("WARNING: sign in for more formats\nERROR: {message}\n");
            assert!(!is_refusal(&stderr));
            assert_eq!(cause(&stderr, &link), error);
        }
    }

    #[test]
    fn a_check_for_robots_is_a_refusal_although_it_asks_to_sign_in() {
        assert!(is_refusal(
            "ERROR: Sign in to confirm you’re not a bot. Use --cookies"
        ));
    }
}
