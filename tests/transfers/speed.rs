//! The speed limit. These only bound speeds from above, which a loaded machine cannot upset.

use std::time::Instant;

use super::*;

const LIMIT: usize = 20_000;

/// Asserts that `LIMIT` more bytes than `before` take about a second, or longer.
async fn assert_limited(rig: &Rig, batch: u64, before: usize, since: Instant) {
    has_received(rig, batch, before + LIMIT).await;
    let more = rig.batch(batch).await.bytes as f64 - before as f64;
    let allowed = LIMIT as f64 * (since.elapsed().as_secs_f64() + 0.1);
    assert!(more <= allowed, "{more} bytes, of {allowed} allowed");
}

#[tokio::test]
async fn one_limit_covers_all_transfers_and_can_be_lifted_while_they_run() {
    // At the limit, these would take longer than any test waits.
    let (rig, film) = (Rig::new().await, Film::new(1, LARGE));
    let server = Server::start(&rig.clock, film.honestly());
    set(&rig, "speed_limit", LIMIT).await;
    let since = Instant::now();
    let batch = order_many(&rig, &server, 3).await;
    assert_limited(&rig, batch, 0, since).await;
    set(&rig, "speed_limit", "none").await;
    rig.ended(batch).await;
    assert_copies(&rig, &film.bytes, 3).await;
}

#[tokio::test]
async fn a_limit_applies_at_once_to_a_transfer_under_way() {
    let it = Underway::new().await;
    set(&it.rig, "speed_limit", LIMIT).await;
    let since = Instant::now();
    it.gate.open();
    assert_limited(&it.rig, it.batch, PART_WAY, since).await;
    set(&it.rig, "speed_limit", "10 MB").await;
    it.rig.ended(it.batch).await;
    assert_saved(&it.rig, &it.film).await;
    assert_eq!(it.server.requests().len(), 1);
}
