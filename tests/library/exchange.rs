use std::fs;

use reelkeep::{
    Error,
    api::{ExchangeFormat::*, Freshness, Mark, Request},
};
use reelkeep_site::Kind;
use serde_json::{Value, json};

use super::{
    counts, export, finish_queue, follow, history, import, keys, lived_in, locate, precious, put,
    saved_keys, sorted, with_saved,
};
use crate::support::Rig;

async fn exported(rig: &Rig) -> String {
    let path = rig.folder.path().join("export.jsonl");
    export(rig, &path, Backup).await.unwrap();
    fs::read_to_string(path).unwrap()
}

/// Goes on with the same site and output folder, in a home that knows nothing.
async fn move_home(rig: &mut Rig, name: &str) {
    rig.options = rig.options.clone().home(rig.folder.path().join(name));
    rig.restart().await;
}

fn backup_of(lines: &[Value]) -> String {
    let heading = json!({"reelkeep": {"format": 1, "made_at": "2026-01-01T00:00:00Z"}});
    let all = [&[heading], lines, &[json!({"end": {}})]].concat();
    all.iter().map(|line| format!("{line}\n")).collect()
}

fn saved_line(key: &str, root: impl serde::Serialize, path: &str) -> Value {
    json!({"saved": {
        "key": key, "video": null, "root": root, "path": path,
        "size": 5, "saved_at": "2026-01-01T00:00:00Z",
    }})
}

fn as_people_save_it(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into(),
        format!("\n{}", text.replace('\n', "  \n\n")).into(),
        text.trim_end().into(),
    ]
}

#[tokio::test]
async fn an_export_carries_everything_to_another_home_and_a_second_import_adds_nothing() {
    let (mut rig, [saved, queued]) = lived_in().await;
    let (before, file) = (precious(&rig).await, exported(&rig).await);
    move_home(&mut rig, "second").await;

    for expected in [(6, 0, 0), (0, 6, 0)] {
        assert_eq!(
            counts(&import(&rig, &file, Backup).await.unwrap()),
            expected
        );
        assert_eq!(precious(&rig).await, before);
    }
    saved.rename("改名");
    saved.publish(1);
    finish_queue(&rig).await;
    rig.get(&saved.link()).await;
    rig.assert_saved(&[saved.videos(), queued.videos()].concat());
    assert!(!rig.output().join("改名").exists());
}

#[tokio::test]
async fn importing_adds_to_what_is_there_and_queues_nothing_that_is_saved() {
    let (mut rig, [saved, queued]) = lived_in().await;
    let file = exported(&rig).await;
    move_home(&mut rig, "second").await;
    let own = rig.site.add_author("Bo", 1, 0);
    rig.get(&own.link()).await;
    rig.get(&queued.videos()[0].link).await;
    follow(&rig, &saved, |options| options.number = true).await;

    assert_eq!(
        counts(&import(&rig, file, Backup).await.unwrap()),
        (4, 2, 0)
    );
    let merged = precious(&rig).await;
    assert_eq!(merged["follows"][0][1]["number"], true);
    assert_eq!(merged["queue"].as_array().unwrap().len(), 1);
    finish_queue(&rig).await;
    let all = [saved.videos(), queued.videos(), own.videos()].concat();
    assert_eq!(saved_keys(&rig).await, sorted(keys(&all)));
    rig.assert_saved(&all);
}

#[tokio::test]
async fn a_course_goes_on_with_its_numbers_in_another_home() {
    let mut rig = Rig::new().await;
    let author = rig.site.add_author("Ann", 2, 0);
    rig.ended(rig.order(&author.link(), |order| order.number = true).await)
        .await;
    let file = exported(&rig).await;
    move_home(&mut rig, "second").await;
    import(&rig, file, Backup).await.unwrap();
    let new = author.publish(1).remove(0);
    rig.ended(rig.order(&author.link(), |order| order.number = true).await)
        .await;
    let file = locate(&rig, &new).await.unwrap();
    let name = file.file_name().unwrap().to_str().unwrap();
    assert!(name.trim_start_matches('0').starts_with("3 "), "{name}");
}

