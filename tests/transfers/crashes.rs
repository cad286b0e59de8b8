//! The real program, killed.

use std::{fs, thread, time::Duration};

use reelkeep_site::Kind;

use crate::support::{
    files_in,
    shell::{Shell, until},
};

const VIDEOS: usize = 30;

fn kill_at_random_instants(seed: u64, template: &str) {
    let (shell, mut rng) = (Shell::new(), fastrand::Rng::with_seed(seed));
    let author = shell.site.add_author("作者", VIDEOS, 0);
    let videos = author.videos();
    shell.site.set(|site| site.media_size = 4_300_000);
    for (number, video) in videos.iter().enumerate() {
        shell.site.edit(&video.id, |video| {
            video.title = format!("第{}课", number % 4);
            // Only every fifth is large enough to be split.
            if number % 5 > 0 {
                video.qualities = vec![360];
            }
        });
    }
    let contents: Vec<_> = videos.iter().map(|it| shell.site.media(&it.id)).collect();
    // Gives how many files have their final name, each of which must be another whole video.
    let finished = || {
        let mut files = files_in(&shell.path("videos"));
        files.retain(|name, _| !name.ends_with(".part"));
        let is_there = |content: &&Vec<u8>| files.values().any(|file| file == *content);
        let whole = contents.iter().filter(is_there).count();
        assert_eq!(files.len(), whole, "seed {seed}: {:?}", files.keys());
        whole
    };

    let link = author.link();
    let mut command = &["get", &link, "--template", template][..];
    let mut kills = 0;
    while finished() < VIDEOS - 3 && kills < 40 {
        // A slow run is killed among checkpoints, and a fast one among renames.
        let is_slow = rng.u8(..4) == 0;
        shell
            .site
            .set(|site| site.throttle = is_slow.then_some(500_000));
        let (before, mut process) = (shell.site.count(Kind::Media), shell.spawn(command));
        // One kill in five comes while the program is still starting.
        if kills == 0 || rng.u8(..5) > 0 {
            until("a transfer begins", || {
                shell.site.count(Kind::Media) > before || process.has_ended()
            });
        }
        let longest = if is_slow { 1_500_000 } else { 80_000 };
        thread::sleep(Duration::from_micros(rng.u64(..longest)));
        drop(process);
        (command, kills) = (&["resume"], kills + 1);
    }
    println!("seed {seed}: {} files in {kills} kills", finished());

    let last = shell.ok(&["resume"]);
    assert!(!last.err.contains("damaged"), "{last:?}");
    assert_eq!((finished(), shell.files("videos").len()), (VIDEOS, VIDEOS));
    let library = shell.ok(&["library", "--json"]).json();
    assert_eq!(library.len(), VIDEOS);
    for entry in library {
        let file = fs::read(entry["path"].as_str().unwrap()).unwrap();
        assert!(file == shell.site.media(entry["id"].as_str().unwrap()));
    }
}

#[test]
fn a_batch_that_is_killed_at_random_instants_ends_with_each_video_once() {
    kill_at_random_instants(1, "{author}/{date} {title} [{id}].{ext}");
}

#[test]
fn kills_are_as_harmless_when_names_hold_no_id_and_collide() {
    kill_at_random_instants(2, "{title}.{ext}");
}

#[test]
fn a_killed_transfer_resumes_from_its_last_checkpoint() {
    let shell = Shell::new();
    let videos = shell.site.add_author("作者", 1, 0).videos();
    let process = shell.spawn_stalled(&["get", &videos[0].link]);
    // No command shows what has reached the database's file, as opposed to its memory.
    until("the checkpoint is stored", || {
        let database = fs::read(shell.path("home/store/db")).unwrap();
        String::from_utf8_lossy(&database).contains(r#""held":[[0,10000]]"#)
    });
    drop(process);
    shell.let_transfers_run();
    shell.ok(&["resume"]);
    shell.assert_holds("videos", &videos);
    let range = shell.site.requests().pop().unwrap().range.unwrap();
    assert!(range.starts_with("bytes=10000-"), "{range}");
}
