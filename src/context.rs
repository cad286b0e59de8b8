use std::{sync::Arc, time::Duration};

use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    clock::{Clock, after},
    events::Events,
    model::{Error, Result},
    net::Net,
    settings::{LiveSettings, Settings},
    source::Sources,
    store::{Cache, Store},
};

/// How often work that waits for the network, a disk or Redis looks again.
const HOLD_RETRY: Duration = Duration::from_secs(15);
const SWEEP_INTERVAL: Duration = Duration::from_secs(6 * 3600);

/// What the catalogue, the queue and the workers all stand on.
pub(crate) struct Context {
    pub clock: Arc<dyn Clock>,
    pub live_settings: LiveSettings,
    pub store: Store,
    pub cache: Cache,
    pub net: Arc<Net>,
    pub sources: Sources,
    pub events: Events,
    /// Cancelled when the engine shuts down, which then waits for `tasks`.
    pub closing: CancellationToken,
    pub tasks: TaskTracker,
}

impl Context {
    pub fn settings(&self) -> Arc<Settings> {
        self.live_settings.borrow().clone()
    }

    /// Runs `work` until it ends, or is dropped because the token that this gives is cancelled.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) -> CancellationToken {
        let stop = self.closing.child_token();
        self.tasks
            .spawn(stop.clone().run_until_cancelled_owned(work));
        stop
    }

    /// Makes a backup in the background, if one is due.
    pub fn back_up(&self) {
        let (store, now) = (self.store.clone(), self.clock.now());
        self.tasks
            .spawn_blocking(move || log_failure(store.back_up_if_due(now)));
    }

    /// Removes expired cache entries, now and from time to time.
    pub async fn sweep_cache(self: Arc<Self>) {
        loop {
            let (cache, now) = (self.store.cache.clone(), self.clock.now());
            log_failure(
                self.tasks
                    .spawn_blocking(move || cache.sweep(now))
                    .await
                    .unwrap_or(Ok(())),
            );
            self.clock.until(after(now, SWEEP_INTERVAL)).await;
        }
    }

    /// Waits until work that met `hold` is worth trying again.
    pub async fn wait_out(&self, hold: &Error) {
        match hold {
            Error::Resting { site, .. } => self.net.pacer.rested(site).await,
            _ => self.clock.until(after(self.clock.now(), HOLD_RETRY)).await,
        }
    }
}

/// Runs disk work off the async threads.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|failure| match failure.try_into_panic() {
            Ok(panic) => std::panic::resume_unwind(panic),
            Err(_) => Err(Error::Interrupted),
        })
}

/// For failures of work that nobody waits for.
pub(crate) fn log_failure<T>(result: Result<T>) {
    if let Err(error) = result {
        tracing::warn!("{error}");
    }
}
