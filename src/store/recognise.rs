//! After a recovery: finding the files that were saved since the backup.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

use jiff::Timestamp;

use super::{Backup, IdIndex, Store, VideoFile, lines::Line};
use crate::model::{Key, Result, Saved, Video};

/// What the surviving records say.
#[derive(Default)]
struct Known<'a> {
    saved: HashMap<&'a Key, &'a Saved>,
    queued: HashMap<&'a Key, &'a Video>,
    roots: BTreeSet<&'a Path>,
    /// The sources of the videos in each folder, by the folder's name.
    sources: HashMap<&'a str, HashSet<&'a str>>,
}

impl Store {
    /// Adds the files that `parts` do not account for to the history, and counts them.
    pub(super) fn recognise_files(
        &self,
        parts: &[Backup],
        folders: &BTreeSet<PathBuf>,
        now: Timestamp,
    ) -> Result<u64> {
        let mut known = Known::default();
        known.roots.extend(folders.iter().map(PathBuf::as_path));
        for line in parts.iter().flat_map(|part| &part.lines) {
            known.learn(line);
        }
        let index: IdIndex = known
            .saved
            .keys()
            .chain(known.queued.keys())
            .copied()
            .collect();
        let accounted: HashSet<_> = known
            .saved
            .values()
            .filter_map(|saved| saved.file())
            .collect();
        let mut recognised = 0;
        let roots = known.roots.iter().filter(|root| root.is_absolute());
        for file in roots.flat_map(|root| VideoFile::all_in(root)).flatten() {
            let key = index
                .find(&file)
                .cloned()
                .or_else(|| known.infer_key(&file));
            let Some(key) = key.filter(|key| !known.saved.contains_key(key)) else {
                continue;
            };
            if !accounted.contains(&file.file()) && !self.history.contains(key.as_str())? {
                let video = known.queued.get(&key).copied().cloned();
                self.history
                    .put(key.as_str(), &file.saved_as(key.clone(), video, now))?;
                recognised += 1;
            }
        }
        Ok(recognised)
    }
}

impl<'a> Known<'a> {
    fn learn(&mut self, line: &'a Line) {
        match line {
            Line::Saved(saved) => {
                self.saved.insert(&saved.key, saved);
                self.roots.extend(saved.root.as_deref());
                if let Some(folder) = saved.path.as_deref().and_then(folder_name) {
                    self.sources
                        .entry(folder)
                        .or_default()
                        .insert(saved.key.source());
                }
            }
            Line::Job { video, .. } => {
                self.queued.insert(&video.key, video);
            }
            Line::Batch(batch) => {
                self.roots.insert(&batch.folder);
            }
            Line::Follow(follow) => self.roots.extend(follow.options.folder.as_deref()),
            _ => {}
        }
    }

    /// A name holds an id but not its source. The id's shape tells, or else the file's neighbours.
    fn infer_key(&self, file: &VideoFile) -> Option<Key> {
        let id = file.bracketed()?;
        let neighbours = folder_name(&file.path).and_then(|folder| self.sources.get(folder));
        let source = match neighbours {
            Some(sources) if sources.len() == 1 && id.len() >= 8 => sources.iter().next().copied(),
            _ => source_by_shape(id),
        };
        let is_id = id
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        source.filter(|_| is_id).map(|source| Key::new(source, id))
    }
}

fn folder_name(path: &str) -> Option<&str> {
    path.rsplit('/').nth(1)
}

fn source_by_shape(id: &str) -> Option<&'static str> {
    match id.len() {
        12..=20 if id.bytes().all(|byte| byte.is_ascii_digit()) => Some("haokan"),
        16 if id.bytes().all(|byte| byte.is_ascii_hexdigit()) => Some("direct"),
        12.. if id.starts_with("BV") => Some("bilibili"),
        11 => Some("youtube"),
        _ => None,
    }
}
