//! Short ways to ask a parsed page.

use scraper::{ElementRef, Html, Selector};

/// The elements that match `css`, in the page's order.
pub(super) fn select<'a>(page: &'a Html, css: &'static str) -> Vec<ElementRef<'a>> {
    page.select(&Selector::parse(css).expect("a valid selector"))
        .collect()
}

/// The text of the first such element that has any.
pub(super) fn text_of(page: &Html, css: &'static str) -> Option<String> {
    select(page, css).into_iter().find_map(text_in)
}

pub(super) fn text_in(element: ElementRef) -> Option<String> {
    one_line(&element.text().collect::<String>())
}

/// With each run of white space as one space, unless nothing else is left.
pub(super) fn one_line(text: &str) -> Option<String> {
    let words: Vec<_> = text.split_ascii_whitespace().collect();
    Some(words.join(" ")).filter(|line| !line.trim().is_empty())
}
