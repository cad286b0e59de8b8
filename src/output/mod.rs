//! File names and sidecars.
