//! Which lane fetches which bytes. Each missing byte is in one gap or one claim, never in two.

use std::{ops::Range, time::Instant};

use super::spans::Spans;

/// A remainder this large is always worth another request.
const LARGE_REMAINDER: u64 = 2 << 20;
/// A smaller one is too, down to this size, if its lane would need `SLOW_SECONDS` for it.
const SMALL_REMAINDER: u64 = 128 << 10;
const SLOW_SECONDS: f64 = 2.0;
/// A lane's speed is not judged before it has run this long.
const WARM_UP_SECONDS: f64 = 0.25;

pub(super) struct Plan {
    gaps: Spans,
    /// By lane.
    claims: Vec<Option<Claim>>,
}

#[derive(Clone)]
struct Claim {
    rest: Range<u64>,
    fetched: u64,
    since: Instant,
}

impl Claim {
    fn remainder(&self) -> u64 {
        self.rest.end - self.rest.start
    }

    fn seconds_left(&self, now: Instant) -> Option<f64> {
        let spent = now.duration_since(self.since).as_secs_f64();
        (spent >= WARM_UP_SECONDS)
            .then(|| spent * self.remainder() as f64 / self.fetched.max(1) as f64)
    }

    fn is_worth_halving(&self, now: Instant) -> bool {
        self.remainder() >= LARGE_REMAINDER
            || self.remainder() >= SMALL_REMAINDER && self.seconds_left(now) > Some(SLOW_SECONDS)
    }
}

impl Plan {
    pub fn new(missing: Spans, lanes: usize) -> Self {
        Self {
            gaps: missing,
            claims: vec![None; lanes],
        }
    }

    /// Gives an idle lane the first gap, or else the far half of the slowest remainder.
    pub fn claim(&mut self, lane: usize, now: Instant) -> Option<Range<u64>> {
        let rest = match self.gaps.first() {
            Some(gap) => self.gaps.take_at(gap.start)?,
            None => self.halve_slowest(now)?,
        };
        self.claims[lane] = Some(Claim {
            rest: rest.clone(),
            fetched: 0,
            since: now,
        });
        Some(rest)
    }

    fn halve_slowest(&mut self, now: Instant) -> Option<Range<u64>> {
        let claims = self.claims.iter_mut().flatten();
        let worthwhile: Vec<_> = claims.filter(|c| c.is_worth_halving(now)).collect();
        // Until every speed is known, the largest remainder is taken for the slowest.
        let timed = worthwhile.iter().all(|c| c.seconds_left(now).is_some());
        let slowness = |claim: &Claim| match claim.seconds_left(now) {
            Some(seconds) if timed => seconds,
            _ => claim.remainder() as f64,
        };
        let slowest = worthwhile
            .into_iter()
            .max_by(|a, b| slowness(a).total_cmp(&slowness(b)))?;
        let far_half = slowest.rest.end - slowest.remainder() / 2..slowest.rest.end;
        slowest.rest.end = far_half.start;
        Some(far_half)
    }

    /// Counts up to `offered` next bytes as the lane's, and says how many and whether it has more
    /// to fetch. A lane runs on into a gap that another has left behind.
    pub fn advance(&mut self, lane: usize, offered: u64) -> (u64, bool) {
        let Some(claim) = &mut self.claims[lane] else {
            return (0, false);
        };
        if let Some(gap) = self.gaps.take_at(claim.rest.end) {
            claim.rest.end = gap.end;
        }
        let taken = offered.min(claim.remainder());
        claim.rest.start += taken;
        claim.fetched += taken;
        (taken, !claim.rest.is_empty())
    }

    /// Takes back what the lane has not fetched, and says how much it has.
    pub fn release(&mut self, lane: usize) -> u64 {
        self.claims[lane].take().map_or(0, |claim| {
            self.gaps.insert(claim.rest);
            claim.fetched
        })
    }
}