#[tokio::test]
async fn an_old_export_does_not_undo_a_relink() {
    let (rig, author) = with_saved(1).await;
    let (file, folder) = (exported(&rig).await, rig.folder.path().join("moved"));
    fs::rename(rig.output(), &folder).unwrap();
    rig.send(Request::Relink { folder }).await.unwrap();
    assert_eq!(
        counts(&import(&rig, file, Backup).await.unwrap()),
        (0, 1, 0)
    );
    locate(&rig, &author.videos()[0]).await.unwrap();
}

#[tokio::test]
async fn both_formats_are_read_however_an_editor_saved_them() {
    let mut rig = Rig::new().await;
    let lines = ["vimeo:1", "generic:第 2 课"].map(|key| saved_line(key, (), "a.mp4"));
    let samples = [
        (Backup, backup_of(&lines)),
        (
            Archive,
            "# mine\nvimeo 1\ngeneric 第 2 课\nvimeo\t1\n".into(),
        ),
    ];
    for (format, text) in samples {
        for (number, content) in as_people_save_it(&text).into_iter().enumerate() {
            move_home(&mut rig, &format!("{format:?}{number}")).await;
            import(&rig, content, format).await.unwrap();
            let expected = ["generic:第 2 课", "vimeo:1"].map(|key| key.parse().unwrap());
            assert_eq!(saved_keys(&rig).await, expected);
        }
    }
}

#[tokio::test]
async fn a_bad_line_is_named_and_nothing_is_imported() {
    let rig = Rig::new().await;
    let good = saved_line("vimeo:1", rig.output(), "a.mp4");
    let with = |bad: Value| backup_of(&[good.clone(), bad]).into_bytes();
    let whole = backup_of(std::slice::from_ref(&good));
    let cases = [
        (
            Backup,
            with(saved_line("vimeo:2", rig.output(), "../a.mp4")),
            3,
            "out of its root",
        ),
        (
            Backup,
            with(saved_line("vimeo:2", "videos", "a.mp4")),
            3,
            "absolute",
        ),
        (
            Backup,
            with(saved_line("2", rig.output(), "a.mp4")),
            3,
            "source:id",
        ),
        (
            Backup,
            with(json!({"saved": {"key": "vimeo:2"}})),
            3,
            "missing field",
        ),
        (
            Backup,
            whole.replace("{\"end\":{}}", "").into(),
            2,
            "cut short",
        ),
        (Backup, "youtube aqz-KE-bpKQ".into(), 1, "yt-dlp archive"),
        (Backup, whole.replace(":1,", ":1.0,").into(), 1, "1.0"),
        (Backup, vec![], 1, "Reelkeep backup"),
        (Archive, whole.into(), 1, "extractor"),
        (
            Archive,
            "vimeo 1\n\nhttps://example.org/v".into(),
            3,
            "extractor",
        ),
        (
            Archive,
            "vimeo 1\nyoutube aqz-KE-bpKQ watched".into(),
            2,
            "extractor",
        ),
        (
            Archive,
            b"vimeo 1\ngeneric \xb5\xda2\xbf\xce".into(),
            2,
            "UTF-8",
        ),
    ];
    for (format, content, number, cause) in cases {
        let error = import(&rig, content, format).await.unwrap_err();
        assert!(
            matches!(&error, Error::BadFile { line: Some(line), detail, .. }
                if *line == number && detail.contains(cause)),
            "{cause}: {error}"
        );
    }
    assert!(history(&rig).await.is_empty());
}

