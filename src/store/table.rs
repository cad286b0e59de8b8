use std::marker::PhantomData;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::FORMAT;
use crate::model::{Error, Result};

/// A sled tree of text keys and versioned JSON values.
pub(crate) struct Table<V> {
    tree: sled::Tree,
    values: PhantomData<fn() -> V>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<V> {
    v: u32,
    value: V,
}

impl<V> Clone for Table<V> {
    fn clone(&self) -> Self {
        Self {
            tree: self.tree.clone(),
            values: PhantomData,
        }
    }
}

impl<V: Serialize + DeserializeOwned> Table<V> {
    pub(super) fn open(db: &sled::Db, name: &str) -> Result<Self> {
        Ok(Self {
            tree: db.open_tree(name)?,
            values: PhantomData,
        })
    }

    pub fn get(&self, key: &str) -> Result<Option<V>> {
        self.tree.get(key)?.map(|bytes| decode(&bytes)).transpose()
    }

    pub fn contains(&self, key: &str) -> Result<bool> {
        Ok(self.tree.contains_key(key)?)
    }

    pub fn put(&self, key: &str, value: &V) -> Result<()> {
        self.tree.insert(key, encode(value)?)?;
        Ok(())
    }

    /// Writes all of the entries or, after a crash, none.
    pub fn put_all<'a>(&self, entries: impl IntoIterator<Item = (String, &'a V)>) -> Result<()>
    where
        V: 'a,
    {
        let mut batch = sled::Batch::default();
        for (key, value) in entries {
            batch.insert(key.into_bytes(), encode(value)?);
        }
        Ok(self.tree.apply_batch(batch)?)
    }

    /// Replaces a value atomically and gives the new one. `change` may run more than once.
    pub fn update(&self, key: &str, mut change: impl FnMut(Option<V>) -> V) -> Result<V> {
        loop {
            let old = self.tree.get(key)?;
            let new = change(old.as_deref().map(decode).transpose()?);
            if self
                .tree
                .compare_and_swap(key, old, Some(encode(&new)?))?
                .is_ok()
            {
                return Ok(new);
            }
        }
    }

    pub fn remove(&self, key: &str) -> Result<()> {
        self.tree.remove(key)?;
        Ok(())
    }

    /// Removes every key that starts with `prefix`.
    pub fn remove_all(&self, prefix: &str) -> Result<()> {
        self.tree.scan_prefix(prefix).keys().try_for_each(|key| Ok(self.tree.remove(key?).map(drop)?))
    }

    pub fn clear(&self) -> Result<()> {
        Ok(self.tree.clear()?)
    }

    /// The values whose keys start with `prefix`, in key order.
    pub fn values(&self, prefix: &str) -> impl Iterator<Item = Result<V>> + use<V> {
        self.tree
            .scan_prefix(prefix)
            .values()
            .map(|bytes| decode(&bytes?))
    }

    /// Every key with its value, in key order.
    pub fn entries(&self) -> impl Iterator<Item = Result<(String, V)>> + use<V> {
        self.tree.iter().map(|entry| {
            let (key, bytes) = entry?;
            Ok((String::from_utf8_lossy(&key).into_owned(), decode(&bytes)?))
        })
    }
}

fn encode<V: Serialize>(value: &V) -> Result<Vec<u8>> {
    serde_json::to_vec(&Versioned { v: FORMAT, value }).map_err(unreadable)
}

fn decode<V: DeserializeOwned>(bytes: &[u8]) -> Result<V> {
    serde_json::from_slice(bytes)
        .map(|stored: Versioned<V>| stored.value)
        .map_err(unreadable)
}

fn unreadable(error: serde_json::Error) -> Error {
    Error::Store {
        detail: error.to_string(),
    }
}
