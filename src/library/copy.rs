//! Copying saved videos to a stick or a folder.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::Library;
use crate::{
    api::{CopyProgress, Tally},
    files::draft_beside,
    model::{Error, Key, Result},
    output::{Published, free_space, publish},
};

/// How much is copied between two looks at whether to stop.
const STRIDE: u64 = 4 << 20;

impl Library {
    /// One after another, because many televisions play a stick in the order it was written.
    /// A copy that is there already is skipped, and another file of that name is left alone.
    pub fn copy_to(
        &self,
        videos: &[Key],
        folder: &Path,
        stop: &CancellationToken,
        report: impl Fn(CopyProgress),
    ) -> Result<Tally> {
        fs::read_dir(folder).map_err(|error| Error::file(folder, &error))?;
        let mut tally = Tally::default();
        let mut full = None;
        for (done, video) in (0..).zip(videos) {
            // A smaller video might still fit, but would leave a gap in the order.
            let copied = match full.clone() {
                Some(error) => Err(error),
                None => self.locate(video).and_then(|file| {
                    report(CopyProgress {
                        folder: folder.into(),
                        done,
                        total: videos.len() as u64,
                    });
                    copy_into(&file, folder, stop)
                }),
            };
            match copied {
                Ok(copied) => tally.count(copied),
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => {
                    full = matches!(error, Error::DiskFull { .. }).then(|| error.clone());
                    tally.problems.push(self.problem(video, error));
                }
            }
        }
        Ok(tally)
    }
}

/// Whether a copy had to be made.
fn copy_into(file: &Path, folder: &Path, stop: &CancellationToken) -> Result<bool> {
    let mut attempt = 0;
    while !stop.is_cancelled() {
        attempt += 1;
        let target = folder.join(numbered_name(file, attempt));
        if target.symlink_metadata().is_err() {
            if matches!(copy(file, &target, folder, stop)?, Published::Done) {
                return Ok(true);
            }
        } else if is_same(file, &target, stop).unwrap_or(false) {
            return Ok(false);
        }
    }
    Err(Error::Interrupted)
}

fn numbered_name(file: &Path, attempt: u32) -> PathBuf {
    if attempt == 1 {
        return file.file_name().unwrap_or_default().into();
    }
    let mut name = file.file_stem().unwrap_or_default().to_owned();
    name.push(format!(" ({attempt})."));
    name.push(file.extension().unwrap_or_default());
    name.into()
}

fn copy(file: &Path, target: &Path, folder: &Path, stop: &CancellationToken) -> Result<Published> {
    let unreadable = |error| Error::file(file, &error);
    let source = File::open(file).map_err(unreadable)?;
    let metadata = source.metadata().map_err(unreadable)?;
    if free_space(folder).is_ok_and(|free| free < metadata.len()) {
        return Err(Error::DiskFull {
            folder: folder.into(),
        });
    }
    let mut draft = draft_beside(target)?;
    let failed = |error| Error::file(target, &error);
    while io::copy(&mut (&source).take(STRIDE), draft.as_file_mut()).map_err(failed)? > 0 {
        if stop.is_cancelled() {
            return Err(Error::Interrupted);
        }
    }
    draft.as_file().sync_all().map_err(failed)?;
    let modified = metadata.modified().ok();
    let modified = modified.and_then(|time| Timestamp::try_from(time).ok());
    publish(&draft.into_temp_path(), target, modified)
}

fn is_same(one: &Path, other: &Path, stop: &CancellationToken) -> io::Result<bool> {
    if fs::metadata(one)?.len() != fs::metadata(other)?.len() {
        return Ok(false);
    }
    let mut one = BufReader::with_capacity(1 << 20, File::open(one)?);
    let mut other = File::open(other)?;
    let mut theirs = Vec::new();
    while !stop.is_cancelled() {
        let ours = one.fill_buf()?;
        theirs.resize(ours.len(), 0);
        other.read_exact(&mut theirs)?;
        if ours.is_empty() || ours != theirs {
            return Ok(ours.is_empty());
        }
        one.consume(theirs.len());
    }
    Err(io::ErrorKind::Interrupted.into())
}
