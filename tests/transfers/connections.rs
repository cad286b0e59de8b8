//! How many connections are used, and how a busy host is treated.

use std::collections::BTreeSet;

use reelkeep::Clock;

use super::*;

/// A server whose replies all wait after `PART_WAY` bytes.
fn gated(rig: &Rig, film: &Film) -> (Server, Gate) {
    let gate = Gate::default();
    let its_gate = gate.clone();
    let script = film.served(move |answer, _| answer.paused_at(PART_WAY, &its_gate));
    (Server::start(&rig.clock, script), gate)
}

fn connections_to(server: &Server) -> usize {
    let used = server.requests().into_iter().map(|it| it.connection);
    used.collect::<BTreeSet<_>>().len()
}

#[tokio::test]
async fn a_large_file_is_split_over_as_many_connections_as_are_set() {
    let film = Film::new(1, 2 * LARGE);
    for count in [1, 2, 4, 8] {
        let rig = Rig::with(&[("connections", &count.to_string())]).await;
        let (server, gate) = gated(&rig, &film);
        let batch = rig.order(&server.link("film"), |_| ()).await;
        has_received(&rig, batch, count * PART_WAY).await;
        assert_eq!(server.requests().len(), count);
        gate.open();
        rig.ended(batch).await;
        assert_saved(&rig, &film).await;
    }
}

#[tokio::test]
async fn further_connections_ask_for_even_shares_that_do_not_overlap() {
    let (rig, film) = (Rig::new().await, Film::new(1, LARGE));
    let (server, _gate) = gated(&rig, &film);
    rig.order(&server.link("film"), |_| ()).await;
    server.has_had(4).await;
    let mut ranges: Vec<_> = server.requests().iter().flat_map(|it| it.range()).collect();
    ranges.sort_by_key(|range| range.start);
    let quarter = |number| number * LARGE / 4..(number + 1) * LARGE / 4;
    assert_eq!(ranges[1..], [1, 2, 3].map(quarter));
}

#[tokio::test]
async fn a_host_gets_at_most_eight_connections_and_keeps_no_other_waiting() {
    let (rig, film) = (Rig::with(&[("jobs", "5")]).await, Film::new(1, LARGE));
    let (server, gate) = gated(&rig, &film);
    let batch = order_many(&rig, &server, 4).await;
    has_received(&rig, batch, 8 * PART_WAY).await;
    let elsewhere = Server::start(&rig.clock, film.honestly());
    rig.get(&elsewhere.link("film")).await;
    assert_eq!(server.requests().len(), 8);
    gate.open();
    rig.ended(batch).await;
    assert_copies(&rig, &film.bytes, 5).await;
}

#[tokio::test]
async fn a_connection_that_is_done_takes_over_half_of_the_slowest_remainder() {
    let rig = Rig::with(&[("connections", "2")]).await;
    let film = Film::new(1, 2 * LARGE);
    let script = film.served(|answer, request| match request.number {
        0 => answer.paused_at(1, &Gate::default()),
        _ => answer,
    });
    let server = Server::start(&rig.clock, script);
    let batch = rig.order(&server.link("film"), |_| ()).await;
    server.has_had(4).await;
    let rounded = server.starts().into_iter().map(|start| start / 10 * 10);
    assert!(rounded.take(4).eq([0, LARGE, LARGE / 2, LARGE / 4]));
    // The clock stands still, so the silent connection is relieved and never timed out.
    rig.ended(batch).await;
    assert_saved(&rig, &film).await;
}

#[tokio::test]
async fn connections_are_reused_between_files() {
    let (rig, film) = (Rig::with(&[("jobs", "1")]).await, Film::new(1, SMALL));
    let server = Server::start(&rig.clock, film.honestly());
    rig.ended(order_many(&rig, &server, 10).await).await;
    assert_copies(&rig, &film.bytes, 10).await;
    assert_eq!((server.requests().len(), connections_to(&server)), (10, 1));
}

