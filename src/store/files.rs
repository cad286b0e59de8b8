//! Writing a file so that it is either whole or not there.

use std::{
    io::{self, BufWriter, Write},
    path::Path,
};

use crate::model::{Error, Result};

/// Replaces `path` with what `write` produces. After a failure or a crash the old file is intact.
pub(crate) fn replace_file<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let failed = |error| Error::file(path, &error);
    // A rename would replace a link or a device itself.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    if target.exists() && !target.is_file() {
        return Err(failed(io::Error::other("it is not a file")));
    }
    let draft = draft_beside(&target)?;
    let mut writer = BufWriter::with_capacity(1 << 16, draft.as_file());
    let outcome = write(&mut writer)?;
    writer.flush().map_err(failed)?;
    drop(writer);
    draft.as_file().sync_all().map_err(failed)?;
    draft
        .persist(&target)
        .map_err(|error| failed(error.error))?;
    Ok(outcome)
}

/// A hidden file in `path`'s folder that is removed when dropped.
pub(crate) fn draft_beside(path: &Path) -> Result<tempfile::NamedTempFile> {
    tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .suffix(".part")
        // tempfile's own mode, 0600, would hide the finished file from a media server.
        .make_in(path.parent().unwrap_or(path), |draft| {
            std::fs::File::create_new(draft)
        })
        .map_err(|error| Error::file(path, &error))
}

const DRAFT_PREFIX: &str = ".reelkeep-";

/// Removes the drafts that a killed process left in a folder that no other process writes to.
pub(super) fn remove_drafts(folder: &Path) {
    remove_named(folder, |name| name.starts_with(DRAFT_PREFIX));
}

pub(super) fn remove_named(folder: &Path, is_unwanted: impl Fn(&str) -> bool) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_unwanted(&entry.file_name().to_string_lossy()) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}
