//! Numbers that keep a course in order, and go on where earlier downloads left off.

use crate::{
    model::{Result, Video},
    store::{Batch, FileNumber, Store},
};

/// Leaves room for later additions, which a TV would otherwise sort out of order.
const NARROWEST: usize = 3;

/// A number for each video, in order. One that has a number in this folder keeps it.
pub(super) fn assign(store: &Store, batch: &Batch, videos: &[Video]) -> Result<Vec<FileNumber>> {
    let mut numbers = Vec::with_capacity(videos.len());
    let author_of = |video: &Video| {
        video
            .author
            .as_ref()
            .map(|author| author.key.to_string())
            .unwrap_or_default()
    };
    for course in videos.chunk_by(|one, next| author_of(one) == author_of(next)) {
        let key = format!("{}\n{}", batch.folder.display(), author_of(&course[0]));
        let mut numbering = store.numberings.get(&key)?.unwrap_or_default();
        if numbering.given.is_empty() {
            numbering.width = course.len().to_string().len().max(NARROWEST);
        }
        // An import can leave gaps, so the count is not the last number.
        let mut last = numbering.given.values().copied().max().unwrap_or(0);
        for video in course {
            let value = *numbering.given.entry(video.key.clone()).or_insert(last + 1);
            last = last.max(value);
            let width = numbering.width;
            numbers.push(FileNumber { value, width });
        }
        store.numberings.put(&key, &numbering)?;
    }
    Ok(numbers)
}
