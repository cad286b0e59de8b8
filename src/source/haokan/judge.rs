//! Tells a refusal from an answer.

use reqwest::StatusCode;
use scraper::Html;
use serde_json::Value;

use super::reply::{LANDING_STATE, PAGE_STATE, assigned, errno};
use crate::{
    net::{Judgement, Site, SiteReply},
    source::html::{select, text_of},
};

const NO_VALID_COOKIE: u64 = 101_007;
const CHECK_SCRIPT: &str = "mkdcheck";
const CHECK_TITLES: [&str; 2] = ["百度安全验证", "好看安全验证"];

pub(super) fn judge(reply: &SiteReply) -> Judgement {
    let text = reply.text();
    let to_check = reply
        .redirect()
        .filter(|target| target.host_str() == Some("wappass.baidu.com"));
    if let Some(check) = to_check {
        return Judgement::Refused { check: Some(check) };
    }
    match serde_json::from_str::<Value>(&text) {
        Ok(json) if errno(&json) == NO_VALID_COOKIE => return Judgement::NeedsCookie,
        Err(_) if is_check_page(&text) => {
            return Judgement::Refused {
                check: Some(reply.url.clone()),
            };
        }
        _ => {}
    }
    match reply.status {
        StatusCode::FORBIDDEN | StatusCode::PRECONDITION_FAILED => {
            Judgement::Refused { check: None }
        }
        _ => (Site::at(&reply.url).judge)(reply),
    }
}

/// Looks at the page's structure, as a video or an author may be called anything.
fn is_check_page(text: &str) -> bool {
    if !text.contains(CHECK_SCRIPT) && !CHECK_TITLES.iter().any(|title| text.contains(title)) {
        return false;
    }
    let page = Html::parse_document(text);
    let loads_check = select(&page, "script[src]")
        .into_iter()
        .filter_map(|script| script.attr("src")?.split('?').next())
        .any(|path| path.contains(CHECK_SCRIPT));
    let has_content = [PAGE_STATE, LANDING_STATE]
        .iter()
        .any(|global| assigned(text, global).is_some());
    let titled = text_of(&page, "title").is_some_and(|title| CHECK_TITLES.contains(&&*title));
    loads_check || (titled && !has_content)
}
