//! The names that files get, from titles and authors as sites really give them.

use std::{collections::BTreeSet, fs};

use fastrand::Rng;
use unicode_segmentation::UnicodeSegmentation;

use super::*;

const DEFAULT: &str = "{author}/{date} {title} [{id}].{ext}";
const FAMILY: &str = "👨‍👩‍👧‍👦";

/// Saves one author's videos of these titles, checks them, and gives their paths in that order.
async fn paths(rig: &Rig, template: &str, author: &str, titles: &[&str]) -> Vec<String> {
    let author = rig.site.add_author(author, titles.len(), 0);
    rig.site.set(|site| site.media_size = 0);
    for (video, &title) in author.videos().iter().zip(titles) {
        rig.site.edit(&video.id, |video| video.title = title.into());
    }
    let link = author.link();
    let order = rig.order(&link, |order| {
        order.template = Some(template.into());
    });
    let batch = rig.ended(order.await).await;
    let jobs = rig.jobs(batch.id).await;
    assert_eq!(batch.account.saved, titles.len() as u64, "{jobs:?}");
    let files = rig.files();
    let path_of = |video: &reelkeep_site::Video| {
        let content = rig.site.media(&video.id);
        let found = files.iter().find(|(_, file)| **file == content);
        let (path, _) = found.expect("the video is inside the output folder");
        assert_portable(rig, path);
        path.replace(&video.id, "ID")
    };
    author.videos().iter().map(path_of).collect()
}

fn assert_portable(rig: &Rig, path: &str) {
    let longest_sidecar = path.replace(".mp4", "-thumb.jpg");
    let full = rig.output().join(&longest_sidecar);
    let units = full.to_str().unwrap().encode_utf16().count();
    assert!(units < 260, "{path:?} takes {units} units");
    for name in longest_sidecar.split('/').chain(path.split('/')) {
        let is_barred = |c: char| c.is_control() || "<>:\"\\|?*\u{202e}\u{2066}".contains(c);
        let device = name.split('.').next().unwrap().trim_end().to_uppercase();
        assert!(
            (1..=255).contains(&name.len())
                && !name.contains(is_barred)
                && name.trim_matches(['.', ' ']) == name
                && !["CON", "NUL", "AUX", "PRN", "COM1", "LPT¹"].contains(&&*device),
            "{name:?} in {path:?}"
        );
    }
}

#[tokio::test]
async fn awkward_titles_become_names_that_every_system_takes() {
    let cases = [
        ("CON", "_CON.mp4"),
        ("nul.x", "_nul.x.mp4"),
        ("机器..", "机器.mp4"),
        ("a/b\\c", "a_b_c.mp4"),
        ("../../up", "_.._up.mp4"),
        ("..", "ID.mp4"),
        ("?:*", "？：_.mp4"),
        ("", "ID.mp4"),
        (".hidden", "hidden.mp4"),
        ("one\ttwo\n three\u{7}", "one two three.mp4"),
        ("left\u{202e}4pm.exe", "left4pm.exe.mp4"),
        ("{id} & =1+1", "{id} & =1+1.mp4"),
    ];
    let rig = Rig::new().await;
    let found = paths(&rig, "{title}.{ext}", "作者", &cases.map(|case| case.0)).await;
    assert_eq!(found, cases.map(|case| case.1));
}

#[tokio::test]
async fn an_awkward_author_gets_a_folder_inside_the_output_folder() {
    let rig = Rig::new().await;
    for (author, path) in [
        ("..", "ID.mp4"),
        ("/etc", "_etc/ID.mp4"),
        ("aux", "_aux/ID.mp4"),
        ("机器..", "机器/ID.mp4"),
        ("C:", "C：/ID.mp4"),
    ] {
        let found = paths(&rig, "{author}/{id}.{ext}", author, &["x"]).await;
        assert_eq!(found, [path]);
    }
}

#[tokio::test]
async fn a_long_title_is_cut_between_characters_and_keeps_its_id_and_sidecars() {
    let rig = Rig::with(&[("write_info", "true"), ("write_cover", "true")]).await;
    let characters = ["围", "😀", FAMILY, "e\u{301}", "x"];
    let titles = characters.map(|character| character.repeat(300));
    let titles = titles.each_ref().map(String::as_str);
    let found = paths(&rig, DEFAULT, &"长".repeat(120), &titles).await;
    for (path, character) in found.iter().zip(characters) {
        let (_, rest) = path.split_once(' ').unwrap();
        let title = rest.strip_suffix(" [ID].mp4").unwrap();
        assert!(title.len() > 100 && title.graphemes(true).all(|it| it == character));
    }
    let folders = found.iter().map(|path| path.split('/').next());
    assert_eq!(folders.collect::<BTreeSet<_>>().len(), 1);
    assert_eq!(rig.files().len(), 3 * titles.len());
}

