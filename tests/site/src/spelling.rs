//! How the site writes dates, counts, lengths and JSON. `variant` picks among equal spellings.

use std::fmt::Display;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use jiff::tz::{TimeZone, offset};
use serde::Serialize;
use serde_json::{Value, json};

/// Every spelling names the right day, in China time.
pub(crate) fn date(published: Timestamp, now: Timestamp, variant: usize) -> String {
    let day = |time: Timestamp| time.to_zoned(TimeZone::fixed(offset(8))).date();
    let (then, today) = (day(published), day(now));
    let minutes = now.duration_since(published).as_mins();
    match (today - then).get_days() {
        ..=0 if minutes < 1 => "刚刚".to_owned(),
        ..=0 if minutes < 60 => format!("{minutes}分钟前"),
        ..=0 if variant.is_multiple_of(3) => "今天".to_owned(),
        ..=0 => format!("{}小时前", minutes / 60),
        1 => "昨天".to_owned(),
        2 => "前天".to_owned(),
        days @ 3..=6 => format!("{days}天前"),
        7 => "1周前".to_owned(),
        _ if variant.is_multiple_of(7) => then.to_string(),
        days if days < 60 || then.year() == today.year() => then.strftime("%m月%d日").to_string(),
        _ => then.strftime("%Y年%m月%d日").to_string(),
    }
}

pub(crate) fn duration(total: u64, variant: usize) -> String {
    let (minutes, seconds) = (total / 60, total % 60);
    if minutes >= 60 && variant.is_multiple_of(2) {
        format!("{}:{:02}:{seconds:02}", minutes / 60, minutes % 60)
    } else {
        format!("{minutes:02}:{seconds:02}")
    }
}

pub(crate) fn rounded_count(count: u64) -> String {
    match count {
        ..10_000 => count.to_string(),
        10_000..100_000 => format!("{:.1}万", count as f64 / 1e4),
        100_000..100_000_000 => format!("{}万", count / 10_000),
        _ => format!("{:.1}亿", count as f64 / 1e8),
    }
}

pub(crate) fn number(value: impl Display + Serialize, variant: usize) -> Value {
    if variant.is_multiple_of(2) {
        json!(value)
    } else {
        json!(value.to_string())
    }
}

pub(crate) fn flag(value: bool, variant: usize) -> Value {
    if variant.is_multiple_of(2) {
        json!(value)
    } else {
        json!(u8::from(value))
    }
}

/// JSON as PHP writes it, with slashes and all but ASCII escaped, so it cannot end a script.
pub(crate) fn json_text(value: &Value) -> String {
    let mut text = String::new();
    for unit in value.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(b'/') => text.push_str("\\/"),
            Ok(byte) if byte.is_ascii() => text.push(byte.into()),
            _ => text.push_str(&format!("\\u{unit:04x}")),
        }
    }
    text
}

pub(crate) fn json_reply(value: &Value) -> Response {
    (
        [(header::CONTENT_TYPE, "application/json")],
        json_text(value),
    )
        .into_response()
}

pub(crate) fn success(data: Value) -> Response {
    json_reply(&json!({"errno": 0, "errmsg": "成功", "logid": "0000000001", "data": data}))
}

pub(crate) fn html_text(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

pub(crate) fn page(title: &str, body: &str) -> Response {
    let title = html_text(title);
    let head = format!(r#"<head><meta charset="utf-8"><title>{title}</title></head>"#);
    axum::response::Html(format!(
        "<!doctype html><html>{head}<body>{body}</body></html>"
    ))
    .into_response()
}

/// A script that assigns `state` to a global, and then goes on with other code.
pub(crate) fn state_script(global: &str, state: &Value) -> String {
    let state = json_text(state);
    format!(
        r#"<script id="_page_data">window.{global} = {state};window.timing = {{"ready": 1}};document.getElementById("_page_data").remove();</script>"#
    )
}
