//! Resuming under random faults. Each seed gives one series of misbehaviour.

use fastrand::Rng;

use super::{
    server::{Framing, Request},
    *,
};

/// After this many requests the server is honest, so that every download can end.
const UNRULY_FOR: usize = 25;

fn misbehave(rng: &mut Rng, film: &Film, request: &Request) -> Answer {
    let size = film.bytes.len();
    let asked = request.range().unwrap_or(0..size);
    let somewhere = rng.usize(1..size / 8);
    let answer = match rng.u8(..30) {
        0 => film.whole(),
        1 => film.whole().framed(Framing::Chunks),
        2 => film.part(asked.start + somewhere..usize::MAX),
        3 => Answer::bare(503).with("retry-after", rng.u8(..5)),
        4 => Answer::bare(500),
        5 => Answer::hang_up(),
        6..10 => film.part(asked.start.saturating_sub(somewhere)..asked.end),
        10..14 => film.part(asked.start..asked.start + somewhere),
        14..16 => film.answer(request).status(200),
        16..18 => film.answer(request).framed(Framing::Chunks),
        18..20 => film.part(asked.start..usize::MAX),
        _ => film.answer(request),
    };
    match rng.u8(..4) {
        0 => answer,
        _ => answer.cut_at(rng.usize(..size / 6)),
    }
}

async fn download_by_chance(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let size = rng.choice([100_000, 4_500_000, 7_000_000]).unwrap() + rng.usize(..1000);
    let films = [Film::new(1, size), Film::new(2, size + rng.usize(..2))];
    let changes_at = rng.usize(..3 * UNRULY_FOR);
    let mut rig = Rig::with(&[("connections", &rng.u8(1..=8).to_string())]).await;
    let (served, mut its_rng) = (films.clone(), rng.fork());
    let server = Server::start(&rig.clock, move |request| {
        let film = &served[usize::from(request.number >= changes_at)];
        match request.number {
            ..UNRULY_FOR => misbehave(&mut its_rng, film, request),
            _ => film.answer(request),
        }
    });

    let batch = rig.order(&server.link("film"), |_| ()).await;
    let mut restarts_at = rng.usize(1..UNRULY_FOR);
    let saved = async || {
        if server.requests().len() >= restarts_at {
            restarts_at += rng.usize(3..UNRULY_FOR);
            rig.restart().await;
            rig.control(Target::All, Action::Start).await;
        }
        match rig.jobs(batch).await.pop()?.state {
            JobState::Saved => return Some(()),
            // Five fruitless tries in a row are bad luck, but nothing else may fail it.
            JobState::Failed {
                error: Error::ConnectionLost { .. } | Error::Http { .. },
            } => drop(rig.control(Target::All, Action::Retry).await),
            JobState::Failed { error } => panic!("seed {seed}: {error}"),
            _ => {}
        }
        None
    };
    eventually(&format!("seed {seed}"), saved).await;
    let files: Vec<_> = rig.files().into_values().collect();
    assert!(
        files.len() == 1 && films.iter().any(|film| film.bytes == files[0]),
        "seed {seed} gave a wrong file after {:?}",
        server.starts()
    );
}

/// `TRANSFER_SEEDS=2000 cargo test chance` looks further.
#[tokio::test]
async fn random_faults_restarts_and_changes_always_end_in_one_exact_file() {
    let seeds = std::env::var("TRANSFER_SEEDS").map_or(40, |count| count.parse().unwrap());
    for seed in 0..seeds {
        download_by_chance(seed).await;
    }
}
