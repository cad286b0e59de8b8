//! One module a site: link → author → pages of videos → media.
//!
//! A source parses. It never sleeps, stores or writes, and it reaches sites only through a [`Fetcher`].

mod interface;

pub(crate) use interface::*;
