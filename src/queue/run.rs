//! One job from its start to its outcome.
//!
//! The order of the last steps is what makes a crash harmless: the part is verified and synced, its
//! size is stored with its path, it is renamed, the history is written, and the placement is dropped.
//! A run that finds a placement with a size takes up from wherever that stopped.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use tokio_util::sync::CancellationToken;

use super::{Queue, folder, places::Naming};
use crate::{
    context::{blocking, log_failure},
    model::{Error, Result, Saved, Video},
    net::{Priority, site_name},
    output::{self, Published, sidecars},
    source::{Media, MediaLink},
    store::{Batch, Job, Placement, id_key},
    transfer::{self, Checkpoint, Download, Meter},
};

/// How often a refused link is renewed without a byte arriving in between.
const MAX_RENEWALS: u32 = 2;

/// What a run shows of itself.
#[derive(Default)]
pub(super) struct Progress {
    pub meter: Meter,
    pub is_resolved: AtomicBool,
}

pub(super) enum Outcome {
    Saved {
        size: u64,
        title: String,
    },
    Skipped,
    Stopped,
    Failed(Error),
    /// `media_host` is set if it is the file's host, not the site, that is in the way.
    Held {
        cause: Error,
        media_host: Option<String>,
    },
}

pub(super) struct Run {
    queue: Arc<Queue>,
    job: Job,
    naming: Naming,
    again: bool,
    pub stop: CancellationToken,
    pub progress: Arc<Progress>,
}

impl Run {
    pub fn new(queue: Arc<Queue>, batch: &Batch, job: Job) -> Self {
        let naming = Naming {
            root: batch.folder.clone(),
            template: batch.template.clone(),
            quality: batch.quality,
            number: job.number,
        };
        Self {
            stop: queue.context.closing.child_token(),
            queue,
            job,
            naming,
            again: batch.again,
            progress: Arc::default(),
        }
    }

    pub async fn finish(self) -> Outcome {
        let error = match self.work().await {
            Ok(outcome) => return outcome,
            Err(Error::Interrupted) => return Outcome::Stopped,
            // An unplugged drive first shows as some write or other failing.
            Err(error @ Error::File { .. }) => self.check_folder().await.err().unwrap_or(error),
            Err(error) => error,
        };
        if error.is_hold() {
            return Outcome::Held {
                cause: error,
                media_host: None,
            };
        }
        tracing::warn!(video = %self.job.video, "failed: {error}");
        self.queue
            .catalog
            .forget_link(&self.job.video, self.naming.quality)
            .await;
        let part_is_bad = matches!(
            error,
            Error::NotVideo | Error::Incomplete | Error::FileTooLarge
        );
        let (queue, video) = (self.queue.clone(), self.job.video.clone());
        let tidy = move || match queue.context.store.placements.get(video.as_str())? {
            Some(it) if !part_is_bad && (it.checkpoint.is_some() || it.size.is_some()) => Ok(()),
            _ => queue.places.discard(&video),
        };
        log_failure(blocking(tidy).await);
        Outcome::Failed(error)
    }

    async fn work(&self) -> Result<Outcome> {
        let store = &self.queue.context.store;
        let earlier = store.placements.get(self.job.video.as_str())?;
        let is_whole = earlier
            .as_ref()
            .is_some_and(|earlier| earlier.size.is_some());
        if !is_whole && !self.again && store.history.contains(self.job.video.as_str())? {
            return Ok(Outcome::Skipped);
        }
        self.check_folder().await?;
        if let Some(whole) = earlier.filter(|_| is_whole)
            && let Some(outcome) = self.deliver(whole).await?
        {
            return Ok(outcome);
        }
        let mut video = store
            .job_videos
            .get(&id_key(self.job.id))?
            .ok_or_else(|| Error::not_found(&self.job.video))?;
        let mut renewals = 0;
        let (mut placement, size) = loop {
            self.progress.is_resolved.store(false, Ordering::Relaxed);
            let resolving =
                self.queue
                    .catalog
                    .resolve(&video, self.naming.quality, Priority::Download);
            let resolved = self
                .stop
                .run_until_cancelled(resolving)
                .await
                .ok_or(Error::Interrupted)??;
            if video.title != resolved.video.title {
                store
                    .job_videos
                    .put(&id_key(self.job.id), &resolved.video)?;
            }
            video = resolved.video;
            self.progress.is_resolved.store(true, Ordering::Relaxed);
            let placement = self.place(&video, resolved.extension).await?;
            let link = match resolved.media {
                Media::File(link) => link,
                Media::Delegated(delegate) => {
                    let file = file_of(&placement);
                    let (part, report) = (output::part_of(&file), |bytes, size| {
                        self.progress.meter.set(bytes, size)
                    });
                    delegate
                        .download(&part, &output::scratch_of(&file), &report, &self.stop)
                        .await?;
                    break (placement, transfer::seal(&part).await?);
                }
            };
            let (began, had) = (
                self.queue.context.clock.now(),
                self.progress.meter.received(),
            );
            match self.transfer(&link, &placement).await {
                Err(Error::LinkExpired) if link.renewable => {
                    // A link that ran out on schedule, as during sleep, is nobody's fault.
                    let ran_out = link.expires_at.is_some_and(|expiry| {
                        began < expiry && expiry <= self.queue.context.clock.now()
                    });
                    renewals = if ran_out || self.progress.meter.received() > had {
                        0
                    } else {
                        renewals + 1
                    };
                    if renewals > MAX_RENEWALS {
                        return Err(Error::LinkExpired);
                    }
                    self.queue
                        .catalog
                        .forget_link(&video.key, self.naming.quality)
                        .await;
                }
                Err(cause @ (Error::Offline { .. } | Error::Resting { .. })) => {
                    return Ok(Outcome::Held {
                        cause,
                        media_host: Some(site_name(&link.url)),
                    });
                }
                size => break (placement, size?),
            }
        };
        (placement.size, placement.checkpoint) = (Some(size), None);
        store.placements.put(video.key.as_str(), &placement)?;
        self.deliver(placement).await?.ok_or(Error::Incomplete)
    }

