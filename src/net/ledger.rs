//! Where each site's [`Pace`] is kept: in this machine's store, or in Redis for all machines.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use jiff::Timestamp;

use super::Pace;
use crate::{clock::Clock, model::Result, settings::LiveSettings, store::Store};

/// The ledger's own time, and the delay that holds for everyone who uses it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Moment {
    pub now: Timestamp,
    pub delay: Duration,
    /// Who is asking, where machines share the ledger.
    pub machine: Option<u64>,
}

/// A change to a pace. It may run more than once; only the last run counts.
pub(crate) type PaceChange<'a> = &'a mut (dyn FnMut(&mut Pace, Moment) + Send);

#[async_trait]
pub(crate) trait Ledger: Send + Sync {
    /// Applies `change` atomically. When this returns, the result outlives the process.
    async fn update(&self, site: &str, change: PaceChange<'_>) -> Result<()>;

    /// Every site that has a pace.
    async fn sites(&self) -> Result<Vec<String>>;
}

pub(crate) struct LocalLedger {
    pub store: Store,
    pub clock: Arc<dyn Clock>,
    pub settings: LiveSettings,
}

#[async_trait]
impl Ledger for LocalLedger {
    async fn update(&self, site: &str, change: PaceChange<'_>) -> Result<()> {
        let moment = Moment {
            now: self.clock.now(),
            delay: self.settings.borrow().gap(),
            machine: None,
        };
        let mut before = Pace::default();
        let after = self.store.paces.update(site, |stored| {
            before = stored.unwrap_or_default();
            let mut pace = before.clone();
            change(&mut pace, moment);
            pace
        })?;
        let started = after.last_start != before.last_start && !moment.delay.is_zero();
        if started || after.rest != before.rest || after.not_before != before.not_before {
            self.store.flush().await?;
        }
        if started {
            // The request leaves only now, and a slow disk must not eat into the next gap.
            let last_start = Some(self.clock.now());
            self.store.paces.update(site, |stored| {
                let mut pace = stored.unwrap_or_default();
                pace.last_start = last_start;
                pace
            })?;
        }
        Ok(())
    }

    async fn sites(&self) -> Result<Vec<String>> {
        self.store
            .paces
            .entries()
            .map(|entry| Ok(entry?.0))
            .collect()
    }
}
