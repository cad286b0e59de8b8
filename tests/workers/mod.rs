//! Several machines on one Redis.
