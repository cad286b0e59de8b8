use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use reelkeep::Clock;
use tokio::sync::watch;

/// Time that jumps over short waits, and otherwise moves only when a test moves it.
#[derive(Clone)]
pub struct SimulatedClock(watch::Sender<Timestamp>);

impl SimulatedClock {
    /// Starts at noon in China on 10 June 2026.
    pub fn new() -> Self {
        Self(watch::Sender::new("2026-06-10T04:00:00Z".parse().unwrap()))
    }

    pub fn advance(&self, duration: Duration) {
        self.0.send_modify(|now| *now += duration);
    }

    pub fn advance_to(&self, time: Timestamp) {
        self.0.send_modify(|now| *now = time.max(*now));
    }

    /// The same time, in the form that the stand-in takes.
    pub fn for_site(&self) -> reelkeep_site::Clock {
        let clock = self.clone();
        Arc::new(move || clock.now())
    }
}

impl Clock for SimulatedClock {
    fn now(&self) -> Timestamp {
        *self.0.borrow()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        let (clock, deadline) = (self.clone(), self.now() + duration);
        Box::pin(async move {
            // Lets whatever is ready run first, as it would during a real wait.
            tokio::time::sleep(Duration::from_millis(1)).await;
            clock.advance_to(deadline);
        })
    }

    fn until(&self, deadline: Timestamp) -> BoxFuture<'static, ()> {
        let clock = self.clone();
        Box::pin(async move { drop(clock.0.subscribe().wait_for(|now| *now >= deadline).await) })
    }
}
