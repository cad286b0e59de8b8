//! Dropped, silent and refused connections, error statuses and redirects.

use super::{server::closed_port, *};

#[tokio::test]
async fn a_sound_server_is_asked_once() {
    let film = Film::new(1, SMALL);
    let (rig, server) = download(film.honestly()).await;
    assert_saved(&rig, &film).await;
    let [request] = &server.requests()[..] else {
        panic!("{:?}", server.requests());
    };
    assert_eq!(request.header("accept-encoding"), Some("identity"));
}

#[tokio::test]
async fn a_dropped_connection_resumes_at_the_byte() {
    let film = Film::new(1, SMALL);
    let (rig, server) = download(film.served(|answer, request| match request.number {
        0 => answer.cut_at(123_457),
        _ => answer,
    }))
    .await;
    assert_saved(&rig, &film).await;
    assert_eq!(server.starts(), [0, 123_457]);
}

#[tokio::test]
async fn a_connection_that_drops_every_200_kb_gets_through_without_a_wait() {
    for size in [2 * SMALL, LARGE] {
        let film = Film::new(1, size);
        let (rig, server) = download(film.served(|answer, _| answer.cut_at(200_000))).await;
        assert_saved(&rig, &film).await;
        assert_eq!(server.waits().iter().sum::<i64>(), 0);
    }
}

#[tokio::test]
async fn a_passing_fault_gets_five_tries_over_twenty_seconds() {
    for status in [408, 500, 502, 504] {
        let (rig, server) = download(move |_| Answer::bare(status)).await;
        assert_failed(&rig, http_error(status)).await;
        assert_eq!(server.waits(), [1, 3, 6, 10]);
    }
    let (rig, server) = download(|_| Answer::hang_up()).await;
    assert_failed(&rig, lost()).await;
    assert_eq!(server.waits(), [1, 3, 6, 10]);
}

#[tokio::test]
async fn progress_resets_the_tries_and_the_wait() {
    let film = Film::new(1, SMALL);
    let (rig, server) = download(film.served(|answer, request| match request.number % 4 {
        0 => answer.cut_at(PART_WAY),
        _ => Answer::bare(500),
    }))
    .await;
    assert_saved(&rig, &film).await;
    assert_eq!(server.waits(), [0, 1, 3, 6].repeat(4));
}

#[tokio::test]
async fn a_permanent_fault_fails_at_once_with_its_cause() {
    for status in [400, 401, 403, 404, 410, 451, 501] {
        let (rig, server) = download(move |_| Answer::bare(status)).await;
        assert_failed(&rig, http_error(status)).await;
        assert_eq!((server.requests().len(), rig.files().len()), (1, 0));
    }
}

#[tokio::test]
async fn retrying_a_job_that_gave_up_keeps_its_bytes() {
    let film = Film::new(1, SMALL);
    let (rig, server) = download(film.served(|answer, request| match request.number {
        0 => answer.cut_at(PART_WAY),
        _ => Answer::bare(500),
    }))
    .await;
    assert_failed(&rig, http_error(500)).await;
    server.switch_to(film.honestly());
    let batch = rig.control(Target::All, Action::Retry).await.remove(0);
    rig.ended(batch.id).await;
    assert_saved(&rig, &film).await;
    assert_eq!(server.starts().pop(), Some(PART_WAY));
}

#[tokio::test]
async fn a_connection_is_replaced_after_thirty_silent_seconds_or_a_sleep() {
    for silence in [MINUTE / 2, MINUTE * 600] {
        let it = Underway::new().await;
        it.rig.clock.advance(silence);
        it.rig.ended(it.batch).await;
        assert_saved(&it.rig, &it.film).await;
        assert_eq!(it.server.starts(), [0, PART_WAY]);
    }
}

#[tokio::test]
async fn a_server_that_never_answers_is_asked_again() {
    let (rig, film) = (Rig::new().await, Film::new(1, SMALL));
    let script = film.served(|answer, request| match request.number {
        0 => Answer::hang_up().paused_at(0, &Gate::default()),
        _ => answer,
    });
    let server = Server::start(&rig.clock, script);
    let batch = rig.order(&server.link("film"), |_| ()).await;
    server.has_had(1).await;
    rig.clock.advance(MINUTE / 2);
    rig.ended(batch).await;
    assert_saved(&rig, &film).await;
}

