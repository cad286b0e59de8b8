//! The choice among the files that one video comes in.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::model::Quality;

/// One file of a video.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Rendition {
    pub url: Url,
    /// Without the dot.
    pub extension: String,
    /// Pixels on the shorter side, so that a portrait video counts as a landscape one does.
    pub side: Option<u32>,
    /// Whatever else the site says that grows with quality: a rank, a size or a bit rate.
    pub weight: u64,
}

impl Rendition {
    /// A file of unknown quality.
    pub fn new(url: Url, extension: &str) -> Self {
        Self {
            url,
            extension: extension.into(),
            side: None,
            weight: 0,
        }
    }
}

/// Among equals, the one that the site names first.
pub(super) fn choose(renditions: &[Rendition], quality: Quality) -> Option<&Rendition> {
    let all_measured = renditions.iter().all(|file| file.side.is_some());
    let merit = |file: &&Rendition| (file.side.filter(|_| all_measured), file.weight, file.side);
    let smallest = renditions.iter().min_by_key(merit);
    let last_first = renditions.iter().rev();
    match quality {
        Quality::Best => last_first.max_by_key(merit),
        Quality::Smallest => smallest,
        Quality::AtMost(limit) => last_first
            .filter(|file| file.side.is_some_and(|side| side <= limit))
            .max_by_key(|file| (file.side, file.weight))
            .or(smallest),
    }
}

/// The shorter side, of as many as are known.
pub(super) fn shorter_side(sides: impl IntoIterator<Item = Option<u32>>) -> Option<u32> {
    sides.into_iter().flatten().filter(|&side| side > 0).min()
}
