//! One machine's listing serves the others.

use reelkeep_site::{Kind, RouteFault};

use super::fleet::Fleet;
use crate::support::shell::{ids, until};

#[test]
fn a_listing_that_one_machine_read_costs_the_others_no_request() {
    let fleet = Fleet::new();
    let author = fleet.site.add_author("a", 45, 0);
    let list = ["list", &author.link(), "--json"];
    fleet.run_at("one", &list).exits(0);
    fleet.site.clear_requests();
    let listed = fleet.run_at("two", &list).exits(0);
    assert_eq!(listed.column("id"), ids(&author.videos()));
    assert_eq!(fleet.site.requests(), []);

    let cached = fleet.redis.keys("reelkeep:cache:*");
    assert!(cached.len() >= 2, "{cached:?}");
    for key in cached {
        assert!(fleet.redis.run::<i64>(&["PTTL", &key]) > 0, "{key}");
    }
}

#[test]
fn a_refresh_goes_on_from_the_shared_copy_and_is_shared_in_turn() {
    let fleet = Fleet::new();
    let author = fleet.site.add_author("a", 100, 0);
    let link = author.link();
    fleet.run_at("one", &["list", &link]).exits(0);
    let whole = fleet.site.site_requests().len();
    author.publish(2);
    fleet.site.clear_requests();
    fleet.run_at("two", &["list", &link, "--refresh"]).exits(0);
    let refresh = fleet.site.site_requests().len();
    assert!(refresh <= 3 && refresh < whole, "{refresh} of {whole}");
    let listed = fleet.run_at("three", &["list", &link, "--json"]).exits(0);
    assert_eq!(listed.column("id"), ids(&author.videos()));
    assert_eq!(fleet.site.site_requests().len(), refresh);
}

#[test]
fn two_machines_do_not_read_one_listing_at_once() {
    let fleet = Fleet::new();
    let author = fleet.site.add_author("a", 45, 0);
    let list = ["list", &author.link(), "--json"];
    fleet.site.break_route(Kind::List, RouteFault::Held);
    let first = fleet.spawn_at("first", &list);
    until("it is reading", || fleet.site.count(Kind::List) == 1);
    let second = fleet.spawn_at("second", &list);
    let lock = fleet.redis.keys("reelkeep:lock:*").remove(0);
    let lifetime = || fleet.redis.run::<i64>(&["PTTL", &lock]);
    let mut last = lifetime();
    until("the lock is renewed", || {
        std::mem::replace(&mut last, lifetime()) < last
    });
    fleet.site.mend_route(Kind::List);

    for machine in [first, second] {
        assert_eq!(
            machine.finish().exits(0).column("id"),
            ids(&author.videos())
        );
    }
    assert_eq!(fleet.site.count(Kind::AuthorPage), 1);
    assert!(fleet.redis.keys("reelkeep:lock:*").is_empty());
}

#[test]
fn a_dead_machines_lock_expires() {
    let fleet = Fleet::new();
    let author = fleet.site.add_author("a", 45, 0);
    let list = ["list", &author.link(), "--json"];
    fleet.site.break_route(Kind::List, RouteFault::Held);
    let killed = fleet.spawn_at("killed", &list);
    until("it is reading", || fleet.site.count(Kind::List) == 1);
    drop(killed);
    fleet.site.mend_route(Kind::List);
    assert_eq!(fleet.run_at("other", &list).exits(0).json().len(), 45);
}

#[test]
fn a_machine_frees_only_its_own_lock() {
    let fleet = Fleet::new();
    let link = fleet.site.add_author("a", 45, 0).link();
    fleet.site.break_route(Kind::List, RouteFault::Held);
    let slow = fleet.spawn_at("slow", &["list", &link]);
    until("it is reading", || fleet.site.count(Kind::List) == 1);
    let lock = fleet.redis.keys("reelkeep:lock:*").remove(0);
    fleet.redis.run::<()>(&["SET", &lock, "another's"]);
    fleet.site.mend_route(Kind::List);
    slow.finish().exits(0);
    assert_eq!(fleet.redis.run::<String>(&["GET", &lock]), "another's");
}

#[test]
fn a_damaged_cache_or_pace_is_read_again_and_follows_stay_local() {
    let fleet = Fleet::new();
    let link = fleet.site.add_author("a", 3, 0).link();
    fleet.run_at("one", &["follow", &link]).exits(0);
    fleet.run_at("one", &["list", &link]).exits(0);
    for key in fleet.redis.keys("reelkeep:cache:*") {
        fleet.redis.run::<()>(&["SET", &key, "{\"value\":"]);
    }
    for site in fleet.redis.run::<Vec<String>>(&["HKEYS", "reelkeep:paces"]) {
        fleet
            .redis
            .run::<()>(&["HSET", "reelkeep:paces", &site, "?"]);
    }
    let listed = fleet.run_at("two", &["list", &link, "--json"]);
    assert_eq!(listed.exits(0).json().len(), 3);
    assert_eq!(fleet.run_at("two", &["follows", "--json"]).out, "");
}
