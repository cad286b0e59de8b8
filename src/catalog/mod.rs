//! What is known of authors and their videos, and how it is kept current with few requests.
//!
//! A [`Reading`] pulls pages into the catalogue for as long as its holder wants more. All readings
//! of one author share one scan, so no page is asked for twice.

mod browse;
mod copy;
mod follow;
mod lists;
mod resolve;
mod scan;
mod select;

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use url::Url;

use self::scan::{Reading, Scan};
pub(crate) use self::select::Selected;
use crate::{
    api::{Freshness, ListingState, ListingView, Mark, Row},
    context::Context,
    model::{Error, Key, Result, Video},
    net::{Fetcher, Priority},
    output::title_order,
    source::{Found, Recognised},
    store::{ListedVideo, Standing, StoredListing, row_key, rows_of},
};

/// Says whether a video is waiting in the queue.
pub(crate) type IsQueued = Box<dyn Fn(&Key) -> bool + Send + Sync>;

pub(crate) struct Catalog {
    context: Arc<Context>,
    is_queued: IsQueued,
    scans: Mutex<HashMap<Key, Weak<Scan>>>,
    /// Stops the reading that opening an author began.
    browsing: Mutex<HashMap<Key, CancellationToken>>,
    /// Videos that were opened by their own link in this run.
    singles: Mutex<HashMap<Key, Video>>,
}

/// What a link leads to.
enum Subject {
    Author(Reading),
    Video(Box<Video>),
}

impl Catalog {
    pub fn new(context: Arc<Context>, is_queued: IsQueued) -> Arc<Self> {
        Arc::new(Self {
            context,
            is_queued,
            scans: Mutex::default(),
            browsing: Mutex::default(),
            singles: Mutex::default(),
        })
    }

    /// The author of a link, if that can be told without a request.
    pub fn known_author(&self, link: &Url) -> Result<Option<Key>> {
        match self.context.sources.recognise(link) {
            Some(Recognised::Author(author)) => Ok(Some(author)),
            Some(Recognised::Video(_)) => Ok(None),
            None => self.context.store.aliases.get(link.as_str()),
        }
    }

    /// A video that was shown to the person: in `author`'s listing, by itself or in the history.
    pub fn video(&self, author: Option<&Key>, video: &Key) -> Result<Video> {
        let store = &self.context.store;
        if let Some(author) = author
            && let Some(row) = store.rows.get(&row_key(author, video))?
        {
            return Ok(row.video);
        }
        if let Some(single) = self.singles.lock().get(video) {
            return Ok(single.clone());
        }
        let saved = store.history.get(video.as_str())?;
        saved
            .and_then(|saved| saved.video)
            .ok_or_else(|| Error::not_found(video))
    }

    /// Forgets every listing that is not being read, and every cached reply.
    pub async fn clear(&self) -> Result<()> {
        let store = &self.context.store;
        for listing in store.listings.values("") {
            let author = listing?.author.key;
            if self.scan_of(&author).is_none() {
                store.listings.remove(author.as_str())?;
                store.rows.remove_all(&rows_of(&author))?;
            }
        }
        store.aliases.clear()?;
        store.cache.clear()?;
        self.context.cache.clear().await
    }

    async fn subject(
        self: &Arc<Self>,
        link: &Url,
        freshness: Freshness,
        priority: Priority,
    ) -> Result<Subject> {
        if let Some(Recognised::Video(video)) = self.context.sources.recognise(link) {
            return Ok(Subject::Video(video));
        }
        let fetcher = Fetcher::new(&self.context.net, priority);
        if let Some(author) = self.known_author(link)? {
            return Ok(Subject::Author(Reading::join(
                self, author, link, fetcher, freshness,
            )));
        }
        match self.context.sources.open(link, &fetcher).await? {
            Found::Author { author, started } => {
                self.context.store.aliases.put(link.as_str(), &author.key)?;
                let reading = Reading::join(self, author.key.clone(), link, fetcher, freshness);
                reading.offer(*author, started);
                Ok(Subject::Author(reading))
            }
            Found::Video(video) => Ok(Subject::Video(video)),
            Found::Elsewhere(link) => Err(Error::UnsupportedLink { link: link.into() }),
        }
    }

    fn scan_of(&self, author: &Key) -> Option<Arc<Scan>> {
        self.scans.lock().get(author).and_then(Weak::upgrade)
    }

    /// All of an author's stored rows, newest first.
    fn listed(&self, author: &Key) -> Result<Vec<ListedVideo>> {
        let mut rows = self
            .context
            .store
            .rows
            .values(&rows_of(author))
            .collect::<Result<Vec<_>>>()?;
        rows.sort_by_cached_key(|row| std::cmp::Reverse(standing(row)));
        Ok(rows)
    }

    fn stored_listing(&self, author: &Key) -> Result<Option<StoredListing>> {
        self.context.store.listings.get(author.as_str())
    }

    fn view(&self, listing: &StoredListing, state: ListingState) -> ListingView {
        let is_reading = state == ListingState::Reading;
        ListingView {
            author: listing.author.clone(),
            state,
            listed: listing.listed,
            unreadable: listing.unreadable,
            fetched_at: listing.fetched_at,
            seconds_left: is_reading.then(|| self.seconds_left(listing)).flatten(),
        }
    }

    /// A gap for each page that the stated count still promises, going by the pages so far.
    fn seconds_left(&self, listing: &StoredListing) -> Option<u64> {
        let (Context { sources, net, .. }, author) = (&*self.context, &listing.author);
        let is_reading_again = listing.full_since > Some(1);
        let found = if is_reading_again {
            let passes = listing.lists.values().flat_map(|list| &list.unfinished);
            passes.map(|pass| u64::from(pass.position)).sum()
        } else {
            listing.listed
        };
        let rows_a_page = found.checked_div(listing.full_pages)?.max(1);
        let pages_left = author.stated?.saturating_sub(found).div_ceil(rows_a_page);
        let site = sources.reader(&author.reader).ok()?.site(&author.url);
        let seconds = net.pacer.gap(&site).as_secs_f64() * pages_left as f64;
        Some(seconds as u64)
    }

    fn rows(&self, author: Option<&Key>, listed: Vec<ListedVideo>) -> Result<Vec<Row>> {
        let store = &self.context.store;
        let follow = match author {
            Some(author) => store.follows.get(author.as_str())?,
            None => None,
        };
        let unseen = follow.map(|follow| follow.new).unwrap_or_default();
        let row = |listed: ListedVideo| {
            let key = &listed.video.key;
            let mark = if (self.is_queued)(key) {
                Mark::Queued
            } else if store.history.contains(key.as_str())? {
                Mark::Downloaded
            } else {
                Mark::None
            };
            Ok(Row {
                mark,
                new: mark != Mark::Downloaded && unseen.contains(key),
                title_order: title_order(&listed.video.title),
                removed: listed.removed,
                recency: listed.recency,
                video: listed.video,
            })
        };
        listed.into_iter().map(row).collect()
    }
}

fn standing(row: &ListedVideo) -> Standing {
    (row.video.published, row.recency)
}
