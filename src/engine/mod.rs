//! The one facade: requests in, events out.

/// A handle on the engine of one home.
pub struct Engine;
