//! One engine for each home: later commands work through the first, and outlive it.

use std::{collections::BTreeSet, fs};

use reelkeep_site::{Kind, RouteFault};

use super::shell::{Process, Shell, ids, until};

/// A process that holds the home and does nothing of its own.
fn owner(shell: &Shell, flags: &[&str]) -> Process {
    let owner = shell.spawn(&[&["sync", "--watch"], flags].concat());
    owner.wait_until_it_says("on schedule");
    owner
}

#[test]
fn a_guest_has_the_same_output_and_status_as_an_owner() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 25, 0);
    shell
        .site
        .edit(&author.videos()[0].id, |video| video.paid = true);
    let link = author.link();
    let session = |home| {
        let commands = [
            &["list", &link, "--json"][..],
            &["get", &link, "--limit", "2"],
            &["library", "--m3u"],
            &["list", "nothing"],
            &["unfollow", &link],
        ];
        let ran = commands
            .map(|command| format!("{:#?}", shell.run(&[command, &["--home", home]].concat())));
        fs::remove_dir_all(shell.path("videos")).unwrap();
        ran
    };
    let alone = session("alone");
    let _owner = owner(&shell, &["--home", "shared"]);
    assert_eq!(session("shared"), alone);
}

#[test]
fn commands_that_start_together_keep_one_queue_and_one_pace() {
    let shell = Shell::new();
    let videos = shell.site.add_author("Ann", 6, 0).videos();
    let gets: Vec<_> = videos
        .iter()
        .map(|video| shell.spawn(&["get", &video.link, "--delay", "0.2"]))
        .collect();
    for get in gets {
        assert_eq!(get.finish().exits(0).out.lines().count(), 1);
    }
    shell.assert_holds("videos", &videos);
    assert_eq!(shell.batch_states(), ["ended"; 6]);

    // Arrivals jitter on a busy machine, so the pace is judged over the whole run.
    let requests = shell.site.site_requests();
    let span = requests.last().unwrap().at.duration_since(requests[0].at);
    assert!(
        span.as_secs_f64() >= 0.2 * (requests.len() - 1) as f64 / 2.0,
        "{requests:#?}"
    );
}

#[test]
fn a_guests_engine_settings_are_ignored_and_its_order_is_its_own() {
    let shell = Shell::new();
    let video = &shell.site.add_author("Ann", 1, 0).videos()[0];
    let _owner = owner(&shell, &["-o", "owners", "--quality", "smallest"]);

    let flags = [
        "--delay",
        "1h",
        "--jobs",
        "9",
        "--proxy",
        "http://ann:hunter2@127.0.0.1:1",
    ];
    let mut get = shell.command(&[&["get", &video.link][..], &flags].concat());
    get.env("REELKEEP_OUTPUT", "guests")
        .env("REELKEEP_TEMPLATE", "{id}.{ext}");
    let ran = Process::spawn(&mut get)
        .finish()
        .exits(0)
        .says("delay = 3600s is ignored")
        .says("jobs = 9 is ignored")
        .says("proxy = http://***@127.0.0.1:1 is ignored");
    assert_eq!(ran.err.matches("is ignored").count(), 3);
    assert!(
        fs::read(shell.path(&format!("guests/{}.mp4", video.id))).unwrap()
            == shell.site.media(&video.id)
    );
}

#[test]
fn a_saved_setting_takes_effect_in_the_running_engine() {
    let shell = Shell::new();
    let _owner = owner(&shell, &[]);
    shell.ok(&["config", "set", "speed_limit", "1 MiB"]);
    let shown = shell.ok(&["config", "show", "speed_limit"]);
    assert_eq!((&*shown.out, &*shown.err), ("1.0 MiB\n", ""));
}

#[test]
fn a_guest_pauses_and_resumes_the_owners_batch() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 2, 0);
    let get = shell.spawn_stalled(&["get", &author.link()]);
    shell.ok(&["queue", "pause"]);
    get.wait_until_it_says("Paused.");

    shell.let_transfers_run();
    shell.ok(&["queue", "resume"]);
    get.finish().exits(0);
    shell.assert_holds("videos", &author.videos());
}

