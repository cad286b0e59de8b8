use reelkeep_site::{Author, Kind, RouteFault, Site, Video};
use serde_json::Value;

use crate::client::{get, site_on_still_clock, video_route};

const ORDINARY: &str = "";
const SHORT: &str = "&video_type=haokan%7CtabhubVideo";

fn page(site: &Site, author: &Author, list: &str, cursor: &Value) -> Value {
    let cursor = cursor.to_string().replace('"', "");
    get(
        site,
        &format!(
            "/web/author/listall?app_id={}&ctime={cursor}&rn=20{list}",
            author.id()
        ),
    )
    .json()["data"]
        .take()
}

fn column(page: &Value, field: &str) -> Vec<String> {
    let rows = page["results"].as_array().unwrap();
    rows.iter()
        .map(|row| row["content"][field].as_str().unwrap().to_owned())
        .collect()
}

fn read_from(site: &Site, author: &Author, list: &str, mut cursor: Value) -> Vec<String> {
    let mut ids = Vec::new();
    loop {
        let mut page = page(site, author, list, &cursor);
        ids.extend(column(&page, "vid"));
        if page["has_more"] == false || page["has_more"] == 0 {
            return ids;
        }
        cursor = page["ctime"].take();
    }
}

fn ids(author: &Author, wanted: impl Fn(&Video) -> bool) -> Vec<String> {
    author
        .videos()
        .into_iter()
        .filter(wanted)
        .map(|video| video.id)
        .collect()
}

#[test]
fn both_lists_come_twenty_at_a_time_and_can_overlap() {
    let site = Site::start();
    let author = site.add_author("课堂", 45, 21);
    author.overlap(2);
    let ordinary = read_from(&site, &author, ORDINARY, "".into());
    let short = read_from(&site, &author, SHORT, "".into());
    assert_eq!(
        (ordinary.len(), short.len(), site.count(Kind::List)),
        (47, 21, 5)
    );
    assert_eq!(ordinary, ids(&author, |video| video.ordinary));
    assert_eq!(short, ids(&author, |video| video.short));
}

#[test]
fn the_author_pages_cursor_survives_new_and_removed_videos() {
    let site = Site::start();
    let author = site.add_author("a};</script>", 40, 0);
    let before = ids(&author, |_| true);
    let state = get(&site, &format!("/author/{}", author.id())).state("__PRELOADED_STATE__");
    assert_eq!(state["author_info"]["name"], "a};</script>");
    assert_eq!(column(&state["video"], "vid"), before[..16]);

    author.publish(3);
    site.edit(&before[15], |video| video.removed = true);
    assert_eq!(
        read_from(&site, &author, ORDINARY, state["video"]["ctime"].clone()),
        before[16..]
    );
}

#[test]
fn a_pinned_video_comes_once_and_before_new_ones() {
    let (site, _) = site_on_still_clock();
    let author = site.add_author("课堂", 30, 0);
    author.publish(25);
    let mut expected = ids(&author, |_| true);
    expected.rotate_right(1);
    site.edit(&expected[0], |video| video.pinned = true);
    assert_eq!(read_from(&site, &author, ORDINARY, "".into()), expected);
}

#[test]
fn dates_are_spelt_as_of_the_sites_clock() {
    let (site, _) = site_on_still_clock();
    let author = site.add_author("课堂", 9, 0);
    author.publish(1);
    assert_eq!(
        column(&page(&site, &author, ORDINARY, &"".into()), "publish_time").join(" "),
        "刚刚 昨天 前天 3天前 4天前 5天前 6天前 1周前 12月25日 12月24日"
    );
}

#[test]
fn a_list_can_repeat_its_cursor_or_end_early() {
    let site = Site::start();
    let author = site.add_author("课堂", 70, 0);
    site.set(|behaviour| behaviour.cursor_repeats_after = Some(20));
    let first = page(&site, &author, ORDINARY, &"".into());
    assert_eq!(
        page(&site, &author, ORDINARY, &first["ctime"])["ctime"],
        first["ctime"].to_string()
    );

    site.set(|behaviour| behaviour.lists_end_after = Some(0));
    assert!(read_from(&site, &author, ORDINARY, "".into()).is_empty());
}

#[test]
fn the_other_routes_answer_when_the_first_have_changed() {
    let site = Site::start();
    let author = site.add_author("课堂", 1, 0);
    let id = author.videos().remove(0).id;
    site.break_route(Kind::List, RouteFault::Changed);
    site.break_route(Kind::Video, RouteFault::Changed);
    assert!(page(&site, &author, ORDINARY, &"".into())["results"].is_null());
    assert!(get(&site, &video_route(&id)).json()["data"]["apiData"].is_null());

    let older = get(
        &site,
        &format!("/author/{}?_format=json&rn=16&ctime=0&_api=1", author.id()),
    )
    .json();
    assert_eq!(column(&older["data"]["video"], "vid"), [id.as_str()]);
    let landing = get(&site, &format!("/newspage/data/videolanding?nid=sv_{id}")).state("jsonData");
    assert_eq!(landing["curVideoMeta"]["id"], id);
    let info = get(&site, &format!("/haokan/ui-web/author/info?vid={id}")).json();
    assert_eq!(info["data"]["response"]["author"]["mthid"], author.id());
}

#[test]
fn a_short_link_redirects_to_its_target() {
    let site = Site::start();
    let target = site.add_author("课堂", 0, 0).link();
    let link = site.short_link(&target);
    let reply = get(&site, link.trim_start_matches("https://mr.baidu.com"));
    assert_eq!(
        (reply.status, reply.header("location")),
        (302, Some(target.as_str()))
    );
}
