//! Servers whose ranges are not what was asked for, and files that change.

use std::fs;

use super::{
    server::{Framing, Request},
    *,
};

/// Downloads a small and a large film, each of whose first reply is cut, and checks them.
async fn survives(answer: fn(&Film, &Request) -> Answer) -> Vec<Server> {
    let mut servers = Vec::new();
    for size in [SMALL, LARGE] {
        let film = Film::new(1, size);
        let served = film.clone();
        let (rig, server) = download(move |request| match request.number {
            0 => answer(&served, request).cut_at(PART_WAY),
            _ => answer(&served, request),
        })
        .await;
        assert_saved(&rig, &film).await;
        servers.push(server);
    }
    servers
}

fn asked(request: &Request) -> std::ops::Range<usize> {
    request.range().unwrap_or(0..usize::MAX)
}

#[tokio::test]
async fn a_range_that_gets_the_whole_file_restarts_on_one_connection() {
    let always = survives(|film, _| film.whole()).await;
    let after_the_first = survives(|film, request| match request.number {
        0 => film.answer(request),
        _ => film.whole(),
    })
    .await;
    for server in always.iter().chain(&after_the_first) {
        let requests = server.requests();
        let plain = requests.iter().filter(|it| it.range().is_none());
        assert_eq!(plain.count(), 1);
        assert!(requests.len() <= 6, "{requests:?}");
    }
}

#[tokio::test]
async fn a_server_that_answers_if_range_with_everything_still_resumes() {
    let servers = survives(|film, request| match request.header("if-range") {
        Some(_) => film.whole(),
        None => film.answer(request),
    })
    .await;
    assert_eq!(servers[0].starts(), [0, PART_WAY]);
}

#[tokio::test]
async fn a_reply_that_starts_early_goes_where_its_content_range_says() {
    let servers = survives(|film, request| {
        let range = asked(request);
        film.part(range.start / 65_536 * 65_536..range.end)
    })
    .await;
    assert_eq!(servers[0].starts(), [0, PART_WAY]);
    survives(|film, _| film.part(0..usize::MAX)).await;
}

#[tokio::test]
async fn a_reply_that_ends_short_is_continued() {
    let servers = survives(|film, request| {
        let range = asked(request);
        film.part(range.start..range.end.min(range.start + 300_000))
    })
    .await;
    assert_eq!(servers[0].starts(), [0, 200_000, 500_000, 800_000]);
}

#[tokio::test]
async fn a_reply_that_runs_past_its_range_is_used_as_far_as_needed() {
    survives(|film, request| film.part(request.start()..usize::MAX)).await;
}

#[tokio::test]
async fn a_200_with_a_content_range_is_a_range() {
    let servers = survives(|film, request| film.answer(request).status(200)).await;
    assert_eq!(servers[0].starts(), [0, PART_WAY]);
}

#[tokio::test]
async fn ranges_sent_in_chunks_are_resumed() {
    let servers = survives(|film, request| film.answer(request).framed(Framing::Chunks)).await;
    assert_eq!(servers[0].starts(), [0, PART_WAY]);
}

#[tokio::test]
async fn a_reply_whose_place_is_in_doubt_is_never_used() {
    // It starts late.
    survives(|film, request| match request.start() {
        0 => film.answer(request),
        start => film.part(start + 1000..usize::MAX),
    })
    .await;
    // It does not say where it starts.
    survives(|film, request| film.answer(request).without("content-range")).await;
    survives(|film, request| film.answer(request).status(200).without("content-range")).await;
    // It names the range, but holds the whole file.
    survives(|film, request| match request.start() {
        0 => film.whole(),
        start => {
            let size = film.bytes.len();
            let range = format!("bytes {start}-{}/{size}", size - 1);
            film.whole().status(206).with("content-range", range)
        }
    })
    .await;
}

#[tokio::test]
async fn a_server_that_refuses_every_range_is_asked_plainly() {
    survives(|film, request| request.range().map_or(film.whole(), |_| Answer::bare(416))).await;
}

