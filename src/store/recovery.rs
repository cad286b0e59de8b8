//! Opening a home's store, and rebuilding it when it is damaged.
//!
//! The seal names the damaged copy until the new store is whole, so a recovery that is cut short
//! is done again from the start. Nothing but that unfinished store is ever deleted.

use std::{
    fs,
    io::{self, Write},
    path::Path,
    sync::Arc,
};

use jiff::Timestamp;

use super::{
    Backup, DATABASE, FORMAT, FORMAT_KEY, REVISION, Store, Table,
    backups::{BackupFile, STAMP},
    health::Health,
    patiently,
    seal::{Seal, refuse_newer},
};
use crate::{
    api::Recovery,
    files::remove_drafts,
    model::{Error, Result},
};

/// A database up to this size is read through at every start; a larger one only when in doubt.
const QUICK_TO_VERIFY: u64 = 8 << 20;

impl Store {
    /// Opens the store in a home's data folder, recovering it if need be. The caller holds the
    /// home's lock. Blocks.
    pub fn open_home(data: &Path, now: Timestamp) -> Result<(Self, Option<Recovery>)> {
        let found = Seal::read(data)?;
        let was_sealed = found.is_some();
        let mut seal = found.unwrap_or_default();
        let backups = BackupFile::all(data);
        let backed_up = backups.first().map_or(0, |backup| backup.revision);
        seal.revision = seal.revision.max(backed_up);
        if seal.recovering.is_none() {
            let health = Arc::new(Health::new(&data.join(DATABASE)));
            match Self::open_sound(data, &health, &mut seal, was_sealed) {
                Ok(store) => return Ok((store, None)),
                Err(error) if !health.is_damaged() => return Err(error),
                Err(_) => require_working_disk(data)?,
            }
        }
        let (store, recovery) = Self::recover(data, seal, &backups, now)?;
        Ok((store, Some(recovery)))
    }

    fn open_sound(
        data: &Path,
        health: &Arc<Health>,
        seal: &mut Seal,
        was_sealed: bool,
    ) -> Result<Self> {
        let store = Self::open_watched(&data.join(DATABASE), health)?;
        let format = store.counters.get(FORMAT_KEY)?;
        refuse_newer(format.map_or(FORMAT, |format| format.try_into().unwrap_or(u32::MAX)))?;
        let revision = store.counters.get(REVISION)?.unwrap_or(0);
        if revision < seal.revision {
            return Err(health.damage("it has lost its latest changes"));
        }
        seal.revision = revision;
        *store.seal.lock() = seal.clone();
        let is_small = store.db.size_on_disk()? <= QUICK_TO_VERIFY;
        if is_small || !was_sealed || health.is_doubted() {
            store.verify()?;
            health.dispel_doubt();
        }
        if format.is_none() {
            store.counters.put(FORMAT_KEY, &FORMAT.into())?;
        }
        if !was_sealed {
            store.seal.lock().write(data)?;
        }
        Ok(store)
    }

    /// Reads every record, and gives the number of saved videos. Blocks.
    pub fn verify(&self) -> Result<u64> {
        fn read<V: serde::Serialize + serde::de::DeserializeOwned>(
            table: &Table<V>,
        ) -> Result<u64> {
            table.values("").map(|value| value.map(|_| 1)).sum()
        }
        let seal = self.seal.lock().clone();
        read(&self.batches)?;
        read(&self.jobs)?;
        read(&self.job_videos)?;
        read(&self.placements)?;
        read(&self.follows)?;
        read(&self.author_labels)?;
        read(&self.numberings)?;
        read(&self.mounts)?;
        read(&self.listings)?;
        read(&self.rows)?;
        read(&self.aliases)?;
        read(&self.cache)?;
        read(&self.paces)?;
        read(&self.counters)?;
        let saved = read(&self.history)?;
        self.require_history(saved, &seal)?;
        Ok(saved)
    }

    /// Nothing removes an entry from the history, so one that has shrunk has lost pages.
    pub(super) fn require_history(&self, saved: u64, seal: &Seal) -> Result<()> {
        if saved < seal.saved {
            return Err(self.health.damage("it has lost part of the history"));
        }
        Ok(())
    }

    fn recover(
        data: &Path,
        mut seal: Seal,
        backups: &[BackupFile],
        now: Timestamp,
    ) -> Result<(Self, Recovery)> {
        let backup = newest_sound(backups)?;
        let name = seal
            .recovering
            .get_or_insert_with(|| unused_name(data, now));
        let set_aside = data.join(name);
        seal.write(data)?;
        let database = data.join(DATABASE);
        patiently(|| clear_away(&database, &set_aside), |_| cfg!(windows))
            .map_err(|error| Error::file(&database, &error))?;
        remove_drafts(data);

        let store = Self::open(&database)?;
        store.counters.put(FORMAT_KEY, &FORMAT.into())?;
        let backup_from = backup.as_ref().map(|backup| backup.made_at);
        let mut parts: Vec<Backup> = backup.into_iter().collect();
        if let Ok(damaged) = Self::open(&set_aside) {
            let revision = damaged.counters.get(REVISION).ok().flatten();
            let is_current = revision >= Some(seal.revision);
            // Where two parts disagree, the first to be merged wins.
            let place = if is_current { 0 } else { parts.len() };
            parts.insert(place, damaged.salvage(&store, now)?);
        }
        // Before the merge, which then leaves out the jobs whose files are found.
        let recognised = store.recognise_files(&parts, &seal.folders, now)?;
        for part in parts {
            store.merge(part)?;
        }

        (seal.saved, seal.recovering) = (0, None);
        store.health.take_change();
        store.advance(&mut seal)?;
        *store.seal.lock() = seal;
        tracing::warn!(recognised, "the database was rebuilt");
        let recovery = Recovery {
            set_aside,
            backup_from,
            recognised,
        };
        Ok((store, recovery))
    }

    /// Whatever can still be read. Cool-downs go straight to `heir`, so that no site is asked early.
    fn salvage(&self, heir: &Self, now: Timestamp) -> Result<Backup> {
        for (site, pace) in self.paces.entries().flatten() {
            heir.paces.put(&site, &pace)?;
        }
        Ok(Backup {
            made_at: now,
            lines: self.lines().flatten().collect(),
        })
    }
}

/// sled may panic or misread when the disk fails it, and that is no reason to give up the data.
fn require_working_disk(data: &Path) -> Result<()> {
    let database = data.join(DATABASE);
    let probe = || {
        let mut file = tempfile::tempfile_in(&database)?;
        file.write_all(&vec![1; 2 << 20])?;
        file.sync_all()
    };
    probe().map_err(|error| Error::file(&database, &error))
}

/// A garbled backup is passed over; one that may not be opened stops the recovery.
fn newest_sound(backups: &[BackupFile]) -> Result<Option<Backup>> {
    for file in backups {
        match Backup::read(&file.path, u64::MAX) {
            Err(Error::BadFile { line, detail, .. }) => {
                tracing::warn!(file.revision, line, "a backup is damaged too: {detail}");
            }
            read => return read.map(Some),
        }
    }
    Ok(None)
}

fn unused_name(data: &Path, now: Timestamp) -> String {
    let mut name = format!("damaged-{}", now.strftime(STAMP));
    while data.join(&name).exists() {
        name.push('_');
    }
    name
}

fn clear_away(database: &Path, set_aside: &Path) -> io::Result<()> {
    match (database.exists(), set_aside.exists()) {
        (true, false) => fs::rename(database, set_aside),
        (true, true) => fs::remove_dir_all(database),
        (false, _) => fs::create_dir_all(set_aside),
    }
}
