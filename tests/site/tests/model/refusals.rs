use std::time::Duration;

use reelkeep_site::{Ban, Refusal, Site, VideoFault};

use crate::client::{connect, get, get_with, site_on_still_clock, video_route};

const LIST: &str = "/web/author/listall?app_id=1";

#[test]
fn json_routes_need_a_cookie_that_has_not_expired() {
    let site = Site::start();
    let page = format!("/author/{}", site.add_author("课堂", 1, 0).id());
    assert_eq!(get_with(&site, LIST, &[]).json()["errno"], 101_007);
    let cookie = get_with(&site, &page, &[]).cookie().unwrap();
    assert_eq!(get_with(&site, LIST, &[&cookie]).json()["errno"], 0);

    site.expire_cookies();
    site.set(|behaviour| behaviour.author_page_sets_cookie = false);
    assert_eq!(get_with(&site, LIST, &[&cookie]).json()["errno"], 101_007);
    assert_eq!(get_with(&site, &page, &[]).cookie(), None);
    let renewed = get_with(&site, "/", &[]).cookie().unwrap();
    assert_eq!(get_with(&site, LIST, &[&renewed]).json()["errno"], 0);
}

#[test]
fn a_ban_starts_and_ends_by_count() {
    let site = Site::start();
    site.refuse(
        Ban::new(Refusal::Status(429))
            .after(1)
            .for_requests(2)
            .retry_after(30),
    );
    let replies = [(); 4].map(|()| get(&site, LIST));
    assert_eq!(replies[1].header("retry-after"), Some("30"));
    assert_eq!(replies.map(|reply| reply.status), [200, 429, 429, 200]);
}

#[test]
fn a_burst_earns_a_ban_that_ends_by_the_clock() {
    let (site, wait) = site_on_still_clock();
    site.set(|behaviour| behaviour.min_gap = Duration::from_secs(3));
    for seconds in [0, 3, 2, 7199, 3] {
        wait(Duration::from_secs(seconds));
        get(&site, LIST);
        get(&site, "/favicon.ico");
    }
    let refused: Vec<_> = site
        .site_requests()
        .iter()
        .map(|request| request.refused)
        .collect();
    assert_eq!(refused, [false, false, true, true, false]);
    assert_eq!(site.burst_bans(), 1);
}

#[test]
fn passing_the_check_lets_only_that_visitor_through_that_ban() {
    let site = Site::start();
    let is_checked = |headers: &[&str]| get_with(&site, "/", headers).text().contains("mkdcheck");
    site.refuse(Refusal::Slider);
    let cookie = get(&site, "/check/pass").cookie().unwrap();
    assert!(is_checked(&[]));
    assert!(!is_checked(&[&cookie]));
    site.refuse(Refusal::Slider);
    assert!(is_checked(&[&cookie]));
}

#[test]
fn one_video_can_be_refused_while_the_site_is_well() {
    let site = Site::start();
    let videos = site.add_author("课堂", 2, 0).videos();
    site.edit(&videos[0].id, |video| {
        video.fault = Some(VideoFault::Refused(Refusal::Wappass))
    });
    let refusal = get(&site, &video_route(&videos[0].id));
    assert!(
        refusal
            .header("location")
            .unwrap()
            .starts_with("https://wappass.baidu.com/")
    );
    assert_eq!(get(&site, &video_route(&videos[1].id)).json()["errno"], 0);
}

#[test]
fn the_site_comes_back_on_the_same_port() {
    let site = Site::start();
    assert_eq!(get(&site, "/").status, 200);
    site.go_offline();
    assert!(connect(&site).is_err());
    site.go_online();
    assert_eq!(get(&site, "/").status, 200);
}