#[tokio::test]
async fn a_file_past_the_limit_or_from_a_newer_release_is_refused() {
    let rig = Rig::new().await;
    let newer = backup_of(&[]).replace("\"format\":1", "\"format\":99");
    let refused = import(&rig, newer, Backup).await;
    assert!(matches!(refused, Err(Error::NewerStore { found: 99, .. })));

    let (path, limit) = (put(&rig, "huge", ""), 256 << 20);
    fs::File::create(&path).unwrap().set_len(limit + 1).unwrap();
    for format in [Backup, Archive] {
        let refused = rig
            .send(Request::Import {
                path: path.clone(),
                format,
            })
            .await;
        assert_eq!(refused.err(), Some(Error::InputTooLarge { limit }));
    }
}

#[tokio::test]
async fn another_systems_paths_and_files_that_are_no_videos_are_never_opened() {
    let rig = Rig::new().await;
    put(&rig, "videos/run.sh", "hello");
    let foreign = if cfg!(windows) {
        "/videos"
    } else {
        "D:\\Videos"
    };
    let lines = [
        saved_line("vimeo:1", foreign, "a.mp4"),
        saved_line("vimeo:2", rig.output(), "run.sh"),
    ];
    assert_eq!(
        import(&rig, backup_of(&lines), Backup).await.unwrap().done,
        2
    );
    assert!(
        history(&rig)
            .await
            .iter()
            .all(|entry| entry.saved.file().is_none())
    );
}

#[tokio::test]
async fn an_archives_videos_are_marked_and_not_fetched() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("Ann", 3, 0);
    let videos = author.videos();
    let archive = format!("haokan {}\narchiveorg talks/Day 1.mp4\n", videos[0].id);
    assert_eq!(
        counts(&import(&rig, &archive, Archive).await.unwrap()),
        (2, 0, 0)
    );
    let rows = rig.list(&author.link(), Freshness::Cached).await.rows;
    assert_eq!((rows[0].mark, rows[1].mark), (Mark::Downloaded, Mark::None));
    rig.get(&author.link()).await;
    rig.assert_saved(&videos[1..]);
    assert_eq!(rig.site.count(Kind::Video), 2);

    let again = format!("haokan {}", videos[1].id);
    assert_eq!(
        counts(&import(&rig, again, Archive).await.unwrap()),
        (0, 1, 0)
    );
    locate(&rig, &videos[1]).await.unwrap();
}

#[tokio::test]
async fn exporting_onto_an_archive_loses_none_of_its_lines() {
    let (rig, author) = with_saved(1).await;
    let path = put(&rig, "archive.txt", "youtube aqz-KE-bpKQ\n");
    export(&rig, &path, Archive).await.unwrap();
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        format!("haokan {}\nyoutube aqz-KE-bpKQ\n", author.videos()[0].id)
    );

    let odd = "youtube aqz-KE-bpKQ\nSomething else\n";
    let refused = export(&rig, &put(&rig, "archive.txt", odd), Archive).await;
    assert!(matches!(refused, Err(Error::BadFile { line: Some(2), .. })));
    assert_eq!(fs::read_to_string(path).unwrap(), odd);
}

#[tokio::test]
async fn an_export_to_nowhere_names_the_path() {
    let rig = Rig::new().await;
    for target in [rig.folder.path().join("absent/export"), rig.home()] {
        let refused = export(&rig, &target, Backup).await;
        assert!(matches!(refused, Err(Error::File { path, .. }) if path == target));
    }
}

#[tokio::test]
async fn numbers_go_on_above_the_highest_that_an_import_brought() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("Ann", 1, 0);
    let of = format!("{}\nhaokan:{}", rig.output().display(), author.id());
    let lines = [
        json!({"reelkeep": {"format": 1, "made_at": "2026-06-01T00:00:00Z"}}),
        json!({"numbering": {"of": of, "numbers": {"width": 3, "given": {"haokan:7": 2}}}}),
        json!({"end": {}}),
    ];
    let backup = lines.map(|line| line.to_string()).join("\n");
    import(&rig, backup, Backup).await.unwrap();
    let batch = rig.order(&author.link(), |order| order.number = true).await;
    rig.ended(batch).await;
    let path = rig.files().into_keys().next().unwrap();
    assert!(path.starts_with("Ann/003 "), "{path}");
}