#[tokio::test]
async fn jobs_wait_for_an_unreachable_host_while_other_hosts_go_on() {
    let (rig, film, port) = (Rig::new().await, Film::new(1, 50_000), closed_port());
    let address = port.local_addr().unwrap();
    let links = (0..8).map(|number| format!("http://localhost:{}/{number}.mp4", address.port()));
    let other = Server::start(&rig.clock, film.honestly());
    let batch = rig
        .order(&other.link("first"), |order| {
            order.links.extend(links);
            order.links.push(other.link("last"));
        })
        .await;
    assert!(matches!(rig.held(batch).await, Error::Offline { .. }));
    let account = rig.batch(batch).await.account;
    assert_eq!((account.saved, account.pending), (2, 8));

    let _back = Server::on(port, &rig.clock, film.honestly());
    rig.clock.advance(MINUTE);
    rig.ended(batch).await;
    assert_copies(&rig, &film.bytes, 10).await;
}

#[tokio::test]
async fn further_connections_go_straight_to_where_a_redirect_led() {
    let film = Film::new(1, LARGE);
    let (rig, server) = download(film.served(|answer, request| match &*request.path {
        "/film.mp4" => Answer::bare(302).with("location", "/edge"),
        _ => answer,
    }))
    .await;
    assert_saved(&rig, &film).await;
    let requests = server.requests();
    assert!(requests.len() > 2 && requests[1..].iter().all(|it| it.path == "/edge"));
}

#[tokio::test]
async fn a_redirect_whose_target_expires_is_followed_anew() {
    let film = Film::new(1, SMALL);
    let mut target = Some(String::new());
    let (rig, _) = download(film.served(move |answer, request| {
        if request.path == "/film.mp4" {
            let fresh = target.insert(format!("/edge/{}", request.number));
            return Answer::bare(302).with("location", fresh);
        }
        match target.take_if(|target| *target == request.path) {
            Some(_) => answer.cut_at(PART_WAY),
            None => Answer::bare(403),
        }
    }))
    .await;
    assert_saved(&rig, &film).await;
}

#[tokio::test]
async fn the_page_stays_the_referer_across_a_redirect() {
    let (rig, film) = (Rig::new().await, Film::new(1, SMALL));
    let script = film.served(|answer, request| match &*request.path {
        "/page" => Answer::new(200, "<title>Film</title><video src='/film.mp4'></video>")
            .with("content-type", "text/html"),
        "/film.mp4" => Answer::bare(302).with("location", "/edge"),
        _ => answer,
    });
    let server = Server::start(&rig.clock, script);
    rig.get(&server.url("/page")).await;
    assert_saved(&rig, &film).await;
    let requests = server.requests();
    let [.., before, after] = &requests[..] else {
        panic!("{requests:?}");
    };
    assert!(before.header("referer").is_some());
    assert_eq!(after.header("referer"), before.header("referer"));
}

#[tokio::test]
async fn endless_redirects_fail_at_the_limit() {
    let (rig, server) = download(|_| Answer::bare(302).with("location", "/film.mp4")).await;
    assert_failed(&rig, Error::TooManyRedirects { limit: 10 }).await;
    assert_eq!(server.requests().len(), 11);
}

#[tokio::test]
async fn a_link_that_expires_in_mid_file_is_renewed_and_keeps_its_bytes() {
    let rig = Rig::new().await;
    let video = rig.site.add_author("作者", 1, 0).videos().remove(0);
    rig.site.set(|site| {
        site.media_size = SMALL as u64;
        site.stall_after = Some(PART_WAY as u64);
    });
    let batch = rig.order(&video.link, |_| ()).await;
    // More often than a link that brings nothing is renewed.
    for done in 1..5 {
        has_received(&rig, batch, done * PART_WAY).await;
        rig.clock.advance(MINUTE * 240);
    }
    rig.ended(batch).await;
    rig.assert_saved(&[video]);
    let served = rig.site.requests().into_iter().filter_map(|it| it.range);
    assert_eq!(served.filter(|it| it.starts_with("bytes=0-")).count(), 1);
    assert_eq!(rig.site.count(reelkeep_site::Kind::Video), 5);
}
