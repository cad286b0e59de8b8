//! Pacing, listings, the queue and following, on simulated time.
