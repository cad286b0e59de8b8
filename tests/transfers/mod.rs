//! Transfers from servers and onto disks that misbehave, and the names that files get.

#[cfg(target_os = "linux")]
mod awake;
mod chance;
mod connections;
mod content;
mod crashes;
mod disks;
mod faults;
mod film;
mod names;
mod ranges;
mod server;
mod speed;
#[cfg(target_os = "linux")]
mod system_calls;
#[cfg(windows)]
mod windows;

use std::time::Duration;

use reelkeep::{
    Error,
    api::{Action, BatchView, JobState, LibraryPage, Request, Target},
};

use self::{
    film::Film,
    server::{Answer, Gate, Server},
};
use crate::support::{Rig, eventually};

/// The size of a file that comes over one connection, and of one that is split.
const SMALL: usize = 1_000_000;
const LARGE: usize = 9_000_000;
/// Where replies are cut or paused.
const PART_WAY: usize = 200_000;
const MINUTE: Duration = Duration::from_secs(60);

/// Downloads `film.mp4` from a server with this script, to the end.
async fn download(
    script: impl FnMut(&server::Request) -> Answer + Send + 'static,
) -> (Rig, Server) {
    let rig = Rig::new().await;
    let server = Server::start(&rig.clock, script);
    rig.get(&server.link("film")).await;
    (rig, server)
}

/// A batch of `0.mp4`, `1.mp4` and so on.
async fn order_many(rig: &Rig, server: &Server, count: usize) -> u64 {
    let others = (1..count).map(|number| server.link(number));
    rig.order(&server.link(0), |order| order.links.extend(others))
        .await
}

/// A download of one small film, whose first reply waits at a gate with `PART_WAY` bytes in.
struct Underway {
    rig: Rig,
    server: Server,
    film: Film,
    gate: Gate,
    batch: u64,
}

impl Underway {
    async fn new() -> Self {
        let (rig, film, gate) = (Rig::new().await, Film::new(1, SMALL), Gate::default());
        let its_gate = gate.clone();
        let script = film.served(move |answer, request| match request.number {
            0 => answer.paused_at(PART_WAY, &its_gate),
            _ => answer,
        });
        let server = Server::start(&rig.clock, script);
        let batch = rig.order(&server.link("film"), |_| ()).await;
        has_received(&rig, batch, PART_WAY).await;
        Self {
            rig,
            server,
            film,
            gate,
            batch,
        }
    }

    /// The same, with its engine stopped.
    async fn stopped() -> Self {
        let mut underway = Self::new().await;
        underway.rig.stop().await;
        underway
    }

    async fn start_again(&mut self) {
        self.rig.start().await.unwrap();
        self.rig.control(Target::All, Action::Start).await;
        self.rig.ended(self.batch).await;
    }

    fn part(&self) -> std::path::PathBuf {
        let name = self.rig.files().into_keys().next().unwrap();
        assert!(name.ends_with(".mp4.part"), "{name}");
        self.rig.output().join(name)
    }
}

async fn has_received(rig: &Rig, batch: u64, bytes: usize) {
    let check = async || (rig.batch(batch).await.bytes >= bytes as u64).then_some(());
    eventually(&format!("{bytes} bytes"), check).await;
}

async fn set(rig: &Rig, name: &str, value: impl ToString) {
    let (name, value) = (name.into(), Some(value.to_string()));
    rig.send(Request::SetSetting { name, value }).await.unwrap();
}

async fn job_states(rig: &Rig) -> Vec<JobState> {
    let mut states = Vec::new();
    for batch in rig.call::<Vec<BatchView>>(Request::Batches).await.unwrap() {
        states.extend(rig.jobs(batch.id).await.into_iter().map(|job| job.state));
    }
    states
}

/// Asserts that there are `count` jobs, all saved, and nothing on disk but a copy of `bytes` each.
async fn assert_copies(rig: &Rig, bytes: &[u8], count: usize) {
    assert_eq!(job_states(rig).await, vec![JobState::Saved; count]);
    let files = rig.files();
    assert_eq!(files.len(), count, "{:?}", files.keys());
    for (name, content) in files {
        assert!(!name.ends_with(".part"), "{name}");
        assert!(content == bytes, "{name} differs");
    }
}

async fn assert_saved(rig: &Rig, film: &Film) {
    assert_copies(rig, &film.bytes, 1).await;
}

/// Asserts that the one job failed, and that nothing has a final name or is in the history.
async fn assert_failed(rig: &Rig, error: Error) {
    assert_eq!(job_states(rig).await, [JobState::Failed { error }]);
    let files = rig.files();
    assert!(
        files.keys().all(|name| name.ends_with(".part")),
        "{:?}",
        files.keys()
    );
    let query = Default::default();
    let history: LibraryPage = rig.call(Request::Library { query }).await.unwrap();
    assert_eq!(history.total, 0);
}

fn http_error(status: u16) -> Error {
    Error::Http {
        host: "127.0.0.1".into(),
        status,
    }
}

fn lost() -> Error {
    Error::ConnectionLost {
        host: "127.0.0.1".into(),
    }
}
