use std::path::{Path, PathBuf};

/// The folders that hold one user's Reelkeep.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Home {
    /// Holds `settings.toml`.
    pub config: PathBuf,
    /// Holds the database, its backups, the cookies, the lock and the logs.
    pub data: PathBuf,
    /// Holds pictures.
    pub cache: PathBuf,
}

impl Home {
    /// Everything under one folder.
    pub fn under(folder: &Path) -> Self {
        Self {
            config: folder.into(),
            data: folder.into(),
            cache: folder.join("cache"),
        }
    }
}
