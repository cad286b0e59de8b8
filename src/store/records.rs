//! The stored form of the queue, the catalogue and follows. Changing one changes the format.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use crate::{
    api::{FollowOptions, Freshness, JobState, Problem},
    model::{Author, Error, Filter, Key, Quality, Sort, Video},
    transfer::Checkpoint,
};

/// Videos that were asked for together.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub id: u64,
    pub title: String,
    pub created_at: Timestamp,
    /// Absolute.
    pub folder: PathBuf,
    pub quality: Quality,
    pub template: String,
    pub again: bool,
    pub number: bool,
    pub paused: bool,
    /// The links that have not yet been read to the end.
    pub links: Vec<String>,
    pub selection: Selection,
    pub problems: Vec<Problem>,
    pub stated: Option<u64>,
    pub listed: Option<u64>,
    /// The followed author whose check made this batch.
    pub follow: Option<Key>,
    /// The ticket of the order that made this batch.
    pub ticket: Option<u64>,
}

/// Which of an author's videos a batch takes, and in what order.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Selection {
    pub filter: Filter,
    pub limit: Option<usize>,
    pub sort: Option<Sort>,
    pub freshness: Freshness,
}

/// One video of a batch.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub id: u64,
    pub batch: u64,
    pub video: Key,
    /// The site that resolving it asks, or the host of its file.
    pub site: String,
    /// The lowest runs first. It starts as the id; moving to the front makes it negative.
    pub rank: i64,
    /// Never `Resolving` or `Downloading`: after a restart such a job is queued.
    pub state: JobState,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<FileNumber>,
    /// Bytes, once saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
}

/// A file's place in a course, padded with zeros to `width` digits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileNumber {
    pub value: u32,
    pub width: usize,
}

/// The numbers given so far to one author's videos in one folder.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Numbering {
    pub width: usize,
    pub given: BTreeMap<Key, u32>,
}

/// Where a video's file will be, fixed before its first byte is written.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Placement {
    /// As resolving described it.
    pub video: Video,
    pub root: PathBuf,
    /// Relative to `root`, with `/` between folders.
    pub path: String,
    /// What the path and the bytes were chosen by. A job that wants otherwise starts afresh.
    pub quality: Quality,
    pub template: String,
    pub number: Option<FileNumber>,
    pub checkpoint: Option<Checkpoint>,
    /// Set when the part is whole, before the rename, so that the file is recognised after a crash.
    pub size: Option<u64>,
}

/// How far an author's lists have been read.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct StoredListing {
    pub author: Author,
    pub opened_at: Timestamp,
    /// When the last scan finished, and when that stops being fresh.
    pub fetched_at: Option<Timestamp>,
    pub stale_at: Option<Timestamp>,
    pub lists: BTreeMap<String, ListProgress>,
    /// Counts passes, each a reading of one list from its head.
    pub last_pass: u32,
    /// While everything is being read again: the first pass of that reading.
    pub full_since: Option<u32>,
    /// How many videos the last scan found, if that was doubtfully few.
    pub doubted: Option<u64>,
    /// A shortfall against the stated count that two scans agreed on.
    pub accepted_shortfall: u64,
    pub listed: u64,
    pub unreadable: u64,
    /// The pages that reading everything took.
    pub full_pages: u64,
}

/// How far one list has been read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct ListProgress {
    /// When its head was last read.
    pub head_at: Option<Timestamp>,
    /// Passes that were cut short, oldest first.
    pub unfinished: Vec<Pass>,
}

/// One reading of a list from its head.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pass {
    pub number: u32,
    /// Where to go on.
    pub cursor: Option<String>,
    /// How many rows it has read.
    pub position: u32,
    /// Where the last of them stands.
    pub frontier: Standing,
}

/// Orders an author's videos: greater is newer.
pub(crate) type Standing = (Option<Date>, i64);

/// A row of the catalogue.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListedVideo {
    pub video: Video,
    /// The last pass that saw it, by list.
    pub seen: BTreeMap<String, u32>,
    /// Higher is newer, within a list.
    pub recency: i64,
    pub removed: bool,
}

/// A followed author.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Follow {
    pub author: Author,
    pub options: FollowOptions,
    /// By list.
    pub heads: BTreeMap<String, Head>,
    /// Every video that has been found to be new; none is new twice.
    pub judged: BTreeSet<Key>,
    /// Whether the older videos, which `options.all` asks for, have been queued.
    pub backfilled: bool,
    /// New videos that the person has not yet seen or downloaded.
    pub new: BTreeSet<Key>,
    pub followed_at: Timestamp,
    pub last_check: Option<Timestamp>,
    pub last_success: Option<Timestamp>,
    pub last_error: Option<Error>,
}

/// What stood at the head of a list when following began.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Head {
    pub videos: BTreeSet<Key>,
    /// Whether that was the whole list.
    pub whole: bool,
    /// A video dated before this is old, wherever it stands.
    pub oldest: Option<Date>,
}
