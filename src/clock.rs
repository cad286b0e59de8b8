//! The engine's one source of time, so that tests never wait out a real delay.

use std::time::Duration;

use futures_util::future::BoxFuture;
use jiff::Timestamp;

/// Tells the time and waits for it.
pub trait Clock: Send + Sync + 'static {
    /// The wall time.
    fn now(&self) -> Timestamp;

    /// A short wait that work is held up by, such as the gap or a back-off.
    /// A simulated clock skips over it.
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()>;

    /// Waits for a wall time, even if the machine sleeps meanwhile.
    /// A simulated clock does not move for it.
    fn until(&self, deadline: Timestamp) -> BoxFuture<'static, ()>;
}

/// The machine's own clock.
pub(crate) struct SystemClock;

/// Timers stand still while the machine sleeps, so long waits look at the wall time this often.
const WALL_CHECK: Duration = Duration::from_secs(5);

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        Box::pin(tokio::time::sleep(duration))
    }

    fn until(&self, deadline: Timestamp) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            while Timestamp::now() < deadline {
                tokio::time::sleep(between(Timestamp::now(), deadline).min(WALL_CHECK)).await;
            }
        })
    }
}

/// The time from `earlier` to `later`, or zero if they are the other way round.
pub(crate) fn between(earlier: Timestamp, later: Timestamp) -> Duration {
    later.duration_since(earlier).try_into().unwrap_or_default()
}

/// `time + wait`, for waits that come from outside and may be absurdly long.
pub(crate) fn after(time: Timestamp, wait: Duration) -> Timestamp {
    time.checked_add(wait).unwrap_or(Timestamp::MAX)
}