#[test]
fn a_guest_that_dies_has_its_batch_stopped_and_no_other() {
    let shell = Shell::new();
    let videos = shell.site.add_author("Ann", 2, 0).videos();
    let first = shell.spawn_stalled(&["get", &videos[0].link]);
    drop(shell.spawn_stalled(&["get", &videos[1].link]));
    until("the guest's batch is stopped", || {
        shell.batch_states() == ["running", "stopped"]
    });

    shell.let_transfers_run();
    first.finish().exits(0);
    assert_eq!(shell.batch_states(), ["ended", "stopped"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_only_that_commands_batch() {
    let shell = Shell::new();
    let videos = shell.site.add_author("Ann", 2, 0).videos();
    let first = shell.spawn_stalled(&["get", &videos[0].link]);
    // `resume` waits for both batches, but it only started the second.
    for arguments in [&["get", &videos[1].link][..], &["resume"]] {
        let guest = shell.spawn_stalled(arguments);
        guest.signal("INT");
        guest.finish().exits(130);
        assert_eq!(shell.batch_states(), ["running", "stopped"]);
    }

    let guest = shell.spawn_stalled(&["resume", "--json"]);
    shell.let_transfers_run();
    first.finish().exits(0);
    guest.finish().exits(0);
    shell.assert_holds("videos", &videos);
}

#[cfg(unix)]
#[test]
fn an_interrupted_owner_leaves_its_batch_stopped_and_its_guests_running() {
    let shell = Shell::new();
    let videos = shell.site.add_author("Ann", 2, 0).videos();
    let first = shell.spawn_stalled(&["get", &videos[0].link]);
    let guest = shell.spawn_stalled(&["get", &videos[1].link]);
    first.signal("INT");
    first.finish().exits(130);

    shell.let_transfers_run();
    guest.finish().exits(0).prints(&videos[1].id);
    assert_eq!(shell.batch_states(), ["stopped", "ended"]);
}

#[test]
fn guests_finish_their_batches_when_the_owner_is_killed() {
    let shell = Shell::new();
    let authors = ["Ann", "Bob"].map(|name| shell.site.add_author(name, 3, 0));
    let owner = owner(&shell, &["--jobs", "6"]);
    shell.site.set(|site| site.stall_after = Some(10_000));
    let guests = authors
        .each_ref()
        .map(|author| shell.spawn(&["get", &author.link()]));
    until("every transfer has begun", || {
        shell.site.count(Kind::Media) >= 6
    });
    drop(owner);

    shell.let_transfers_run();
    for guest in guests {
        assert_eq!(
            guest.finish().exits(0).says("3 saved").out.lines().count(),
            3
        );
    }
    shell.assert_holds("videos", &authors.map(|author| author.videos()).concat());
    assert_eq!(shell.batch_states(), ["ended"; 2]);
}

#[test]
fn a_listing_goes_on_after_a_takeover_without_repeats() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 70, 0);
    let owner = owner(&shell, &["--delay", "1h"]);
    let list = shell.spawn(&["list", &author.link(), "--json"]);
    until("the first rows are printed", || !list.out().is_empty());
    drop(owner);

    let listed = list.finish().exits(0).column("id");
    assert_eq!(listed.len(), 70);
    assert_eq!(
        BTreeSet::from_iter(listed),
        BTreeSet::from_iter(ids(&author.videos()))
    );
}

#[test]
fn a_call_that_was_unanswered_is_made_again_after_a_takeover() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 2, 0);
    let owner = owner(&shell, &[]);
    shell.site.break_route(Kind::AuthorPage, RouteFault::Held);
    let follow = shell.spawn(&["follow", &author.link()]);
    until("the page is asked for", || {
        shell.site.count(Kind::AuthorPage) == 1
    });
    drop(owner);

    shell.site.mend_route(Kind::AuthorPage);
    follow.finish().exits(0).says("Following Ann");
}

#[test]
fn watching_goes_on_after_a_takeover() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 2, 0);
    let first = owner(&shell, &[]);
    let second = owner(&shell, &[]);
    drop(first);

    shell.ok(&["follow", &author.link(), "--all"]);
    until("the videos are reported", || {
        second.out().lines().count() == 2
    });
    shell.assert_holds("videos", &author.videos());
}

#[cfg(unix)]
#[test]
fn the_socket_is_private_and_tidied_up_however_long_the_homes_path() {
    use std::{os::unix::fs::MetadataExt, path::PathBuf};

    let shell = Shell::new();
    for home in ["home".into(), "很长的名字".repeat(12)] {
        let address =
            || PathBuf::from(fs::read_to_string(shell.path(&home).join("engine.address")).unwrap());
        let killed = owner(&shell, &["--home", &home, "--jobs", "7"]);
        let socket = address();
        for path in [&socket, socket.parent().unwrap()] {
            assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{path:?}");
        }
        assert_eq!(
            shell.ok(&["config", "show", "jobs", "--home", &home]).out,
            "7\n"
        );

        drop(killed);
        assert!(socket.exists());
        assert_eq!(
            shell.ok(&["config", "show", "jobs", "--home", &home]).out,
            "3\n"
        );
        assert!(!socket.parent().unwrap().exists());
        assert!(!shell.path(&home).join("engine.address").exists());
    }
}

#[cfg(unix)]
#[test]
fn an_owner_of_another_version_gets_a_plain_message() {
    use std::{io::Write, os::unix::net::UnixListener};

    let shell = Shell::new();
    shell.write(
        "home/engine.address",
        shell.path("old.sock").to_str().unwrap(),
    );
    let lock = fs::File::create(shell.path("home/engine.lock")).unwrap();
    lock.lock().unwrap();
    let listener = UnixListener::bind(shell.path("old.sock")).unwrap();

    let guest = shell.spawn(&["stats"]);
    let (mut stream, _) = listener.accept().unwrap();
    stream.write_all(b"\0\0\0\x05\"old\"").unwrap();
    guest.finish().exits(1).says("Another Reelkeep is using");
}

#[cfg(unix)]
#[test]
fn interrupting_a_guests_resume_stops_the_failed_videos_that_it_retried() {
    let shell = Shell::new();
    let video = shell.site.add_author("Ann", 1, 0).videos().remove(0);
    let fault = Some(reelkeep_site::VideoFault::MediaMissing);
    shell.site.edit(&video.id, |video| video.fault = fault);
    shell.run(&["get", &video.link]).exits(1);
    shell.site.edit(&video.id, |video| video.fault = None);
    let owner = shell.spawn(&["sync", "--watch"]);
    owner.wait_until_it_says("on schedule");

    let resume = shell.spawn_stalled(&["resume"]);
    resume.signal("INT");
    resume.finish().exits(130);
    assert_eq!(shell.batch_states(), ["stopped"]);
}
