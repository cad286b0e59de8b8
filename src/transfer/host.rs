//! What a media host puts up with: how many connections, and when it wants to be left alone.

use std::{collections::HashMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Notify;
use url::{Origin, Url};

use crate::{
    clock::{Clock, after, between},
    model::{Error, Result},
};

const MAX_CONNECTIONS: usize = 8;
/// How long a host that seemed crowded gets fewer connections.
const NARROWED_FOR: Duration = Duration::from_secs(60);
/// A longer wait is reported as a rest, so that the person learns why nothing moves.
const LONGEST_SILENT_WAIT: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(super) struct Hosts(Mutex<HashMap<Origin, Arc<Host>>>);

impl Hosts {
    pub fn of(&self, url: &Url, clock: &Arc<dyn Clock>) -> Arc<Host> {
        let mut hosts = self.0.lock();
        let host = hosts.entry(url.origin()).or_insert_with(|| {
            Arc::new(Host {
                name: url.host_str().unwrap_or_default().into(),
                clock: clock.clone(),
                state: Mutex::default(),
                door: Default::default(),
                freed: Notify::new(),
            })
        });
        host.clone()
    }
}

pub(super) struct Host {
    pub name: String,
    clock: Arc<dyn Clock>,
    state: Mutex<State>,
    /// Held by whoever is next for a seat, which makes the wait first come, first served.
    door: tokio::sync::Mutex<()>,
    freed: Notify,
}

#[derive(Default)]
struct State {
    seated: usize,
    /// A lower limit, and its end.
    narrowed: Option<(usize, Timestamp)>,
    quiet_until: Option<Timestamp>,
}

/// The right to one connection. Its holder never waits for another seat, so there is no deadlock.
pub(super) struct Seat(Arc<Host>);

impl Host {
    pub async fn seat(self: &Arc<Self>) -> Seat {
        let _next = self.door.lock().await;
        while !self.try_to_sit() {
            self.freed.notified().await;
        }
        Seat(self.clone())
    }

    fn try_to_sit(&self) -> bool {
        let now = self.clock.now();
        let mut state = self.state.lock();
        let narrowed = state.narrowed.filter(|(_, until)| now < *until);
        let free = state.seated < narrowed.map_or(MAX_CONNECTIONS, |(limit, _)| limit);
        state.seated += usize::from(free);
        free
    }

    /// Lets no request go to this host for `wait`.
    pub fn keep_quiet(&self, wait: Duration) {
        let until = after(self.clock.now(), wait);
        let mut state = self.state.lock();
        state.quiet_until = state.quiet_until.max(Some(until));
    }

    /// Waits until requests are welcome.
    pub async fn welcome(&self) -> Result<()> {
        loop {
            let now = self.clock.now();
            let Some(until) = self.state.lock().quiet_until.filter(|until| now < *until) else {
                return Ok(());
            };
            let wait = between(now, until);
            if wait > LONGEST_SILENT_WAIT {
                return Err(Error::Resting {
                    site: self.name.clone(),
                    until,
                    check: None,
                });
            }
            self.clock.sleep(wait).await;
        }
    }
}

impl Seat {
    /// Takes it that the host has room only for the other connections. False if there are none,
    /// which shows that crowding was not the trouble.
    pub fn give_way(self) -> bool {
        let until = after(self.0.clock.now(), NARROWED_FOR);
        let mut state = self.0.state.lock();
        let others = state.seated - 1;
        state.narrowed = (others > 0).then_some((others, until));
        others > 0
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.state.lock().seated -= 1;
        self.0.freed.notify_one();
    }
}