#[tokio::test]
async fn servers_that_disagree_on_the_etag_still_give_the_file() {
    survives(|film, request| film.answer(request).with("etag", request.number)).await;
}

#[tokio::test]
async fn an_etag_that_turns_weak_is_the_same_file() {
    let servers = survives(|film, request| match request.number {
        0 => film.answer(request),
        _ => film.answer(request).with("etag", "W/\"1\""),
    })
    .await;
    assert_eq!(servers[0].starts(), [0, PART_WAY]);
}

#[tokio::test]
async fn a_server_without_ranges_that_always_drops_is_given_up() {
    let film = Film::new(1, SMALL);
    let (rig, server) = download(move |_| film.whole().cut_at(PART_WAY)).await;
    assert_failed(&rig, lost()).await;
    assert!(server.requests().len() < 15, "{:?}", server.starts());
}

#[tokio::test]
async fn a_file_that_changes_during_its_transfer_is_never_mixed() {
    let only_the_size = (1000, &["etag", "last-modified"][..]);
    let (only_the_etag, only_the_date) = ((0, &["last-modified"][..]), (0, &["etag"][..]));
    for (growth, hidden) in [only_the_size, only_the_etag, only_the_date] {
        for size in [SMALL, LARGE] {
            let (old, new) = (Film::new(1, size), Film::new(2, size + growth));
            let (rig, _) = download(new.served(move |answer, request| {
                let answer = match request.number {
                    0 => old.answer(request).cut_at(PART_WAY),
                    _ => answer,
                };
                hidden.iter().fold(answer, |it, name| it.without(name))
            }))
            .await;
            assert_saved(&rig, &new).await;
        }
    }
}

#[tokio::test]
async fn a_part_from_an_earlier_run_gives_way_to_a_changed_file() {
    // The last is shorter than the part, so that resuming gets a 416.
    for size in [SMALL, SMALL + 1, PART_WAY / 2] {
        let (mut it, new) = (Underway::stopped().await, Film::new(2, size));
        it.server.switch_to(new.honestly());
        it.start_again().await;
        assert_saved(&it.rig, &new).await;
        assert_eq!(it.server.starts(), [0, PART_WAY, 0]);
    }
}

#[tokio::test]
async fn a_part_that_was_removed_cut_or_lengthened_is_fetched_again() {
    for length in [None, Some(PART_WAY - 1), Some(SMALL + 1)] {
        let mut it = Underway::stopped().await;
        match length {
            Some(length) => fs::write(it.part(), vec![0; length]).unwrap(),
            None => fs::remove_file(it.part()).unwrap(),
        }
        it.start_again().await;
        assert_saved(&it.rig, &it.film).await;
    }
}

#[tokio::test]
async fn bytes_past_the_last_checkpoint_are_not_trusted() {
    let mut it = Underway::stopped().await;
    let torn = [&it.film.bytes[..PART_WAY], &[0; 50_000]].concat();
    fs::write(it.part(), torn).unwrap();
    it.start_again().await;
    assert_saved(&it.rig, &it.film).await;
    assert_eq!(it.server.starts(), [0, PART_WAY]);
}

#[tokio::test]
async fn each_range_of_a_split_file_resumes_at_its_byte() {
    let (mut rig, film) = (Rig::new().await, Film::new(1, LARGE));
    let script = film.served(|answer, _| answer.paused_at(PART_WAY, &Gate::default()));
    let server = Server::start(&rig.clock, script);
    let batch = rig.order(&server.link("film"), |_| ()).await;
    has_received(&rig, batch, 4 * PART_WAY).await;
    rig.restart().await;
    server.switch_to(film.honestly());
    rig.control(Target::All, Action::Start).await;
    rig.ended(batch).await;
    assert_saved(&rig, &film).await;
    let starts = server.starts();
    let (before, after) = starts.split_at(4);
    for &start in before {
        let held = start..start + PART_WAY;
        assert!(after.contains(&held.end), "{starts:?}");
        assert!(!after.iter().any(|it| held.contains(it)), "{starts:?}");
    }
}
