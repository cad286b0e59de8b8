use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A set of byte positions, as ranges in order that neither touch nor are empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(u64, u64)>", into = "Vec<(u64, u64)>")]
pub(super) struct Spans(Vec<Range<u64>>);

impl Spans {
    pub fn insert(&mut self, mut new: Range<u64>) {
        if new.is_empty() {
            return;
        }
        let first = self.0.partition_point(|span| span.end < new.start);
        let after = self.0.partition_point(|span| span.start <= new.end);
        for touched in &self.0[first..after] {
            new = new.start.min(touched.start)..new.end.max(touched.end);
        }
        self.0.splice(first..after, [new]);
    }

    pub fn first(&self) -> Option<Range<u64>> {
        self.0.first().cloned()
    }

    /// Removes and gives the range that starts at `start`.
    pub fn take_at(&mut self, start: u64) -> Option<Range<u64>> {
        let index = self.0.iter().position(|span| span.start == start)?;
        Some(self.0.remove(index))
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|span| span.end - span.start).sum()
    }

    /// The position after the last byte.
    pub fn end(&self) -> u64 {
        self.0.last().map_or(0, |span| span.end)
    }

    /// What a file of `size` bytes holds besides these.
    pub fn gaps(&self, size: u64) -> Self {
        let mut gaps = Self::default();
        let mut start = 0;
        for span in &self.0 {
            gaps.insert(start..span.start.min(size));
            start = span.end;
        }
        gaps.insert(start..size);
        gaps
    }
}

impl From<Vec<(u64, u64)>> for Spans {
    fn from(pairs: Vec<(u64, u64)>) -> Self {
        let mut spans = Self::default();
        for (start, end) in pairs {
            spans.insert(start..end);
        }
        spans
    }
}

impl From<Spans> for Vec<(u64, u64)> {
    fn from(spans: Spans) -> Self {
        spans.0.iter().map(|span| (span.start, span.end)).collect()
    }
}
