//! Part of the history as CSV.

use std::path::Path;

use super::{Library, is_missing};
use crate::{
    api::{LibraryEntry, Tally},
    files::replace_content,
    model::{Key, Result},
    sheet::{LIBRARY_HEAD, library_line},
};

impl Library {
    pub fn write_sheet(&self, videos: &[Key], path: &Path) -> Result<Tally> {
        let mut bytes = Vec::from(LIBRARY_HEAD);
        for video in videos {
            let saved = self.saved(video)?;
            let missing = is_missing(&saved);
            bytes.extend(library_line(&LibraryEntry { saved, missing }));
        }
        replace_content(path, &bytes)?;
        Ok(Tally {
            done: videos.len() as u64,
            ..Tally::default()
        })
    }
}