#[tokio::test]
async fn an_empty_field_takes_its_brackets_and_separator_with_it() {
    let film = Film::new(1, 50_000);
    for (template, path) in [
        ("{author}/{date} {title}.{ext}", "围棋 1.mp4"),
        ("[{author}] {title} - {date}.{ext}", "围棋 1.mp4"),
        ("{source}\\{title}_{date}_x.{ext}", "direct/围棋 1_x.mp4"),
    ] {
        let rig = Rig::with(&[("template", template)]).await;
        let server = Server::start(&rig.clock, film.honestly());
        rig.get(&server.link("%E5%9B%B4%E6%A3%8B%201")).await;
        assert_eq!(rig.files().into_keys().collect::<Vec<_>>(), [path]);
    }
}

#[tokio::test]
async fn a_template_that_cannot_work_is_refused_with_the_reason() {
    let rig = Rig::new().await;
    for (template, reason) in [
        ("{title}", "end in .{ext}"),
        ("../{title}.{ext}", "inside the output folder"),
        ("/tmp/{title}.{ext}", "inside the output folder"),
        ("C:\\{title}.{ext}", "cannot hold ':'"),
        ("{name}.{ext}", "{name} is none of"),
        ("{title.{ext}", "not closed"),
        ("title}.{ext}", "closes nothing"),
        (&("x".repeat(200) + ".{ext}"), "longer than 200"),
    ] {
        let template = template.into();
        let refusal = rig.send(Request::PreviewName { template }).await;
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[tokio::test]
async fn the_users_files_and_parts_are_never_replaced_in_any_case() {
    let rig = Rig::new().await;
    let mine = ["one.mp4", "TWO.MP4", "three.mp4.part"];
    fs::create_dir_all(rig.output().join("four.mp4")).unwrap();
    for name in mine {
        fs::write(rig.output().join(name), "mine").unwrap();
    }
    let titles = ["one", "two", "three", "four"];
    let found = paths(&rig, "{title}.{ext}", "作者", &titles).await;
    assert_eq!(found, titles.map(|title| format!("{title} [ID].mp4")));
    assert!(mine.iter().all(|name| rig.files()[*name] == b"mine"));
}

#[tokio::test]
async fn a_name_counts_as_taken_in_any_case_however_long_its_download_took() {
    let (rig, film) = (Rig::new().await, Film::new(1, 50_000));
    set(&rig, "template", "{title}.{ext}").await;
    fs::create_dir(rig.output()).unwrap();
    // So full a folder is not listed again for each name.
    for number in 0..80 {
        fs::write(rig.output().join(format!("{number}.txt")), "").unwrap();
    }
    let gate = Gate::default();
    let its_gate = gate.clone();
    let script = film.served(move |answer, request| match request.number {
        0 => answer.paused_at(1000, &its_gate),
        _ => answer,
    });
    let server = Server::start(&rig.clock, script);
    let slow = rig.order(&server.link("Lesson"), |_| ()).await;
    has_received(&rig, slow, 1000).await;
    rig.ended(order_many(&rig, &server, 6).await).await;
    gate.open();
    rig.ended(slow).await;
    rig.get(&server.link("LESSON")).await;
    let files = rig.files();
    let names: BTreeSet<_> = files.keys().map(|name| name.to_lowercase()).collect();
    assert_eq!((files.len(), names.len()), (88, 88));
}

fn random_text(rng: &mut Rng) -> String {
    let pieces = [
        "CON",
        "nul",
        "com1",
        "LPT¹",
        ".",
        "..",
        " ",
        "\u{3000}",
        "/",
        "\\",
        ":",
        "*",
        "?",
        "\"",
        "<b>",
        "|",
        "\n",
        "\u{1b}[31m",
        "\u{202e}",
        "\u{2066}",
        "\u{301}",
        "a",
        "A",
        "ß",
        "İ",
        "围",
        "😀",
        FAMILY,
        "[",
        "]",
        "-",
        "{id}",
        "%",
        "~",
    ];
    let piece = |rng: &mut Rng| match rng.u8(..12) {
        0 => rng.char(..).to_string(),
        1 => rng.choice(pieces).unwrap().repeat(rng.usize(..150)),
        _ => rng.choice(pieces).unwrap().into(),
    };
    let count = rng.choice([1, 1, 2, 3, 8, 40]).unwrap();
    (0..count).map(|_| piece(rng)).collect()
}

#[tokio::test]
async fn random_titles_all_get_portable_names_that_differ_in_more_than_case() {
    let mut rng = Rng::with_seed(1);
    for template in [
        DEFAULT,
        "{title}.{ext}",
        "{author}/{title}/{id}.{ext}",
        "{author} - {title} ({index}) {title}.{ext}",
    ] {
        let rig = Rig::new().await;
        for _ in 0..4 {
            let titles: Vec<_> = (0..25).map(|_| random_text(&mut rng)).collect();
            let titles: Vec<_> = titles.iter().map(String::as_str).collect();
            paths(&rig, template, &random_text(&mut rng), &titles).await;
        }
        let files = rig.files();
        let names: BTreeSet<_> = files.keys().map(|name| name.to_lowercase()).collect();
        assert_eq!((files.len(), names.len()), (100, 100), "{template}");
    }
}