    async fn check_folder(&self) -> Result<()> {
        let (store, root) = (self.queue.context.store.clone(), self.naming.root.clone());
        let reserve = self.queue.context.settings().reserve;
        blocking(move || folder::check(&store, &root, reserve)).await
    }

    async fn place(&self, video: &Video, extension: String) -> Result<Placement> {
        let (places, naming, video) = (
            self.queue.places.clone(),
            self.naming.clone(),
            video.clone(),
        );
        let placement = blocking(move || places.place(&naming, &video, &extension)).await?;
        // After a crash a part is found again by the id in its name or else by this record.
        if !placement
            .path
            .contains(&output::id_in_name(self.job.video.id()))
        {
            self.queue.context.store.flush().await?;
        }
        Ok(placement)
    }

    async fn transfer(&self, link: &MediaLink, placement: &Placement) -> Result<u64> {
        let record = |checkpoint: &Checkpoint| {
            let placement = Placement {
                checkpoint: Some(checkpoint.clone()),
                ..placement.clone()
            };
            log_failure(
                self.queue
                    .context
                    .store
                    .placements
                    .put(self.job.video.as_str(), &placement),
            );
        };
        let download = Download {
            url: &link.url,
            referer: link.referer.as_ref(),
            part: &output::part_of(&file_of(placement)),
            checkpoint: placement.checkpoint.clone(),
            record: &record,
            meter: &self.progress.meter,
            stop: &self.stop,
        };
        self.queue.transfers.fetch(download).await
    }

    /// Gives a whole part its name and records it. `None` means that neither part nor file is there.
    async fn deliver(&self, mut placement: Placement) -> Result<Option<Outcome>> {
        let (context, places) = (&self.queue.context, &self.queue.places);
        let size = placement.size.unwrap_or_default();
        loop {
            context.store.flush().await?;
            let (places, store, naming) =
                (places.clone(), context.store.clone(), self.naming.clone());
            let published;
            (placement, published) = blocking(move || {
                let file = file_of(&placement);
                let part = output::part_of(&file);
                let is_whole =
                    |path: &PathBuf| path.metadata().is_ok_and(|found| found.len() == size);
                if !is_whole(&part) {
                    let was_renamed = is_whole(&file);
                    if !was_renamed {
                        store.placements.put(
                            placement.video.key.as_str(),
                            &Placement {
                                size: None,
                                ..placement.clone()
                            },
                        )?;
                    }
                    return Ok((placement, Some(was_renamed)));
                }
                match output::publish(&part, &file, placement.video.published_at)? {
                    Published::Done => Ok((placement, Some(true))),
                    Published::Occupied => Ok((places.step_aside(&naming, placement)?, None)),
                }
            })
            .await?;
            match published {
                Some(true) => break,
                Some(false) => return Ok(None),
                None => {}
            }
        }
        let video = &placement.video;
        let saved = Saved {
            key: video.key.clone(),
            video: Some(video.clone()),
            root: Some(placement.root.clone()),
            path: Some(placement.path.clone()),
            size,
            saved_at: context.clock.now(),
        };
        context.store.history.put(video.key.as_str(), &saved)?;
        places.release(&placement)?;
        self.queue
            .catalog
            .forget_link(&video.key, self.naming.quality)
            .await;
        let title = video.label().into();
        log_failure(self.write_sidecars(placement).await);
        Ok(Some(Outcome::Saved { size, title }))
    }

    async fn write_sidecars(&self, placement: Placement) -> Result<()> {
        let (context, video) = (&self.queue.context, &placement.video);
        let settings = context.settings();
        if !(settings.write_cover || settings.write_info || settings.write_nfo) {
            return Ok(());
        }
        let listing = video
            .author
            .as_ref()
            .map(|author| context.store.listings.get(author.key.as_str()))
            .transpose()?
            .flatten();
        let avatar = listing
            .and_then(|listing| listing.author.avatar)
            .filter(|_| settings.write_nfo);
        let cover = video.cover.clone().filter(|_| settings.write_cover);
        let fetch = async |url: Option<url::Url>| {
            self.stop
                .run_until_cancelled(self.queue.pictures.get(&url?))
                .await?
                .ok()
        };
        let art = sidecars::Art {
            cover: fetch(cover).await,
            avatar: fetch(avatar).await,
        };
        blocking(move || {
            sidecars::write(
                &file_of(&placement),
                &placement.root,
                &placement.video,
                art,
                &settings,
            );
            Ok(())
        })
        .await
    }
}

fn file_of(placement: &Placement) -> PathBuf {
    output::full_path(&placement.root, &placement.path)
}
