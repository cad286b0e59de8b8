//! Copies and playlists.

use std::{fs, path::Path};

use reelkeep::{
    Error, Result,
    api::{Event, Request, Tally},
};
use reelkeep_site::Video;

use super::{counts, keys, locate, put, with_saved};
use crate::support::{Rig, eventually, files_in};

async fn copy(rig: &Rig, videos: &[Video], folder: &Path) -> Result<Tally> {
    let (videos, folder) = (keys(videos), folder.into());
    rig.call(Request::CopyTo { videos, folder }).await
}

async fn playlist(rig: &Rig, videos: &[Video], path: &Path) -> (Tally, Vec<String>) {
    let request = Request::WritePlaylist {
        videos: keys(videos),
        path: path.into(),
    };
    let tally = rig.call(request).await.unwrap();
    (
        tally,
        fs::read_to_string(path)
            .unwrap()
            .lines()
            .map(Into::into)
            .collect(),
    )
}

#[tokio::test]
async fn copies_are_exact_and_dated_made_once_and_cost_no_request() {
    let rig = Rig::new().await;
    rig.site.set(|site| site.media_size = 5 << 20);
    let author = rig.site.add_author("Ann", 2, 0);
    rig.get(&author.link()).await;
    rig.site.clear_requests();
    let stick = tempfile::tempdir().unwrap();
    for expected in [(2, 0, 0), (0, 2, 0)] {
        let tally = copy(&rig, &author.videos(), stick.path()).await.unwrap();
        assert_eq!(counts(&tally), expected);
        assert!(files_in(stick.path()) == files_in(&rig.output().join("Ann")));
    }
    assert!(rig.site.requests().is_empty());
    let video = &author.videos()[0];
    let file = locate(&rig, video).await.unwrap();
    let copied = stick
        .path()
        .join(file.file_name().unwrap())
        .metadata()
        .unwrap();
    assert_eq!(
        copied.modified().unwrap(),
        std::time::SystemTime::from(video.published)
    );
}

#[tokio::test]
async fn a_copy_tells_how_far_it_is_as_each_file_begins() {
    let (rig, author) = with_saved(3).await;
    let videos = author.videos();
    fs::remove_file(locate(&rig, &videos[1]).await.unwrap()).unwrap();
    let stick = tempfile::tempdir().unwrap();
    let mut events = rig.events();
    copy(&rig, &videos, stick.path()).await.unwrap();

    let mut told = Vec::new();
    while let Ok(event) = events.try_recv() {
        if let Event::Copying { progress } = event {
            assert_eq!(progress.folder, stick.path());
            told.push((progress.done, progress.total));
        }
    }
    assert_eq!(told, [(0, 3), (2, 3)]);
}

#[tokio::test]
async fn a_copy_overwrites_nothing_and_a_missing_file_stops_no_other() {
    let (rig, author) = with_saved(2).await;
    let videos = author.videos();
    fs::remove_file(locate(&rig, &videos[0]).await.unwrap()).unwrap();
    let file = locate(&rig, &videos[1]).await.unwrap();
    let stem = file.file_stem().unwrap().to_str().unwrap();
    let content = fs::read(&file).unwrap();
    let mut theirs = content.clone();
    *theirs.last_mut().unwrap() ^= 1;
    put(&rig, &format!("stick/{stem}.mp4"), &theirs);

    let stick = rig.folder.path().join("stick");
    let tally = copy(&rig, &videos, &stick).await.unwrap();
    assert_eq!(counts(&tally), (1, 0, 1));
    assert_eq!(tally.problems[0].link, videos[0].title);
    assert!(matches!(tally.problems[0].error, Error::FileMissing { .. }));
    assert_eq!(
        counts(&copy(&rig, &videos, &stick).await.unwrap()),
        (0, 1, 1)
    );
    let expected = [
        (format!("{stem}.mp4"), theirs),
        (format!("{stem} (2).mp4"), content),
    ];
    assert!(files_in(&stick) == expected.into());
}

#[tokio::test]
async fn quitting_during_a_copy_leaves_nothing_half_written() {
    let (rig, author) = with_saved(1).await;
    let videos = author.videos();
    let file = fs::File::options()
        .write(true)
        .open(locate(&rig, &videos[0]).await.unwrap());
    let size = 256 << 20;
    file.unwrap().set_len(size).unwrap();
    let stick = tempfile::tempdir().unwrap();
    let entries = || fs::read_dir(stick.path()).unwrap().flatten();
    let quit = async {
        eventually("the copy to begin", async || entries().next()).await;
        rig.shutdown().await;
    };
    let _ = tokio::join!(copy(&rig, &videos, stick.path()), quit);
    // On a disk that copies by reference, the copy may have been whole first.
    assert!(entries().all(|entry| entry.metadata().unwrap().len() == size));
}

#[tokio::test]
async fn an_unplugged_stick_is_not_made_anew() {
    let (rig, author) = with_saved(1).await;
    let stick = rig.folder.path().join("stick");
    let refused = copy(&rig, &author.videos(), &stick).await;
    assert!(matches!(refused, Err(Error::File { .. })) && !stick.exists());
}

#[tokio::test]
async fn a_playlist_keeps_the_order_and_is_relative_where_it_can_be() {
    let (rig, author) = with_saved(3).await;
    let mut videos = author.videos();
    videos.swap(0, 1);
    fs::remove_file(locate(&rig, &videos[2]).await.unwrap()).unwrap();
    for (folder, is_absolute) in [(rig.output(), false), (rig.home(), true)] {
        let (tally, lines) = playlist(&rig, &videos, &folder.join("course.m3u8")).await;
        assert_eq!(
            (counts(&tally), &*lines[0], lines.len()),
            ((2, 0, 1), "#EXTM3U", 5)
        );
        for (video, entry) in videos.iter().zip(lines[1..].chunks(2)) {
            assert_eq!(
                entry[0],
                format!("#EXTINF:{},{}", video.duration, video.title)
            );
            assert_eq!(Path::new(&entry[1]).is_absolute(), is_absolute);
            assert_eq!(Ok(folder.join(&entry[1])), locate(&rig, video).await);
        }
    }
}

#[tokio::test]
async fn a_title_adds_no_line_to_a_playlist_and_hides_no_file() {
    let rig = Rig::with(&[("template", "{title}.{ext}")]).await;
    let videos = rig.site.add_author("Ann", 1, 0).videos();
    let title = "#1\r\n#EXTVLCOPT:start-time=9\u{2028}other.mp4\u{1b}[2J";
    rig.site
        .edit(&videos[0].id, |video| video.title = title.into());
    rig.get(&videos[0].link).await;

    let (_, lines) = playlist(&rig, &videos, &rig.output().join("list.m3u")).await;
    assert_eq!(lines.len(), 3);
    assert!(
        !lines.concat().contains(['\r', '\u{2028}', '\u{1b}']),
        "{lines:?}"
    );
    assert!(lines[1].contains("start-time=9"));
    assert!(!lines[2].starts_with('#') && rig.output().join(&lines[2]).is_file());
}
