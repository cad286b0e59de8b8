//! What all of the site's replies have in common: the envelope, and state within a page.

use serde_json::Value;

use super::NAME;
use crate::{
    model::{Error, Result},
    source::json,
};

pub(super) const PAGE_STATE: &str = "window.__PRELOADED_STATE__";
pub(super) const LANDING_STATE: &str = "window.jsonData";
const NO_SUCH_VIDEO: u64 = 30_020;
const OFFLINE_PAGE: &str = "web_hkoffline";
const ERRNO: &str = "errno";

/// The JSON value that a script of the page assigns to `global`.
///
/// Other code follows it and titles contain `};`, so only a JSON parser can tell where it ends.
pub(super) fn assigned(page: &str, global: &str) -> Option<Value> {
    page.match_indices(global).find_map(|(start, _)| {
        let value = page[start + global.len()..]
            .trim_start()
            .strip_prefix('=')?;
        let first = serde_json::Deserializer::from_str(value).into_iter().next();
        first?.ok().filter(Value::is_object)
    })
}

/// Zero for success.
pub(super) fn errno(reply: &Value) -> u64 {
    let code = json::text(&reply[ERRNO]).or_else(|| json::text(&reply["status"]));
    code.and_then(|code| code.trim_start_matches('-').parse().ok())
        .unwrap_or(0)
}

/// The `data` of a JSON route's successful reply.
pub(super) fn data(body: &str) -> Result<Value> {
    let mut reply: Value =
        serde_json::from_str(body).map_err(|_| unless_withheld(body, changed("JSON")))?;
    match errno(&reply) {
        0 => reply
            .get_mut("data")
            .map(Value::take)
            .ok_or_else(|| changed("data")),
        NO_SUCH_VIDEO => Err(Error::Removed),
        unknown => Err(changed(&format!("{ERRNO} ({unknown})"))),
    }
}

/// `error`, unless the reply that lacks what was asked for is the site's "offline" page. A check
/// shows that for live videos too, so it proves no removal and justifies no other route.
pub(super) fn unless_withheld(reply: &str, error: Error) -> Error {
    if reply.contains(OFFLINE_PAGE) {
        return Error::Refused { site: NAME.into() };
    }
    error
}

pub(super) fn changed(field: &str) -> Error {
    Error::SiteChanged {
        site: NAME.into(),
        field: field.into(),
    }
}

/// Whether a route has changed shape or gone, which alone justifies trying another.
/// An unknown `errno` does not count: it may be a new way of refusing.
pub(super) fn is_obsolete(error: &Error) -> bool {
    match error {
        Error::SiteChanged { field, .. } => !field.starts_with(ERRNO),
        Error::Http { status, .. } => matches!(status, 404 | 410),
        _ => false,
    }
}

/// What came of a second route. If that is obsolete too, the first one's error is the one to report.
pub(super) fn or_first<T>(second: Result<T>, first: Error) -> Result<T> {
    second.map_err(|error| if is_obsolete(&error) { first } else { error })
}
