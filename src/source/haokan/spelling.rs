//! Dates, lengths and counts as the site writes them for people.

use jiff::{
    Span, Timestamp,
    civil::Date,
    tz::{TimeZone, offset},
};

const CHINA: TimeZone = TimeZone::fixed(offset(8));

pub(super) fn day_in_china(time: Timestamp) -> Date {
    CHINA.to_datetime(time).date()
}

/// The day that `text` meant when it was fetched at `now`. It is never a later one.
pub(super) fn date(text: &str, now: Timestamp) -> Option<Date> {
    let text = text
        .trim()
        .trim_start_matches(['发', '布', '时', '间', '于', '：', ' ']);
    let today = day_in_china(now);
    let day = match ago(text) {
        Some(span) => CHINA.to_datetime(now).checked_sub(span).ok()?.date(),
        None => calendar_day(text, today).or_else(|| Some(day_in_china(moment(text)?)))?,
    };
    (day.year() >= 1970).then(|| day.min(today))
}

/// Unix seconds. Zero and other small numbers stand for "unknown".
pub(super) fn moment(text: &str) -> Option<Timestamp> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 100_000_000)?;
    Timestamp::from_second(seconds).ok()
}

fn ago(text: &str) -> Option<Span> {
    let named = [("刚刚", 0), ("今天", 0), ("昨天", 1), ("前天", 2)];
    if let Some((_, days)) = named.iter().find(|(name, _)| text.starts_with(name)) {
        return Some(Span::new().days(*days));
    }
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let (number, span): (i64, _) = (number.parse().ok()?, Span::new());
    match unit.trim() {
        "秒前" | "秒钟前" => span.try_seconds(number).ok(),
        "分钟前" => span.try_minutes(number).ok(),
        "小时前" => span.try_hours(number).ok(),
        "天前" => span.try_days(number).ok(),
        "周前" => span.try_weeks(number).ok(),
        "个月前" | "月前" => span.try_months(number).ok(),
        "年前" => span.try_years(number).ok(),
        _ => None,
    }
}

/// A day without a year is the latest such day that has come.
fn calendar_day(text: &str, today: Date) -> Option<Date> {
    let day = text.split([' ', '日']).next()?;
    let parts: Vec<_> = day.split(['年', '月', '-', '/']).collect();
    let on =
        |year, month: &str, day: &str| Date::new(year, month.parse().ok()?, day.parse().ok()?).ok();
    match parts[..] {
        [year, month, day] => on(year.parse().ok()?, month, day),
        // 29 February may be as many as eight years back.
        [month, day] => (0..=8)
            .filter_map(|back| on(today.year() - back, month, day))
            .find(|day| *day <= today),
        _ => None,
    }
}

/// Seconds, from `166`, `02:46`, `62:03` or `1:02:03`.
pub(super) fn duration(text: &str) -> Option<u32> {
    let whole_seconds = text.trim().split('.').next()?;
    whole_seconds.splitn(3, ':').try_fold(0_u32, |total, part| {
        total.checked_mul(60)?.checked_add(part.parse().ok()?)
    })
}

/// From `1253430`, `1,253`, `125万`, `1.2亿` or `84次播放`.
pub(super) fn count(text: &str) -> Option<u64> {
    let text = text.trim().replace(',', "");
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.');
    let (number, unit) = text.split_at(end.unwrap_or(text.len()));
    let scale = match unit.trim_start().chars().next() {
        Some('万' | 'w' | 'W') => 1e4,
        Some('亿') => 1e8,
        _ => return number.parse().ok(),
    };
    Some((number.parse::<f64>().ok()? * scale).round() as u64)
}
