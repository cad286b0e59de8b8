//! M3U playlists.

use std::path::Path;

use super::{Library, existing_file};
use crate::{
    api::Tally,
    files::replace_content,
    model::{Error, Key, Result, Video},
};

impl Library {
    /// Files in or below the playlist's folder get relative paths, so the folder can move as a whole.
    pub fn write_playlist(&self, videos: &[Key], path: &Path) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut text = String::from("#EXTM3U\n");
        for video in videos {
            match self.playlist_entry(video, path.parent().unwrap_or(path)) {
                Ok(entry) => {
                    text += &entry;
                    tally.done += 1;
                }
                Err(error) => tally.problems.push(self.problem(video, error)),
            }
        }
        replace_content(path, text.as_bytes())?;
        Ok(tally)
    }

    fn playlist_entry(&self, key: &Key, folder: &Path) -> Result<String> {
        let saved = self.saved(key)?;
        let file = existing_file(&saved)?;
        let place = file.strip_prefix(folder).unwrap_or(&file).to_string_lossy();
        if place.contains(['\r', '\n']) {
            return Err(Error::File {
                path: file.clone(),
                detail: "a playlist cannot hold a name with a line break".into(),
            });
        }
        // Players take a line that starts with # for a comment, and trim the others.
        let guard = if place.starts_with(['#', ' ']) {
            "./"
        } else {
            ""
        };
        let video = saved.video.as_ref();
        let seconds = video.and_then(|video| video.duration).map_or(-1, i64::from);
        let title = video
            .map_or(key.id(), Video::label)
            .replace(|c: char| c.is_control() || c.is_whitespace(), " ");
        Ok(format!("#EXTINF:{seconds},{title}\n{guard}{place}\n"))
    }
}
