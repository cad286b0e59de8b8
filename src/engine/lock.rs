use std::fs::{File, TryLockError};

use crate::{
    model::{Error, Result},
    settings::{Home, create_private_folder},
};

/// The right to run a home's engine. The system takes it back when the process ends, however it ends.
pub(super) struct HomeLock {
    _file: File,
}

impl HomeLock {
    /// Nothing if another engine holds it.
    pub fn try_take(home: &Home) -> Result<Option<Self>> {
        create_private_folder(&home.data)?;
        let path = home.data.join("engine.lock");
        let file = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(&path)
            .map_err(|error| Error::file(&path, &error))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::file(&path, &error)),
        }
    }
}
