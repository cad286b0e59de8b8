//! What can be done with the history.
