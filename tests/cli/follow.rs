use reelkeep_site::{Ban, Kind, Refusal};

use super::shell::{Shell, until};

#[test]
fn sync_downloads_only_what_is_new_into_the_follows_folder() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 5, 2);
    shell
        .ok(&["follow", &author.link(), "-o", "ann", "--match", "lesson"])
        .says("Following Ann");
    shell.ok(&["sync"]).says("Checked 1 author: 0 new videos");

    let new = author.publish(2);
    shell
        .site
        .edit(&new[0].id, |video| video.title = "Lesson 6".into());
    assert_eq!(shell.ok(&["sync"]).says("1 saved").out.lines().count(), 1);
    shell.assert_holds("ann", &new[..1]);
}

#[test]
fn following_all_takes_the_old_videos_too_and_mark_only_takes_none() {
    let shell = Shell::new();
    let (ann, bob) = (
        shell.site.add_author("Ann", 3, 0),
        shell.site.add_author("Bob", 3, 0),
    );
    shell.ok(&["follow", &ann.link(), "--all"]);
    shell.ok(&["follow", &bob.link(), "--mark-only"]);
    shell.ok(&["sync"]).says("Earlier videos");
    bob.publish(2);
    shell.ok(&["sync"]);
    shell.assert_holds("videos", &ann.videos());
    assert_eq!(shell.ok(&["follows", "--json"]).column("new"), ["0", "2"]);
}

#[test]
fn follows_shows_the_last_success_and_error_until_unfollowed() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 1, 0);
    shell.ok(&["follow", &author.link()]);
    shell.site.refuse(Ban::new(Refusal::Status(429)));
    shell.run(&["sync"]).exits(3);

    let key = format!("haokan:{}", author.id());
    shell
        .ok(&["follows"])
        .prints(&key)
        .prints("last success 2")
        .prints("last error: ");
    assert_eq!(
        shell.ok(&["follows", "--json"]).json()[0]["last_error"]["code"],
        "resting"
    );
    shell
        .ok(&["unfollow", &key])
        .says("No longer following Ann");
    assert_eq!(shell.ok(&["follows"]).out, "");
    shell.run(&["unfollow", &key]).exits(1);
}

#[test]
fn watch_checks_now_and_stays_to_keep_the_schedule() {
    let shell = Shell::new();
    let (ann, bob) = (
        shell.site.add_author("Ann", 1, 0),
        shell.site.add_author("Bob", 2, 0),
    );
    shell.ok(&["follow", &ann.link()]);
    let mut expected = ann.publish(1);
    let watch = shell.spawn(&["sync", "--watch"]);
    watch.wait_until_it_says("on schedule");

    // Following with --all makes a check due at once.
    shell.ok(&["follow", &bob.link(), "--all"]);
    expected.extend(bob.videos());
    until("all three are reported", || {
        watch.out().lines().count() == 3
    });
    shell.assert_holds("videos", &expected);
}

#[test]
fn many_authors_are_followed_at_once_and_a_cool_down_that_all_meet_is_told_once() {
    let shell = Shell::new();
    let links = ["Ann", "Bob", "Bob"].map(|name| shell.site.add_author(name, 1, 0).link());
    let unknown = "https://haokan.baidu.com/author/99999";
    shell
        .run(&["follow", &links[0], unknown, &links[1], &links[2]])
        .exits(1)
        .says("does not know this author");
    assert_eq!(shell.ok(&["follows", "--json"]).column("url"), links);

    shell.site.refuse(Ban::new(Refusal::Status(429)));
    let ran = shell.run(&["sync"]).exits(3).says("and 2 more");
    assert_eq!(ran.err.matches("leaves it alone").count(), 1);
    shell.ok(&["resume", "--now"]).says("cool-down is ended");

    shell.run(&["unfollow", "Bob"]).exits(1);
    shell.ok(&["unfollow", "Ann"]);
    assert_eq!(shell.ok(&["follows", "--json"]).column("url"), links[1..]);
}

#[test]
fn a_waiting_sync_goes_on_when_the_cool_down_is_ended_and_checks_only_who_is_left() {
    let shell = Shell::new();
    let [ann, bob] = ["Ann", "Bob"].map(|name| shell.site.add_author(name, 1, 0));
    shell.ok(&["follow", &ann.link(), &bob.link()]);
    let new = bob.publish(1);
    shell.site.refuse(Ban::new(Refusal::Slider).after(2));
    let sync = shell.spawn(&["sync", "--wait"]);
    sync.wait_until_it_says("Waiting");

    shell.site.lift();
    shell.site.clear_requests();
    shell.run(&["resume", "--now"]).says("cool-down is ended");
    sync.finish().exits(0);
    shell.assert_holds("videos", &new);
    assert_eq!(shell.site.count(Kind::AuthorPage), 1);
}
