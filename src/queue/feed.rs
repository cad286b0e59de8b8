//! Reading a batch's links and adding their videos, while its downloads already run.

use std::{collections::HashSet, sync::Arc};

use tokio_util::sync::CancellationToken;
use url::Url;

use super::{Queue, batch::Feeder, state::State};
use crate::{
    api::Problem,
    catalog::Selected,
    context::log_failure,
    model::{Error, Key, Result},
    source::Recognised,
    store::{Batch, Selection},
};

struct Feed {
    queue: Arc<Queue>,
    batch: u64,
    selection: Selection,
    again: bool,
    members: HashSet<Key>,
    stop: CancellationToken,
}

impl Queue {
    pub(super) fn start_feeders(self: &Arc<Self>, state: &mut State) {
        let hungry = state.batches.values_mut().filter(|batch| {
            batch.may_run() && batch.feeder.is_none() && !batch.record.links.is_empty()
        });
        for batch in hungry {
            let Batch {
                id,
                selection,
                again,
                ..
            } = &batch.record;
            let stop = self.context.closing.child_token();
            let members = batch.jobs().map(|job| job.video.clone()).collect();
            let feed = Feed {
                queue: self.clone(),
                batch: *id,
                selection: selection.clone(),
                again: *again,
                members,
                stop: stop.clone(),
            };
            self.context.tasks.spawn(
                stop.clone()
                    .run_until_cancelled_owned(async move { log_failure(feed.run().await) }),
            );
            batch.feeder = Some(Feeder {
                stop,
                waiting_for: None,
            });
        }
    }
}

impl Feed {
    async fn run(mut self) -> Result<()> {
        loop {
            let links = self.change(|state| {
                let batch = state.batch(self.batch)?;
                if batch.record.links.is_empty() {
                    batch.feeder = None;
                }
                Ok(batch.record.links.clone())
            })?;
            if links.is_empty() {
                return Ok(());
            }
            // A link that must wait does not keep the others waiting.
            let mut hold = None;
            let mut rest = &links[..];
            while let [link, others @ ..] = rest {
                rest = match self.add_plain_videos(rest)? {
                    0 => {
                        hold = self.read(link).await?.or(hold);
                        others
                    }
                    added => &rest[added..],
                };
            }
            self.set_waiting(hold.clone())?;
            if let Some(hold) = hold {
                self.queue.context.wait_out(&hold).await;
                if matches!(hold, Error::Resting { .. }) {
                    self.set_waiting(None)?;
                }
            }
        }
    }

    /// Adds, in one write, the leading links that name a video by themselves, and counts them.
    fn add_plain_videos(&mut self, links: &[String]) -> Result<usize> {
        let recognise =
            |link: &String| match self.queue.context.sources.recognise(&link.parse().ok()?)? {
                Recognised::Video(video) => Some(*video),
                Recognised::Author(_) => None,
            };
        let videos: Vec<_> = links.iter().map_while(recognise).collect();
        let count = videos.len();
        if count > 0 {
            self.take(Selected {
                author: None,
                listed: 0,
                videos,
            })?;
            let added: HashSet<_> = links[..count].iter().collect();
            self.change(|state| {
                state.edit_batch(self.batch, |batch| {
                    batch.links.retain(|link| !added.contains(link))
                })
            })?;
        }
        Ok(count)
    }

    /// Reads one link to its end, or gives the hold that is in the way.
    async fn read(&mut self, link: &str) -> Result<Option<Error>> {
        let (queue, selection, again) = (self.queue.clone(), self.selection.clone(), self.again);
        // What the batch took before a restart still counts towards its limit.
        let taken = self.members.clone();
        let history = &queue.context.store.history;
        let wanted = |video: &Key| {
            again || taken.contains(video) || !history.contains(video.as_str()).unwrap_or(false)
        };
        let mut counts = None;
        let mut take = |selected: Selected| {
            counts = selected
                .author
                .as_ref()
                .map(|author| (author.stated, selected.listed));
            self.take(selected)
        };
        let read = match Url::parse(link) {
            Ok(url) => {
                queue
                    .catalog
                    .select(&url, &selection, &wanted, &mut take)
                    .await
            }
            Err(_) => Err(Error::NoLink),
        };
        if read.as_ref().is_err_and(Error::is_hold) {
            return Ok(read.err());
        }
        self.change(|state| {
            state.edit_batch(self.batch, |batch| {
                batch.links.retain(|other| other != link);
                batch.problems.extend(read.err().map(|error| Problem {
                    link: link.into(),
                    error,
                }));
                if let Some((stated, listed)) = counts {
                    batch.stated = [batch.stated, stated]
                        .into_iter()
                        .flatten()
                        .reduce(u64::saturating_add);
                    batch.listed = Some(batch.listed.unwrap_or(0) + listed);
                }
            })
        })?;
        Ok(None)
    }

    fn take(&mut self, selected: Selected) -> Result<()> {
        let mut members = std::mem::take(&mut self.members);
        let taken = self.change(|state| {
            let batch = state.batch(self.batch)?;
            batch
                .feeder
                .iter_mut()
                .for_each(|feeder| feeder.waiting_for = None);
            if let Some(author) = selected.author.filter(|_| batch.record.title.is_empty()) {
                state.edit_batch(self.batch, |batch| batch.title = author.name)?;
            }
            self.queue
                .enqueue(state, self.batch, selected.videos, &mut members)
        });
        self.members = members;
        taken
    }

    fn set_waiting(&self, cause: Option<Error>) -> Result<()> {
        self.change(|state| {
            state.unreported.batches.insert(self.batch);
            state
                .batch(self.batch)?
                .feeder
                .iter_mut()
                .for_each(|feeder| feeder.waiting_for = cause.clone());
            Ok(())
        })
    }

    /// A feeder that has been stopped may run until its next await, and must change nothing.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        self.queue.change(|state| {
            if self.stop.is_cancelled() {
                Err(Error::Interrupted)
            } else {
                change(state)
            }
        })
    }
}
