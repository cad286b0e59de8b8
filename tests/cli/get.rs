use std::fs::{self, File};

use reelkeep_site::{Ban, Kind, Refusal, VideoFault};
use serde_json::json;

use super::shell::{Process, Shell, name_of};

#[test]
fn an_author_arrives_whole_and_once_unless_asked_again() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 4, 2);

    let first = shell.ok(&["get", &author.link()]);
    shell.assert_holds("videos", &author.videos());
    let mut printed: Vec<_> = first.out.lines().map(std::path::PathBuf::from).collect();
    printed.sort();
    assert_eq!(printed, shell.files("videos"));
    first.says("Ann: 6 stated, 6 listed, 6 saved, 0 already had, 0 paid, 0 removed, 0 failed.");

    shell.site.clear_requests();
    assert_eq!(
        shell
            .ok(&["get", &author.link()])
            .says("0 saved, 6 already had")
            .out,
        ""
    );
    assert!(shell.site.requests().is_empty());

    shell
        .ok(&["get", &author.link(), "--again", "-o", "second"])
        .says("6 saved");
    shell.assert_holds("second", &author.videos());
}

#[test]
fn a_limit_takes_the_newest_that_are_not_yet_downloaded() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 6, 0);
    for count in [2, 4] {
        shell.ok(&["get", &author.link(), "--limit", "2"]);
        shell.assert_holds("videos", &author.videos()[..count]);
    }
}

#[test]
fn quality_template_and_numbers_shape_the_files() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 2, 0);
    let flags = [
        "--quality",
        "480",
        "--template",
        "{id}.{ext}",
        "--number",
        "--sort",
        "oldest",
    ];
    shell.ok(&[&["-o", "course", "get", &author.link()][..], &flags].concat());

    let files = shell.files("course");
    assert_eq!(files.len(), 2);
    for ((file, video), number) in files.iter().zip(author.videos().iter().rev()).zip(1..) {
        assert_eq!(
            name_of(file).trim_start_matches('0'),
            format!("{number} {}.mp4", video.id)
        );
        assert!(fs::read(file).unwrap() == shell.site.media_at(&video.id, 480));
    }
}

#[test]
fn failures_are_accounted_for_with_their_reasons_and_stop_nothing() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 5, 0);
    let videos = author.videos();
    shell.site.edit(&videos[0].id, |video| video.paid = true);
    shell
        .site
        .edit(&videos[1].id, |video| video.fault = Some(VideoFault::Gone));
    shell.site.edit(&videos[2].id, |video| {
        video.fault = Some(VideoFault::MediaHtml)
    });

    let ran = shell
        .run(&["get", &author.link(), "--json"])
        .exits(1)
        .says("2 saved, 0 already had, 1 paid, 1 removed, 1 failed")
        .says(&format!("[{}]: This is a paid", videos[0].id))
        .says(&format!(
            "[{}]: The video seems to have been removed",
            videos[1].id
        ))
        .says(&format!(
            "[{}]: The server sent something other",
            videos[2].id
        ));
    shell.assert_holds("videos", &videos[3..]);

    let lines = ran.json();
    assert_eq!(
        ran.column("type"),
        ["video", "video", "video", "video", "video", "batch"]
    );
    let line_of = |index: usize| {
        lines
            .iter()
            .find(|line| line["id"] == videos[index].id)
            .unwrap()
    };
    assert_eq!(
        (&line_of(0)["state"], &line_of(0)["error"]["code"]),
        (&json!("failed"), &json!("paid"))
    );
    assert_eq!(line_of(3)["state"], "saved");
    assert_eq!(
        line_of(3)["size"],
        fs::metadata(line_of(3)["path"].as_str().unwrap())
            .unwrap()
            .len()
    );
    assert_eq!(
        lines[5]["account"],
        json!({
            "stated": 5, "listed": 5, "total": 5, "pending": 0, "saved": 2, "skipped": 0,
            "paid": 1, "removed": 1, "failed": 1, "cancelled": 0,
        })
    );
}

#[test]
fn a_list_from_notepad_is_read_from_a_file_or_stdin_and_bad_lines_stop_nothing() {
    for input in ["links.txt", "-"] {
        let shell = Shell::new();
        let videos = shell.site.add_author("Ann", 2, 0).videos();
        let text = format!(
            "\u{feff}{}\r\n# later\r\n第三个\r\n{1}\r\n{1}\r\n",
            videos[0].link, videos[1].link
        );
        shell.write(
            "links.txt",
            Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
        );

        let mut command = shell.command(&["get", "--input", input]);
        command.stdin(File::open(shell.path("links.txt")).unwrap());
        Process::spawn(&mut command)
            .finish()
            .exits(1)
            .says("line 3, holds no link");
        shell.assert_holds("videos", &videos);
    }
}

