//! Which job runs next.
