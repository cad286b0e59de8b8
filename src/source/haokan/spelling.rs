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

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Any second from 2001 to 2096.
    fn any_time() -> impl Strategy<Value = Timestamp> {
        (1_000_000_000..4_000_000_000_i64).prop_map(|at| Timestamp::from_second(at).unwrap())
    }

    #[test]
    fn dates_are_read_as_of_the_fetch_in_china_time() {
        // Half past midnight on 2 January in China, and still the 1st in UTC.
        let now = "2026-01-01T16:30:00Z".parse().unwrap();
        for (text, day) in [
            ("刚刚", "2026-01-02"),
            ("今天 00:10", "2026-01-02"),
            ("昨天", "2026-01-01"),
            ("前天", "2025-12-31"),
            ("29分钟前", "2026-01-02"),
            ("31分钟前", "2026-01-01"),
            ("25小时前", "2025-12-31"),
            ("6天前", "2025-12-27"),
            ("2周前", "2025-12-19"),
            ("01月02日", "2026-01-02"),
            ("01月03日", "2025-01-03"),
            ("12月30日", "2025-12-30"),
            ("02月29日", "2024-02-29"),
            ("发布时间：2021年07月27日", "2021-07-27"),
            ("2025-10-28", "2025-10-28"),
            ("2027-01-01", "2026-01-02"),
            ("1702089509", "2023-12-09"),
        ] {
            assert_eq!(date(text, now), Some(day.parse().unwrap()), "{text}");
        }
        for text in [
            "",
            "0",
            "很久以前",
            "13月01日",
            "02月30日",
            "9999999999天前",
        ] {
            assert_eq!(date(text, now), None, "{text}");
        }
    }

    #[test]
    fn what_is_no_count_or_length_is_unknown_and_not_zero() {
        for text in ["", "-1", "万", "暂无", "99999999999999999999999"] {
            assert_eq!((count(text), duration(text)), (None, None), "{text}");
        }
        assert_eq!((duration("--:--"), duration("1:2:3:4")), (None, None));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_day_of_the_last_year_is_read_back_in_every_spelling(now in any_time(), days in 0..365) {
            let day = day_in_china(now) - Span::new().days(days);
            let written = ["%m月%d日", "%-m月%-d日 08:00", "%Y年%m月%d日", "%Y-%m-%d"]
                .map(|format| day.strftime(format).to_string());
            for text in written.iter().chain([&format!("{days}天前"), &format!("{}小时前", days * 24)]) {
                prop_assert_eq!(date(text, now), Some(day), "{}", text);
            }
        }

        #[test]
        fn no_text_gives_a_day_in_the_future(
            now in any_time(),
            text in r"(-?[0-9]{1,5}|[0-9]{10,21}|年|月|日|-|个月前|年前|天前|秒前|周前|昨天| |\PC){0,6}",
        ) {
            prop_assert!(date(&text, now) <= Some(day_in_china(now)));
        }

        #[test]
        fn counts_are_read_back_exactly(plain: u64, tenths in 0..100_000_u64, unit in "(次播放|粉丝|个视频)?") {
            let decimal = format!("{}.{}", tenths / 10, tenths % 10);
            prop_assert_eq!(count(&format!("{plain}{unit}")), Some(plain));
            prop_assert_eq!(count(&format!("{tenths},000{unit}")), Some(tenths * 1000));
            prop_assert_eq!(count(&format!("{decimal}万{unit}")), Some(tenths * 1000));
            prop_assert_eq!(count(&format!("{decimal}亿{unit}")), Some(tenths * 10_000_000));
        }

        #[test]
        fn lengths_are_read_back_in_every_spelling(length in 0..400_000_u32) {
            let (minutes, seconds) = (length / 60, length % 60);
            let with_hours = format!("{}:{:02}:{seconds:02}", minutes / 60, minutes % 60);
            for text in [length.to_string(), format!("{minutes:02}:{seconds:02}"), with_hours] {
                prop_assert_eq!(duration(&text), Some(length));
            }
        }

        #[test]
        fn only_text_with_a_digit_gives_a_number(text in r"([0-9]{1,12}|[:.,万亿 -]|\PC){0,6}") {
            let is_number = count(&text).is_some() || duration(&text).is_some();
            prop_assert!(!is_number || text.contains(|c: char| c.is_ascii_digit()));
        }
    }
}
