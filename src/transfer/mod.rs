//! A URL to verified bytes on disk.
