//! Everything that the engine remembers. This is the only module that imports sled.
//!
//! History, queue and follows are precious. The catalogue and the cache can be read again.

mod backups;
mod cache;
mod health;
mod lines;
mod merge;
mod recognise;
mod records;
mod recovery;
mod seal;
mod survey;
mod table;

use std::{
    fs::File,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

pub(crate) use cache::{Cache, CacheBackend, CacheEntry, CacheLock, NoCache};
pub(crate) use lines::{Backup, MAX_IMPORT, bad_line, numbered_lines, read_text};
pub(crate) use records::*;
pub(crate) use survey::{IdIndex, VideoFile, is_video_name};
pub(crate) use table::Table;

use self::{health::Health, seal::Seal};
use crate::{
    context::blocking,
    files,
    model::{Error, Key, Result, Saved, Video},
    net::Pace,
};

/// The version of the stored format.
pub(crate) const FORMAT: u32 = 1;

/// sled's folder, within the data folder.
const DATABASE: &str = "store";
/// Counters that describe the database itself.
const FORMAT_KEY: &str = "format";
const REVISION: &str = "revision";
/// How long sled's threads may keep its files open after the last handle is dropped.
const LINGERING: Duration = Duration::from_secs(5);

/// The open database, as typed tables. Clones share it.
#[derive(Clone)]
pub(crate) struct Store {
    db: sled::Db,
    /// The folder that holds the database, its seal and its backups.
    data: Arc<Path>,
    health: Arc<Health>,
    /// Locked for the whole of a backup, so that one runs at a time.
    seal: Arc<Mutex<Seal>>,
    /// The done set, by video key.
    pub history: Table<Saved>,
    /// By [`id_key`].
    pub batches: Table<Batch>,
    /// By [`id_key`]. Small, because all of them are read at start.
    pub jobs: Table<Job>,
    /// Each job's video, by the job's [`id_key`].
    pub job_videos: Table<Video>,
    /// Unfinished files, by video key.
    pub placements: Table<Placement>,
    /// By author key.
    pub follows: Table<Follow>,
    /// The name under which each author's files were first saved, by author key.
    pub author_labels: Table<String>,
    /// The numbers given to files, by `folder\nauthor key`.
    pub numberings: Table<Numbering>,
    /// The mount point that each output folder was on when last chosen, by folder.
    pub mounts: Table<std::path::PathBuf>,
    /// By author key.
    pub listings: Table<StoredListing>,
    /// By [`row_key`].
    pub rows: Table<ListedVideo>,
    /// The author that a link led to, for links that do not say so themselves.
    pub aliases: Table<Key>,
    pub cache: Table<CacheEntry>,
    /// By site.
    pub paces: Table<Pace>,
    counters: Table<u64>,
}

/// Running totals.
#[derive(Clone, Copy)]
pub(crate) enum Counter {
    RequestsMade,
    RequestsSaved,
}

impl Counter {
    fn key(self) -> &'static str {
        match self {
            Self::RequestsMade => "requests_made",
            Self::RequestsSaved => "requests_saved",
        }
    }
}

impl Store {
    /// Opens or creates the database in `folder`. The caller holds the home's lock.
    fn open(folder: &Path) -> Result<Self> {
        Self::open_watched(folder, &Arc::new(Health::new(folder)))
    }

    fn open_watched(folder: &Path, health: &Arc<Health>) -> Result<Self> {
        let data = folder.parent().unwrap_or(folder);
        // A full disk or a kill leaves a snapshot unfinished, and sled would read it as damage.
        files::remove_named(folder, |name| name.ends_with(".generating"));
        // sled's background flusher does the only real fsync on Linux (sled 1452), so it stays on.
        let config = sled::Config::new()
            .path(folder)
            .cache_capacity(16 << 20)
            .flush_every_ms(Some(500));
        let opened = health.watch(|| match patiently(|| config.open(), is_locked) {
            Err(error) if is_locked(&error) => Ok(Err(Error::HomeInUse { home: data.into() })),
            Err(sled::Error::Io(error)) if !health::is_garbled(&error) => {
                Ok(Err(Error::file(folder, &error)))
            }
            opened => opened.map(Ok),
        });
        let db = opened??;
        Ok(Self {
            history: Table::open(&db, "history", health)?.precious(),
            batches: Table::open(&db, "batches", health)?.precious(),
            jobs: Table::open(&db, "jobs", health)?.precious(),
            job_videos: Table::open(&db, "job_videos", health)?.precious(),
            placements: Table::open(&db, "placements", health)?,
            follows: Table::open(&db, "follows", health)?.precious(),
            author_labels: Table::open(&db, "author_labels", health)?.precious(),
            numberings: Table::open(&db, "numberings", health)?.precious(),
            mounts: Table::open(&db, "mounts", health)?,
            listings: Table::open(&db, "listings", health)?,
            rows: Table::open(&db, "rows", health)?,
            aliases: Table::open(&db, "aliases", health)?,
            cache: Table::open(&db, "cache", health)?,
            paces: Table::open(&db, "paces", health)?,
            counters: Table::open(&db, "counters", health)?,
            db,
            data: data.into(),
            health: health.clone(),
            seal: Arc::default(),
        })
    }

    /// Puts all writes so far on the disk, so that they outlive a power cut. Blocks.
    fn sync(&self) -> Result<()> {
        self.health.watch(|| self.db.flush())?;
        let log = self.data.join(DATABASE).join("db");
        let file = File::options().write(true).open(&log);
        file.and_then(|file| file.sync_all())
            .map_err(|error| Error::file(&log, &error))
    }

    /// Hands all writes so far to the system, so that they outlive this process.
    pub async fn flush(&self) -> Result<()> {
        let db = self.db.clone();
        blocking(move || Ok(db.flush().map(drop)?)).await
    }

    /// Reserves `count` ids in a row, for batches and jobs, and gives the first.
    pub fn new_ids(&self, count: u64) -> Result<u64> {
        let last = self
            .counters
            .update("last_id", |last| last.unwrap_or(0) + count)?;
        Ok(last + 1 - count)
    }

    pub fn count(&self, counter: Counter, more: u64) -> Result<()> {
        self.counters
            .update(counter.key(), |count| count.unwrap_or(0) + more)
            .map(drop)
    }

    pub fn counted(&self, counter: Counter) -> Result<u64> {
        Ok(self.counters.get(counter.key())?.unwrap_or(0))
    }
}

/// Repeats `attempt` for as long as a database that was just closed could be what fails it.
fn patiently<T, E>(
    mut attempt: impl FnMut() -> Result<T, E>,
    may_pass: impl Fn(&E) -> bool,
) -> Result<T, E> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(error) if may_pass(&error) && start.elapsed() < LINGERING => {
                std::thread::sleep(Duration::from_millis(20));
            }
            outcome => return outcome,
        }
    }
}

/// sled has no error of its own for this.
fn is_locked(error: &sled::Error) -> bool {
    matches!(error, sled::Error::Io(error) if error.to_string().contains("could not acquire lock"))
}

/// A key that sorts as the id does.
pub(crate) fn id_key(id: u64) -> String {
    format!("{id:016x}")
}

/// The prefix that all of an author's rows share.
pub(crate) fn rows_of(author: &Key) -> String {
    format!("{author}\n")
}

pub(crate) fn row_key(author: &Key, video: &Key) -> String {
    format!("{author}\n{video}")
}

impl From<sled::Error> for Error {
    fn from(error: sled::Error) -> Self {
        Self::Store {
            detail: error.to_string(),
        }
    }
}