#[tokio::test]
async fn a_server_that_allows_one_connection_gives_every_file() {
    let film = Film::new(1, LARGE);
    for (refusal, files) in [(503, 5), (429, 5), (0, 5), (403, 1)] {
        let rig = Rig::new().await;
        let script = film.served(move |answer, request| match (request.others, refusal) {
            (0, _) => answer,
            (_, 0) => Answer::hang_up(),
            (_, status) => Answer::bare(status),
        });
        let server = Server::start(&rig.clock, script);
        rig.ended(order_many(&rig, &server, files).await).await;
        assert_copies(&rig, &film.bytes, files).await;
    }
}

#[tokio::test]
async fn a_job_that_is_turned_away_waits_for_as_long_as_the_one_connection_is_taken() {
    let it = Underway::new().await;
    let script = it.film.served(|answer, request| match request.others {
        0 => answer,
        _ => Answer::bare(503),
    });
    it.server.switch_to(script);
    let second = it.rig.order(&it.server.link("second"), |_| ()).await;
    it.server.has_had(3).await;
    // A download elsewhere takes long enough for five tries on simulated time.
    let elsewhere = Server::start(&it.rig.clock, it.film.honestly());
    it.rig.ended(order_many(&it.rig, &elsewhere, 5).await).await;
    assert_eq!(it.server.requests().len(), 3);
    it.gate.open();
    it.rig.ended(it.batch).await;
    it.rig.ended(second).await;
    assert_copies(&it.rig, &it.film.bytes, 7).await;
}

#[tokio::test]
async fn one_broken_file_does_not_pass_for_a_crowded_host() {
    let it = Underway::new().await;
    it.server.switch_to(|_| Answer::bare(500));
    let broken = it.rig.get(&it.server.link("broken")).await;
    assert_eq!((broken.account.failed, it.server.requests().len()), (1, 6));
}

#[tokio::test]
async fn a_busy_host_is_left_alone_for_as_long_as_it_asks() {
    let film = Film::new(1, 50_000);
    let in_20_seconds = "Wed, 10 Jun 2026 04:00:20 GMT";
    for status in [429, 503] {
        for (header, wait) in [("20", 20), (in_20_seconds, 20), ("soon", 1), ("", 1)] {
            let script = film.served(move |answer, request| match (request.number, header) {
                (0, "") => Answer::bare(status),
                (0, _) => Answer::bare(status).with("retry-after", header),
                _ => answer,
            });
            let (rig, server) = download(script).await;
            assert_saved(&rig, &film).await;
            assert_eq!(server.waits(), [wait], "{status} {header}");
        }
    }
}

#[tokio::test]
async fn a_long_wait_holds_every_job_of_the_host_and_says_why() {
    let (rig, film) = (Rig::new().await, Film::new(1, 50_000));
    let script = film.served(|answer, request| match request.number {
        0 => Answer::bare(429).with("retry-after", 3600),
        _ => answer,
    });
    let server = Server::start(&rig.clock, script);
    let end = rig.clock.now() + MINUTE * 60;
    let first = rig.order(&server.link("first"), |_| ()).await;
    assert!(matches!(rig.held(first).await, Error::Resting { until, .. } if until == end));
    let others = order_many(&rig, &server, 5).await;
    assert!(matches!(rig.held(others).await, Error::Resting { .. }));

    rig.clock.advance_to(end);
    rig.ended(first).await;
    rig.ended(others).await;
    assert_copies(&rig, &film.bytes, 6).await;
    assert!(server.requests()[1..].iter().all(|it| it.at >= end));
}

#[tokio::test]
async fn the_wait_that_one_file_was_given_holds_for_the_next() {
    let (rig, film) = (Rig::with(&[("jobs", "1")]).await, Film::new(1, 50_000));
    let script = film.served(|answer, request| match &*request.path {
        "/0.mp4" => Answer::bare(503).with("retry-after", 25),
        _ => answer,
    });
    let server = Server::start(&rig.clock, script);
    let account = rig.ended(order_many(&rig, &server, 2).await).await.account;
    assert_eq!((account.failed, account.saved), (1, 1));
    assert_eq!(server.waits(), [25; 5]);
}
