use std::{collections::BTreeMap, fs};

use quick_xml::{Reader, escape::unescape, events::Event};
use reelkeep_site::{Author, Kind, RouteFault};
use serde_json::{Value, json};

use super::{locate, put, with_saved};
use crate::support::Rig;

/// An engine that writes every sidecar, and an author with one video.
async fn writing_all(template: &str) -> (Rig, Author) {
    let switches = ["write_cover", "write_info", "write_nfo"].map(|name| (name, "true"));
    let rig = Rig::with(&[&switches[..], &[("template", template)]].concat()).await;
    let author = rig.site.add_author("Ann", 1, 0);
    rig.site
        .edit(&author.videos()[0].id, |video| video.title = "Go".into());
    (rig, author)
}

fn names(rig: &Rig) -> String {
    Vec::from_iter(rig.files().into_keys()).join(" ")
}

/// The root's name, and the text of each element in it.
fn parse(nfo: &[u8]) -> (String, BTreeMap<String, String>) {
    let text = str::from_utf8(nfo).unwrap();
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
    let mut reader = Reader::from_str(text);
    let (mut root, mut fields) = (None, BTreeMap::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if root.is_none() => root = Some(tag.name().0.to_string()),
            Event::Start(tag) => {
                let span = reader.read_to_end(tag.name()).unwrap();
                let raw = &text[span.start as usize..span.end as usize];
                assert!(!raw.contains('<'), "{raw}");
                fields.insert(tag.name().0.to_string(), unescape(raw).unwrap().into());
            }
            Event::Eof => return (root.unwrap(), fields),
            _ => {}
        }
    }
}

#[tokio::test]
async fn by_default_there_is_only_the_video_dated_when_it_was_published() {
    let (rig, author) = with_saved(1).await;
    rig.assert_saved(&author.videos());
    let video = &author.videos()[0];
    let file = locate(&rig, video).await.unwrap();
    assert_eq!(
        file.metadata().unwrap().modified().unwrap(),
        std::time::SystemTime::from(video.published)
    );
    assert_eq!(rig.site.count(Kind::Picture), 0);
}

#[tokio::test]
async fn a_media_centre_gets_an_episode_with_its_cover_in_a_show_with_its_poster() {
    let (rig, author) = writing_all("{author}/{title}.{ext}").await;
    rig.get(&author.link()).await;
    assert_eq!(
        names(&rig),
        "Ann/Go-thumb.jpg Ann/Go.info.json Ann/Go.mp4 Ann/Go.nfo Ann/poster.jpg Ann/tvshow.nfo"
    );
    let (files, video) = (rig.files(), &author.videos()[0]);
    assert!(files["Ann/poster.jpg"] == include_bytes!("../site/assets/avatar.jpg"));
    assert!(files["Ann/Go-thumb.jpg"] == include_bytes!("../site/assets/cover-01.jpg"));

    let (root, episode) = parse(&files["Ann/Go.nfo"]);
    assert_eq!(root, "episodedetails");
    assert_eq!(
        ["title", "showtitle", "aired", "uniqueid"].map(|tag| &*episode[tag]),
        ["Go", "Ann", "2026-06-09", &video.id]
    );
    let (root, show) = parse(&files["Ann/tvshow.nfo"]);
    assert_eq!((&*root, &*show["title"]), ("tvshow", "Ann"));
    let info: Value = serde_json::from_slice(&files["Ann/Go.info.json"]).unwrap();
    let fields = [
        "id",
        "extractor",
        "uploader",
        "upload_date",
        "timestamp",
        "duration",
    ];
    assert_eq!(
        json!(fields.map(|name| &info[name])),
        json!([
            video.id,
            "haokan",
            "Ann",
            "20260609",
            video.published.as_second(),
            video.duration
        ])
    );
}

#[tokio::test]
async fn a_video_that_came_by_its_own_link_is_in_a_show_too() {
    let (rig, author) = writing_all("{author}/{title}.{ext}").await;
    rig.get(&author.videos()[0].link).await;
    assert!(names(&rig).contains("Ann/tvshow.nfo"), "{}", names(&rig));
}

#[tokio::test]
async fn a_folder_that_authors_may_share_is_no_show() {
    let (rig, author) = writing_all("Annals/{title}.{ext}").await;
    rig.get(&author.link()).await;
    assert_eq!(
        names(&rig),
        "Annals/Go-thumb.jpg Annals/Go.info.json Annals/Go.mp4 Annals/Go.nfo"
    );
}

#[tokio::test]
async fn markup_in_a_title_or_name_stays_text_and_a_long_name_leaves_room() {
    let (rig, author) = writing_all("{author}/{title} [{id}].{ext}").await;
    let title = format!(
        "</title><plot>x</plot> ]]> \"a\" & b\u{1b}c{}",
        "长".repeat(120)
    );
    rig.site
        .edit(&author.videos()[0].id, |video| video.title = title.clone());
    author.rename("<b>Ann</b> & \"Bo\"");
    rig.get(&author.link()).await;

    let files = rig.files();
    assert_eq!(files.len(), 6, "{}", names(&rig));
    let ending = |suffix| {
        files
            .iter()
            .find(|(name, _)| name.ends_with(suffix))
            .unwrap()
            .1
    };
    let (_, episode) = parse(ending("].nfo"));
    assert_eq!(episode["title"], title.replace('\u{1b}', " "));
    assert_eq!(parse(ending("tvshow.nfo")).1["title"], author.name());
    let info: Value = serde_json::from_slice(ending(".info.json")).unwrap();
    assert_eq!(info["uploader"], author.name());
}

#[tokio::test]
async fn sidecars_that_fail_lose_neither_the_video_nor_the_persons_own_files() {
    let (rig, author) = writing_all("{author}/{title}.{ext}").await;
    rig.site.break_route(Kind::Picture, RouteFault::Failing);
    put(&rig, "videos/Ann/tvshow.nfo", "my own");
    fs::create_dir(rig.output().join("Ann/Go.info.json")).unwrap();

    assert_eq!(rig.get(&author.link()).await.account.saved, 1);
    assert_eq!(names(&rig), "Ann/Go.mp4 Ann/Go.nfo Ann/tvshow.nfo");
    assert_eq!(rig.files()["Ann/tvshow.nfo"], b"my own");
    assert!(rig.files()["Ann/Go.mp4"] == rig.site.media(&author.videos()[0].id));
}

#[tokio::test]
async fn a_video_is_recorded_before_its_cover_arrives() {
    let (mut rig, author) = writing_all("{title}.{ext}").await;
    rig.site.break_route(Kind::Picture, RouteFault::Held);
    rig.order(&author.link(), |_| ()).await;
    let asked = async || (rig.site.count(Kind::Picture) > 0).then_some(());
    crate::support::eventually("the cover to be asked for", asked).await;
    rig.restart().await;
    assert_eq!(
        locate(&rig, &author.videos()[0]).await,
        Ok(rig.output().join("Go.mp4"))
    );
}
