//! The history, backups and recovery.
