//! Relinking and adopting.

use std::fs;

use reelkeep::{
    Error,
    api::{ExchangeFormat::Archive, Freshness, Request, Tally},
};

use super::{counts, history, import, keys, locate, put, saved_keys, sorted, with_saved};
use crate::support::Rig;

async fn relink(rig: &Rig, folder: &str) -> (u64, u64, usize) {
    let folder = rig.folder.path().join(folder);
    counts(&rig.call(Request::Relink { folder }).await.unwrap())
}

async fn adopt(rig: &Rig, folder: &str) -> Tally {
    let folder = rig.folder.path().join(folder);
    rig.call(Request::Adopt { folder }).await.unwrap()
}

#[tokio::test]
async fn moved_and_renamed_files_are_found_by_id_and_broken_copies_are_not() {
    let (rig, author) = with_saved(4).await;
    let before = history(&rig).await;
    let videos = author.videos();
    let [a, b, c, d] = [0, 1, 2, 3].map(|place| &videos[place].id);
    fs::remove_dir_all(rig.output()).unwrap();
    let media = |id| rig.site.media(id);
    put(&rig, &format!("new/0 [{a}].mp4"), &media(a)[..9000]);
    let first = put(&rig, &format!("new/deep/er/mine [{a}].mp4"), media(a));
    let second = put(&rig, &format!("new/lesson_{b}_final.MP4"), media(b));
    put(&rig, &format!("new/[{c}].mp4"), &media(c)[..9000]);
    put(&rig, &format!("new/[{c}].mkv"), "<html>Not found</html>");
    put(&rig, &format!("new/9{d}.mp4"), media(d));

    assert_eq!(relink(&rig, "new").await, (2, 2, 0));
    assert_eq!(locate(&rig, &videos[0]).await, Ok(first));
    assert_eq!(locate(&rig, &videos[1]).await, Ok(second));
    for (now, then) in history(&rig).await.iter().zip(before) {
        assert_eq!(
            (&now.saved.video, now.saved.saved_at),
            (&then.saved.video, then.saved.saved_at)
        );
    }
}

#[tokio::test]
async fn files_without_an_id_are_found_by_name_and_size() {
    let rig = Rig::with(&[("template", "{title}.{ext}")]).await;
    let author = rig.site.add_author("Ann", 2, 0);
    rig.get(&author.link()).await;
    fs::rename(rig.output(), rig.folder.path().join("new")).unwrap();
    assert_eq!(relink(&rig, "new").await, (2, 0, 0));
    for video in author.videos() {
        let file = locate(&rig, &video).await.unwrap();
        assert!(fs::read(file).unwrap() == rig.site.media(&video.id));
    }
}

#[tokio::test]
async fn relinking_leaves_a_file_that_is_in_its_place() {
    let (rig, author) = with_saved(1).await;
    let video = &author.videos()[0];
    let file = locate(&rig, video).await;
    put(
        &rig,
        &format!("copy/[{}].mp4", video.id),
        rig.site.media(&video.id),
    );
    assert_eq!(relink(&rig, "copy").await, (0, 0, 0));
    assert_eq!(locate(&rig, video).await, file);
}

#[tokio::test]
async fn an_archives_videos_get_their_files_but_not_yt_dlps_leftovers() {
    let rig = Rig::new().await;
    let media = rig
        .site
        .media(&rig.site.add_author("Ann", 1, 0).videos()[0].id);
    let archive = "youtube aqz-KE-bpKQ\nyoutube eRsGyueVLvQ\nyoutube R6MlUcmOul8";
    import(&rig, archive, Archive).await.unwrap();
    let file = put(&rig, "old/Bunny [aqz-KE-bpKQ].mp4", &media);
    put(&rig, "old/Sintel [eRsGyueVLvQ].f137.mp4", &media);
    put(&rig, "old/Steel [R6MlUcmOul8].mp4", &media[..9000]);
    assert_eq!(relink(&rig, "old").await, (1, 0, 0));
    let files = history(&rig)
        .await
        .into_iter()
        .filter_map(|entry| entry.saved.file());
    assert_eq!(Vec::from_iter(files), [file]);
}

#[tokio::test]
async fn a_scripts_files_are_adopted_by_id_or_by_a_title_that_only_one_video_has() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("Ann", 7, 0);
    let videos = author.videos();
    let titles = [
        "One",
        "Why? A/B: 第2课",
        "Twice",
        "Twice",
        "Cut",
        "Page",
        "Longer title",
    ];
    for (video, title) in videos.iter().zip(titles) {
        rig.site.edit(&video.id, |video| video.title = title.into());
    }
    rig.list(&author.link(), Freshness::Cached).await;
    let media = |place: usize| rig.site.media(&videos[place].id);
    put(&rig, &format!("old/Ann/{}.mp4", videos[0].id), media(0));
    put(&rig, "old/Why_ A_B_ 第2课.mp4", media(1));
    put(&rig, "old/Twice.mp4", media(2));
    put(&rig, "old/Cut.mp4", &media(4)[..9000]);
    put(&rig, "old/Page.mp4", "<html>Sign in</html>");
    put(&rig, "old/Longer.mp4", media(6));
    put(&rig, "old/Longer title.jpg", media(6));
    let untouched = crate::support::files_in(&rig.folder.path().join("old"));

    let tally = adopt(&rig, "old").await;
    assert_eq!(counts(&tally), (2, 2, 2));
    for (name, cause) in [("Cut.mp4", "cut short"), ("Page.mp4", "not a video")] {
        let problem = tally.problems.iter().find(|problem| problem.link == name);
        assert!(problem.unwrap().error.to_string().contains(cause));
    }
    assert_eq!(saved_keys(&rig).await, sorted(keys(&videos[..2])));
    assert_eq!(adopt(&rig, "old").await.done, 0);
    rig.get(&author.link()).await;
    rig.assert_saved(&videos[2..]);
    assert!(crate::support::files_in(&rig.folder.path().join("old")) == untouched);
}

#[tokio::test]
async fn one_videos_file_is_not_adopted_for_another_of_the_same_title() {
    let rig = Rig::with(&[("template", "{title}.{ext}")]).await;
    let [ann, bo] = ["Ann", "Bo"].map(|name| rig.site.add_author(name, 1, 0));
    rig.get(&ann.videos()[0].link).await;
    rig.list(&bo.link(), Freshness::Cached).await;
    assert_eq!(ann.videos()[0].title, bo.videos()[0].title);
    assert_eq!(adopt(&rig, "videos").await.done, 0);

    fs::rename(rig.output(), rig.folder.path().join("moved")).unwrap();
    assert_eq!(adopt(&rig, "moved").await.done, 0);
}

#[tokio::test]
async fn a_folder_that_is_not_there_is_named() {
    let rig = Rig::new().await;
    let absent = rig.folder.path().join("absent");
    let folder = || absent.clone();
    for request in [
        Request::Relink { folder: folder() },
        Request::Adopt { folder: folder() },
    ] {
        assert!(matches!(rig.send(request).await, Err(Error::File { path, .. }) if path == absent));
    }
}