#[test]
fn one_argument_without_a_link_does_not_stop_the_others() {
    let shell = Shell::new();
    let videos = shell.site.add_author("Ann", 1, 0).videos();
    shell
        .run(&["get", "oops", &videos[0].link])
        .exits(1)
        .says("\"oops\" holds no link");
    shell.assert_holds("videos", &videos);
}

#[test]
fn a_list_past_the_limit_or_missing_is_bad_usage() {
    let shell = Shell::new();
    File::create(shell.path("huge.txt"))
        .unwrap()
        .set_len(17 << 20)
        .unwrap();
    shell
        .run(&["get", "--input", "huge.txt"])
        .exits(2)
        .says("limit of 16 MiB");
    shell
        .run(&["get", "--input", "absent.txt"])
        .exits(2)
        .says("absent.txt cannot be read");
}

#[test]
fn a_cool_down_exits_3_and_is_kept_until_resume_now() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 4, 0);
    shell.ok(&["list", &author.link()]);
    shell.site.refuse(Ban::new(Refusal::Status(429)).after(1));
    shell
        .run(&["get", &author.link()])
        .exits(3)
        .says("0 failed")
        .says("leaves it alone until");

    shell.site.lift();
    shell.site.clear_requests();
    shell.run(&["resume"]).exits(3);
    assert!(shell.site.site_requests().is_empty());
    shell.ok(&["resume", "--now"]);
    shell.assert_holds("videos", &author.videos());
}

#[test]
fn wait_sits_out_a_cool_down() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 2, 0);
    shell.site.refuse(Ban::new(Refusal::Status(429)));
    let get = shell.spawn(&["get", &author.link(), "--wait"]);
    get.wait_until_it_says("Waiting: ");

    shell.site.lift();
    shell.ok(&["resume", "--now"]);
    get.finish().exits(0).says("2 saved");
    shell.assert_holds("videos", &author.videos());
}

#[test]
fn get_answers_for_its_own_batch_only() {
    let shell = Shell::new();
    let videos = shell.site.add_author("Ann", 2, 0).videos();
    shell.site.go_offline();
    shell
        .run(&["get", &videos[0].link])
        .exits(1)
        .says("stays queued");

    shell.site.go_online();
    shell.ok(&["get", &videos[1].link]);
    shell.assert_holds("videos", &videos[1..]);
    shell.ok(&["resume"]);
    shell.assert_holds("videos", &videos);
}

#[test]
fn a_full_disk_leaves_the_work_queued_and_exits_1() {
    let shell = Shell::new();
    let videos = shell.site.add_author("Ann", 1, 0).videos();
    shell
        .run(&["get", &videos[0].link, "--reserve", "1000 TiB"])
        .exits(1)
        .says("nearly full");
    shell.ok(&["resume"]);
    shell.assert_holds("videos", &videos);
}

#[cfg(unix)]
#[test]
fn an_interrupt_exits_130_and_resume_finishes() {
    for signal in ["INT", "TERM"] {
        let shell = Shell::new();
        let author = shell.site.add_author("Ann", 4, 0);
        let get = shell.spawn_stalled(&["get", &author.link()]);
        get.signal(signal);
        get.finish().exits(130).says("reelkeep resume");

        shell.let_transfers_run();
        assert_eq!(shell.ok(&["resume"]).out.lines().count(), 4);
        shell.assert_holds("videos", &author.videos());
    }
}

#[test]
fn resume_retries_failures_but_not_paid_videos() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 3, 0);
    let videos = author.videos();
    shell.site.edit(&videos[0].id, |video| video.paid = true);
    shell.site.edit(&videos[1].id, |video| {
        video.fault = Some(VideoFault::MediaHtml)
    });
    shell.run(&["get", &author.link()]).exits(1);
    shell
        .run(&["resume"])
        .exits(1)
        .says("something other than a video");

    shell.site.edit(&videos[1].id, |video| video.fault = None);
    shell.site.clear_requests();
    assert_eq!(shell.ok(&["resume"]).out.lines().count(), 1);
    shell.assert_holds("videos", &videos[1..]);
    assert_eq!(shell.site.count(Kind::Media), 1);
    shell.ok(&["resume"]).says("Nothing is queued");
}
