//! Videos to serve, and an honest server's answers for them.

use std::ops::Range;

use bytes::Bytes;

use super::server::{Answer, Request};

const CLIP: &[u8] = include_bytes!("../site/assets/clip.mp4");

/// A real MP4, padded with noise so that any byte in the wrong place shows.
#[derive(Clone)]
pub struct Film {
    pub bytes: Bytes,
    seed: u64,
}

impl Film {
    pub fn new(seed: u64, size: usize) -> Self {
        let padding = u32::try_from(size - CLIP.len()).unwrap();
        let mut bytes = [CLIP, &padding.to_be_bytes(), b"free"].concat();
        let noise_from = bytes.len();
        bytes.extend(vec![0; size - noise_from]);
        fastrand::Rng::with_seed(seed).fill(&mut bytes[noise_from..]);
        Self {
            bytes: bytes.into(),
            seed,
        }
    }

    pub fn answer(&self, request: &Request) -> Answer {
        request.range().map_or(self.whole(), |it| self.part(it))
    }

    pub fn whole(&self) -> Answer {
        self.described(Answer::new(200, self.bytes.clone()))
    }

    pub fn part(&self, range: Range<usize>) -> Answer {
        let size = self.bytes.len();
        let (start, end) = (range.start, range.end.min(size));
        if start >= size {
            return Answer::bare(416).with("content-range", format!("bytes */{size}"));
        }
        self.described(Answer::new(206, self.bytes.slice(start..end)))
            .with("content-range", format!("bytes {start}-{}/{size}", end - 1))
    }

    /// A server's script: each request gets what `change` makes of the honest answer.
    pub fn served(
        &self,
        mut change: impl FnMut(Answer, &Request) -> Answer + Send + 'static,
    ) -> impl FnMut(&Request) -> Answer + Send + 'static {
        let film = self.clone();
        move |request| change(film.answer(request), request)
    }

    pub fn honestly(&self) -> impl FnMut(&Request) -> Answer + Send + 'static {
        self.served(|answer, _| answer)
    }

    fn described(&self, answer: Answer) -> Answer {
        let modified = format!("Mon, 01 Jun 2026 00:00:{:02} GMT", self.seed % 60);
        answer
            .with("content-type", "video/mp4")
            .with("accept-ranges", "bytes")
            .with("etag", format!("\"{}\"", self.seed))
            .with("last-modified", modified)
    }
}
