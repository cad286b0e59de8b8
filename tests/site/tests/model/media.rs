use std::io::{Read, Write};
use std::time::Duration;

use reelkeep_site::Site;

use crate::client::{connect, get, get_with, site_on_still_clock, video_route};

/// Adds a video, and gives its id and the link to its best quality.
fn resolve_new_video(site: &Site) -> (String, String) {
    let id = site.add_author("课堂", 1, 0).videos().remove(0).id;
    let reply = get(site, &video_route(&id)).json();
    let best = &reply["data"]["apiData"]["curVideoMeta"]["clarityUrl"][3];
    assert_eq!(best["vodVideoHW"], "1080$$1920");
    (id, best["url"].as_str().unwrap().to_owned())
}

#[test]
fn media_are_whole_mp4s_that_differ_by_video() {
    let site = Site::start();
    site.set(|behaviour| behaviour.media_size = 600_000);
    let (id, url) = resolve_new_video(&site);
    let body = get(&site, &url).body;
    assert_eq!(body.len(), 600_000);
    assert_eq!(body, site.media(&id));
    assert_ne!(
        body[500_000..],
        site.media(&resolve_new_video(&site).0)[500_000..]
    );

    let (mut rest, mut boxes) = (&body[..], Vec::new());
    while let Some(size) = rest.first_chunk() {
        boxes.push(str::from_utf8(&rest[4..8]).unwrap());
        rest = &rest[u32::from_be_bytes(*size) as usize..];
    }
    assert_eq!(
        (boxes, rest.len()),
        (vec!["ftyp", "moov", "free", "mdat", "free"], 0)
    );
}

#[test]
fn a_range_is_honoured_until_the_file_changes() {
    let site = Site::start();
    let (id, url) = resolve_new_video(&site);
    let if_range = format!("If-Range: {}", get(&site, &url).header("etag").unwrap());
    let part = get_with(&site, &url, &["Range: bytes=100-9999", &if_range]);
    assert_eq!(
        (part.status, part.header("content-range")),
        (206, Some("bytes 100-9999/65536"))
    );
    assert_eq!(part.body, site.media(&id)[100..10_000]);
    assert_eq!(get_with(&site, &url, &["Range: bytes=65536-"]).status, 416);

    site.edit(&id, |video| video.revision += 1);
    assert_eq!(
        get_with(&site, &url, &["Range: bytes=100-", &if_range]).status,
        200
    );
}

#[test]
fn an_altered_or_expired_link_is_forbidden() {
    let (site, wait) = site_on_still_clock();
    let (_, url) = resolve_new_video(&site);
    assert_eq!(get(&site, &url.replace("1080.mp4", "720.mp4")).status, 403);
    wait(Duration::from_mins(179));
    assert_eq!(get(&site, &url).status, 200);
    wait(Duration::from_mins(1));
    assert_eq!(get(&site, &url).status, 403);
}

#[test]
fn a_connection_drops_at_the_chosen_byte() {
    let site = Site::start();
    let (id, url) = resolve_new_video(&site);
    site.set(|behaviour| behaviour.drop_after = Some(5000));
    assert_eq!(get(&site, &url).body, site.media(&id)[..5000]);
}

#[test]
fn a_stalled_reply_goes_on_when_released() {
    let site = Site::start();
    let (id, url) = resolve_new_video(&site);
    site.set(|behaviour| behaviour.stall_after = Some(5000));
    let mut connection = connect(&site).unwrap();
    write!(connection, "GET {url} HTTP/1.0\r\n\r\n").unwrap();
    let mut received = vec![0; 5000];
    connection.read_exact(&mut received).unwrap();
    site.set(|behaviour| behaviour.stall_after = None);
    connection.read_to_end(&mut received).unwrap();
    assert!(received.ends_with(&site.media(&id)));
}
