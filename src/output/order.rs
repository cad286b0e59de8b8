//! Course order: 第2集 before 第10集, 第九课 before 第十二课, and 上, 中, 下.

use std::fmt::Write;

/// A key whose plain order is the course order of titles.
///
/// Case, width, spacing and punctuation do not count, and numbers count by value however written.
pub(crate) fn title_order(title: &str) -> String {
    let characters: Vec<char> = title.to_lowercase().chars().map(narrow).collect();
    let mut key = String::new();
    let same_number = |a: &char, b: &char| {
        a.is_ascii_digit() && b.is_ascii_digit() || numeral(*a).is_some() && numeral(*b).is_some()
    };
    for run in characters.chunk_by(same_number) {
        if let Some(digits) = number(run) {
            // 第3讲 belongs between 2讲 and 4讲.
            if key.ends_with('第') {
                key.pop();
            }
            let digits = digits.trim_start_matches('0');
            let _ = write!(key, "{:02}{digits}", digits.len().min(99));
            continue;
        }
        key.extend(match run[0] {
            // Unicode has them in the order 上, 下, 中.
            '中' => Some('下'),
            '下' => Some('中'),
            // Past U+FFFF the orders of UTF-8 and UTF-16 differ, and the window sorts by the latter.
            character => character
                .is_alphanumeric()
                .then(|| character.min('\u{fffd}')),
        });
    }
    key
}

fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        _ => character,
    }
}

/// The decimal digits of `run`, if it is a number.
fn number(run: &[char]) -> Option<String> {
    let counted_from = |one: char| Some((u32::from(run[0]) - u32::from(one) + 1).to_string());
    match run[0] {
        '0'..='9' => Some(run.iter().collect()),
        '①'..='⑳' => counted_from('①'),
        '⑴'..='⒇' => counted_from('⑴'),
        'ⅰ'..='ⅻ' => counted_from('ⅰ'),
        first => numeral(first).map(|_| chinese_number(run).to_string()),
    }
}

fn numeral(character: char) -> Option<u64> {
    Some(match character {
        '零' | '〇' => 0,
        '一' | '壹' => 1,
        '二' | '两' | '贰' => 2,
        '三' | '叁' => 3,
        '四' | '肆' => 4,
        '五' | '伍' => 5,
        '六' => 6,
        '七' | '柒' => 7,
        '八' | '捌' => 8,
        '九' | '玖' => 9,
        '十' => 10,
        '百' => 100,
        '千' => 1000,
        _ => return None,
    })
}

/// Reads both 一百零二 and 一〇二.
fn chinese_number(run: &[char]) -> u64 {
    let (mut total, mut digits) = (0_u64, 0_u64);
    for value in run.iter().copied().filter_map(numeral) {
        if value < 10 {
            digits = digits.saturating_mul(10).saturating_add(value);
        } else {
            total = total.saturating_add(digits.max(1).saturating_mul(value));
            digits = 0;
        }
    }
    total.saturating_add(digits)
}
