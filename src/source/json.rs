//! Lenient reading of sites' JSON, in which a number may be a string and anything may be absent.

use serde_json::Value;
use url::Url;

/// A string that is not blank, or a number as it is written.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// A number that is not negative, rounded.
pub(super) fn whole<T: TryFrom<u64>>(value: &Value) -> Option<T> {
    let number: f64 = text(value)?.parse().ok()?;
    T::try_from(number.round() as u64)
        .ok()
        .filter(|_| number.is_finite() && number >= 0.0)
}

/// A boolean, also when written as a number or in a string.
pub(super) fn flag(value: &Value) -> Option<bool> {
    value
        .as_bool()
        .or_else(|| value.as_str()?.parse().ok())
        .or_else(|| whole::<u64>(value).map(|number| number != 0))
}

/// A web address, which may leave out its scheme.
pub(super) fn url(value: &Value) -> Option<Url> {
    let text = value.as_str()?.trim();
    let scheme = if text.starts_with("//") { "https:" } else { "" };
    Url::parse(&format!("{scheme}{text}"))
        .ok()
        .filter(super::is_web)
}
