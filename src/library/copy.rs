//! Copying saved videos to a stick or a folder.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use jiff::Timestamp;

use super::Library;
use crate::{
    api::Tally,
    model::{Error, Key, Result},
    output::{Published, free_space, publish},
    store::draft_beside,
};

impl Library {
    /// One after another, because many televisions play a stick in the order it was written.
    /// A copy that is there already is skipped, and another file of that name is left alone.
    pub fn copy_to(&self, videos: &[Key], folder: &Path) -> Result<Tally> {
        fs::read_dir(folder).map_err(|error| Error::file(folder, &error))?;
        let mut tally = Tally::default();
        let mut full = None;
        for video in videos {
            // A smaller video might still fit, but would leave a gap in the order.
            let copied = match full.clone() {
                Some(error) => Err(error),
                None => self.locate(video).and_then(|file| copy_into(&file, folder)),
            };
            match copied {
                Ok(copied) => tally.count(copied),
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
fn copy_into(file: &Path, folder: &Path) -> Result<bool> {
    let mut attempt = 0;
    loop {
        attempt += 1;
        let target = folder.join(numbered_name(file, attempt));
        if target.symlink_metadata().is_err() {
            if matches!(copy(file, &target, folder)?, Published::Done) {
                return Ok(true);
            }
        } else if is_same(file, &target).unwrap_or(false) {
            return Ok(false);
        }
    }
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

fn copy(file: &Path, target: &Path, folder: &Path) -> Result<Published> {
    let unreadable = |error| Error::file(file, &error);
    let mut source = File::open(file).map_err(unreadable)?;
    let metadata = source.metadata().map_err(unreadable)?;
    if free_space(folder).is_ok_and(|free| free < metadata.len()) {
        return Err(Error::DiskFull {
            folder: folder.into(),
        });
    }
    let mut draft = draft_beside(target)?;
    io::copy(&mut source, draft.as_file_mut())
        .and_then(|_| draft.as_file().sync_all())
        .map_err(|error| Error::file(target, &error))?;
    let modified = metadata.modified().ok();
    let modified = modified.and_then(|time| Timestamp::try_from(time).ok());
    publish(&draft.into_temp_path(), target, modified)
}

fn is_same(one: &Path, other: &Path) -> io::Result<bool> {
    if fs::metadata(one)?.len() != fs::metadata(other)?.len() {
        return Ok(false);
    }
    let mut one = BufReader::with_capacity(1 << 20, File::open(one)?);
    let mut other = File::open(other)?;
    let mut theirs = Vec::new();
    loop {
        let ours = one.fill_buf()?;
        theirs.resize(ours.len(), 0);
        other.read_exact(&mut theirs)?;
        if ours.is_empty() || ours != theirs {
            return Ok(ours.is_empty());
        }
        one.consume(theirs.len());
    }
}
