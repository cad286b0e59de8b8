//! Input past a stated limit is refused, and input at it is not.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use reelkeep::{Error, api::Request};

use super::{
    lab::{Lab, item, rss},
    server::Reply,
};

const LIMIT: u64 = 16 << 20;

fn too_much() -> String {
    " ".repeat(LIMIT as usize + 1)
}

#[tokio::test]
async fn a_reply_that_never_ends_is_given_up_at_the_limit() {
    let lab = Lab::new().await;
    let endless = Reply::html(too_much()).stalling();
    let page = lab.web.serve("/page", endless.clone());
    lab.web.serve("/v", endless);
    for link in [&page, "http://haokan.test/v?vid=1"] {
        assert_eq!(lab.error(link).await, Error::ReplyTooLarge { limit: LIMIT });
    }
}

#[tokio::test]
async fn the_limit_on_a_reply_counts_its_size_after_decompression() {
    let lab = Lab::new().await;
    let gzipped = |text: String| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        let bytes = encoder.finish().unwrap();
        assert!(bytes.len() < 1 << 20);
        Reply::xml(bytes).header("content-encoding", "gzip")
    };
    let small = lab.web.serve("/small", gzipped(rss(&item("a"))));
    assert_eq!(lab.titles(&small).await, ["a"]);
    let large = lab.web.serve("/large", gzipped(rss(&too_much())));
    let refusal = Error::ReplyTooLarge { limit: LIMIT };
    assert_eq!(lab.error(&large).await, refusal);
}

#[tokio::test]
async fn ten_redirects_are_followed_and_no_more_within_a_host_or_between_hosts() {
    for hosts in [["a", "a"], ["a", "b"]] {
        let lab = Lab::new().await;
        let hop = |left: usize| format!("http://{}.test/{left}", hosts[left % 2]);
        lab.web.serve("/0", Reply::xml(rss(&item("a"))));
        for left in 1..=11 {
            (lab.web).serve(&format!("/{left}"), Reply::redirect(&hop(left - 1)));
        }
        let refusal = Error::TooManyRedirects { limit: 10 };
        assert_eq!(lab.error(&hop(11)).await, refusal);
        assert_eq!(lab.web.take_visits().len(), 11);
        assert_eq!(lab.titles(&hop(10)).await, ["a"]);
    }
}

#[tokio::test]
async fn a_short_link_that_leads_to_itself_is_given_up() {
    let lab = Lab::new().await;
    (lab.web).serve("/r/loop", Reply::redirect("https://mr.baidu.com/r/loop"));
    let error = lab.error("https://mr.baidu.com/r/loop").await;
    assert_eq!(error, Error::TooManyRedirects { limit: 10 });
}

#[tokio::test]
async fn text_and_files_past_the_limit_are_refused() {
    let lab = Lab::new().await;
    let (text, refusal) = (too_much(), Error::InputTooLarge { limit: LIMIT });
    assert_eq!(lab.error(&text).await, refusal);
    assert_eq!(lab.find_links(&text).await.unwrap_err(), refusal);
    let path = lab.write("large.txt", &text);
    let as_cookies = lab.set("cookies", path.to_str()).await;
    assert_eq!(as_cookies.unwrap_err(), refusal);
    let as_list = lab.ask(Request::ReadLinks { path }).await;
    assert_eq!(as_list.unwrap_err(), refusal);
    assert!(lab.find_links(&text[1..]).await.unwrap().links.is_empty());
}
