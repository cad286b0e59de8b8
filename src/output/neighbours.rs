//! Which names a folder holds, in any letter case.
//!
//! Names that differ only in case collide once they are copied to a stick, so they count as one
//! on every disk. Only a listing finds them, and listing a large folder for each file would make a
//! batch quadratic, so listings are remembered. An exact name is always asked of the disk itself.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;

/// A listing answers one question for each this many names in it, then is read again.
const NAMES_PER_USE: usize = 16;
const MAX_FOLDERS: usize = 16;

static LISTINGS: Mutex<BTreeMap<PathBuf, Listing>> = Mutex::new(BTreeMap::new());

struct Listing {
    /// Names by their lower case.
    spellings: HashMap<String, String>,
    uses_left: usize,
}

impl Listing {
    fn read(folder: &Path) -> Self {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let spellings: HashMap<_, _> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .map(|name| (name.to_lowercase(), name))
            .collect();
        Self {
            uses_left: spellings.len() / NAMES_PER_USE,
            spellings,
        }
    }
}

pub(super) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Adds a new file to its folder's listing, if that is remembered.
pub(super) fn note(file: &Path) {
    if let (Some(folder), Some(name)) = (file.parent(), file.file_name())
        && let Some(listing) = LISTINGS.lock().get_mut(folder)
    {
        let name = name.to_string_lossy();
        listing.spellings.insert(name.to_lowercase(), name.into());
    }
}

/// Whether `folder` has nothing called `name` in any case.
pub(super) fn is_vacant(folder: &Path, name: &str) -> bool {
    if exists(&folder.join(name)) {
        return false;
    }
    let mut listings = LISTINGS.lock();
    let mut listing = listings
        .remove(folder)
        .filter(|listing| listing.uses_left > 0)
        .unwrap_or_else(|| Listing::read(folder));
    listing.uses_left = listing.uses_left.saturating_sub(1);
    let known = listing.spellings.get(&name.to_lowercase());
    let vacant = known.is_none_or(|known| !exists(&folder.join(known)));
    if listings.len() >= MAX_FOLDERS {
        listings.pop_first();
    }
    listings.insert(folder.into(), listing);
    vacant
}
