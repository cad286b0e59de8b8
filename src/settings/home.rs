use std::{
    fs::DirBuilder,
    path::{Path, PathBuf},
};

use crate::model::{Error, Result};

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

    /// The places that the operating system sets aside for this user's programs.
    pub fn of_user() -> Option<Self> {
        let folders = directories::ProjectDirs::from("", "", "Reelkeep")?;
        Some(Self {
            config: folders.config_dir().into(),
            data: folders.data_local_dir().into(),
            cache: folders.cache_dir().into(),
        })
    }

    pub fn settings_file(&self) -> PathBuf {
        self.config.join("settings.toml")
    }
}

/// Makes a folder and its missing parents, for this user alone.
pub(crate) fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(folder)
        .map_err(|error| Error::file(folder, &error))
}
