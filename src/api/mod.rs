//! Everything that passes between the engine and a front end.
//!
//! It is all serialisable, because it also crosses into the window and over the local socket.

mod browse;
mod follow;
mod library;
mod queue;
mod system;
#[cfg(test)]
mod typescript;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

pub use self::{browse::*, follow::*, library::*, queue::*, system::*};
use crate::model::Key;

/// Something to ask of the engine. Each variant names the [`Reply`] that it gets; paths are absolute.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// Finds the links in a list that was pasted. Gets `Links`.
    FindLinks { text: String },
    /// Finds the links in a file. Gets `Links`.
    ReadLinks { path: PathBuf },
    /// Opens the link in some text. Gets `Opened`; further rows come as [`Event::Listing`].
    Open { link: String, freshness: Freshness },
    /// What is stored of an author's videos, without any request. Gets `Listing`.
    Listing { author: Key },
    /// Stops reading an author's lists, keeping what was read. Gets `Done`.
    StopListing { author: Key },
    /// Fills in a row that was listed without a title. Gets `Row`.
    Describe { author: Key, video: Key },
    /// The authors opened last. Gets `Authors`.
    RecentAuthors,
    /// Fetches a cover or avatar unless it is cached. Gets the file's `Path`.
    Picture { url: Url },

    /// Makes a batch and starts it. Gets `Batch`.
    Download { order: Box<Order> },
    /// Every batch, newest first. Gets `Batches`.
    Batches,
    /// Part of a batch's jobs, in the order they were added. Gets `Jobs`.
    Jobs {
        batch: u64,
        offset: usize,
        limit: usize,
    },
    /// Acts on the queue. Gets the `Batches` that it touched, or for `Clear` those that it removed.
    Control { target: Target, action: Action },
    /// Gets `Status`.
    Status,
    /// Ends every cool-down, so that the trial request is made now. Gets `Done`.
    EndRest,
    /// Takes the `Set-Cookie` values that a person earned on a site's check page. Gets `Done`.
    AcceptCookies { url: Url, cookies: Vec<String> },
    /// Free `Bytes` on the disk that holds a folder.
    FreeSpace { folder: PathBuf },

    /// Starts following an author, or changes how. Gets `Follow`.
    Follow {
        link: String,
        options: Box<FollowOptions>,
    },
    /// Stops following the author of a link or a `source:id` key. Gets the old `Follow`.
    Unfollow { link: String },
    /// Gets `Follows`.
    Follows,
    /// Checks one followed author, or all of them, and starts what is to be downloaded. Gets `Synced`.
    Sync { author: Option<Key> },
    /// Keeps checking followed authors on schedule while the engine runs. Gets `Done`.
    Watch,
    /// Takes the "new" mark off an author's videos. Gets `Done`.
    MarkSeen { author: Key },

    /// Searches the history, newest first. Gets `Library`.
    Library { query: LibraryQuery },
    /// The `Path` of a downloaded video's file, which exists.
    Locate { video: Key },
    /// Copies downloaded videos, in this order, into a folder, with [`Event::Copying`]. Gets `Tally`.
    CopyTo { videos: Vec<Key>, folder: PathBuf },
    /// Finds missing files again, by id, in a folder. Gets `Tally`.
    Relink { folder: PathBuf },
    /// Counts a folder's files as downloaded where they match known videos. Gets `Tally`.
    Adopt { folder: PathBuf },
    /// Writes an M3U playlist of downloaded videos, in this order. Gets `Tally`.
    WritePlaylist { videos: Vec<Key>, path: PathBuf },
    /// Writes entries of the history, in this order, as CSV. Gets `Tally`.
    WriteSheet { videos: Vec<Key>, path: PathBuf },
    /// Gets `Stats`.
    Stats,
    /// Writes history, queue and follows, or only the done set, to a file. Gets `Tally`.
    Export {
        path: PathBuf,
        format: ExchangeFormat,
    },
    /// Merges a file that `Export`, a backup or yt-dlp wrote. Gets `Tally`.
    Import {
        path: PathBuf,
        format: ExchangeFormat,
    },
    /// Forgets cached replies, listings and pictures. Gets `Done`.
    ClearCache,

    /// Gets `Settings`.
    Settings,
    /// Saves one setting and puts it into effect; no value means the default. Gets `Settings`.
    SetSetting { name: String, value: Option<String> },
    /// The `Text` of the name that a template gives an example video.
    PreviewName { template: String },
    /// Checks the set-up, then each step on a link, and can save a report. Gets `Diagnosis`.
    Doctor {
        link: Option<String>,
        report: Option<PathBuf>,
    },

    /// Puts an order's videos on the shared queue instead of downloading them. Gets `Tally`.
    HandOff { order: Box<Order> },
    /// Downloads from the shared queue until stopped or, if asked, until it is empty. Gets `Tally`.
    Work { options: WorkOptions },
    /// Gets `WorkerStats`.
    WorkerStats,
    /// Puts the shared jobs that were set aside back on the queue. Gets `Tally`.
    RetrySetAside,
}

/// The answer to a [`Request`]. Each variant converts to and from the type that it holds.
#[derive(Debug, Clone, derive_more::From, derive_more::TryInto, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    Done(()),
    Text(String),
    Path(PathBuf),
    Bytes(u64),
    Tally(Tally),
    Links(Links),
    Opened(Opened),
    Listing(Box<Listing>),
    Row(Box<Row>),
    Authors(Vec<ListingView>),
    Batch(Box<BatchView>),
    Batches(Vec<BatchView>),
    Jobs(Vec<JobView>),
    Status(Status),
    Follow(Box<FollowView>),
    Follows(Vec<FollowView>),
    Synced(Synced),
    Library(LibraryPage),
    Stats(Stats),
    Settings(Box<SettingsView>),
    Diagnosis(Diagnosis),
    WorkerStats(WorkerStats),
}

/// Something that happened in the engine.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// A listing's state changed; `rows` are the ones that are new or changed.
    Listing {
        listing: Box<Listing>,
    },
    /// These videos are now marked so.
    Marks {
        mark: Mark,
        videos: Vec<Key>,
    },
    /// What changed in the queue, merged, at most ten times a second.
    Queue {
        batches: Vec<BatchView>,
        jobs: Vec<JobView>,
        stale: Vec<StaleJobs>,
        removed: Vec<u64>,
    },
    /// The status changed; at most ten times a second.
    Status {
        status: Status,
    },
    /// A batch has nothing left to do. Sent once each time that comes about.
    BatchEnded {
        batch: Box<BatchView>,
    },
    /// A [`Request::CopyTo`] has come to its next file.
    Copying {
        progress: CopyProgress,
    },
    Follows {
        follows: Vec<FollowView>,
    },
    Settings {
        settings: Box<SettingsView>,
    },
    /// Another process's engine went away and one has taken its place: ask again for what is shown.
    Reconnected,
}
