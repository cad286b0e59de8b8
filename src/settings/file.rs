//! `settings.toml`, which people edit too: saving keeps their other entries and their comments.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use toml::{
    Value,
    de::{DeTable, DeValue},
};

use super::{Setting, create_private_folder};
use crate::model::{Error, Result};

const SIZE_LIMIT: u64 = 1 << 20;

pub(super) struct SettingsFile {
    path: PathBuf,
    text: String,
    /// In the file's order.
    pub entries: Vec<Entry>,
}

/// One `name = value` of the file.
pub(super) struct Entry {
    pub name: String,
    /// Absent for a list or a table.
    pub value: Option<String>,
    pub line: u64,
    name_start: usize,
    value_span: Range<usize>,
}

impl SettingsFile {
    /// A file that does not exist reads as an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        let bad = |line, detail: String| Error::BadFile {
            path: path.into(),
            line,
            detail,
        };
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Error::file(path, &error));
            }
            Ok(size) if size as u64 > SIZE_LIMIT => {
                return Err(bad(None, "it is larger than the limit of 1 MiB".into()));
            }
            _ => {}
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            return Err(bad(None, "it is not UTF-8; save it again as UTF-8".into()));
        }
        // The parser's own message quotes the line, which may hold a password.
        let table = DeTable::parse(&text).map_err(|error| {
            let line = error.span().map(|span| line_of(&text, span.start));
            let hint = "write name = 'value', with straight single quotes";
            bad(line, format!("{} ({hint})", error.message().trim()))
        })?;
        let entries = table.get_ref().iter().map(|(name, value)| Entry {
            name: name.get_ref().to_string(),
            value: match value.get_ref() {
                DeValue::String(text) => Some(text.to_string()),
                DeValue::Integer(number) => Some(number.to_string()),
                DeValue::Float(number) => Some(number.to_string()),
                DeValue::Boolean(switch) => Some(switch.to_string()),
                _ => None,
            },
            line: line_of(&text, name.span().start),
            name_start: name.span().start,
            value_span: value.span(),
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|entry| entry.name_start);
        Ok(Self {
            path: path.into(),
            text: text.to_string(),
            entries,
        })
    }

    /// Saves the file with `setting` changed to `value`, or taken out, and nothing else touched.
    pub fn save_with(self, setting: &Setting, value: Option<&str>) -> Result<()> {
        let mut text = self.text;
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut unwritten = value.map(spelled);
        let is_named =
            |entry: &&Entry| Setting::named(&entry.name).is_ok_and(|it| it.name == setting.name);
        // From the end, so that the places of the earlier entries stay true.
        for entry in self.entries.iter().rev().filter(is_named) {
            let end = entry.value_span.end;
            match unwritten.take() {
                Some(value) => text.replace_range(entry.value_span.clone(), &value),
                None => {
                    let end = text[end..]
                        .find('\n')
                        .map_or(text.len(), |rest| end + rest + 1);
                    text.replace_range(entry.name_start..end, "");
                }
            }
        }
        if let Some(value) = unwritten {
            let line = format!("{} = {value}{newline}", setting.name);
            if self.entries.iter().any(|entry| entry.value.is_none()) {
                // At the end, it would become part of someone's [table].
                text.insert_str(0, &line);
            } else if text.is_empty() || text.ends_with('\n') {
                text += &line;
            } else {
                text = text + newline + &line;
            }
        }
        // Writing beside the real file keeps a symbolic link to it a link.
        let path = fs::canonicalize(&self.path).unwrap_or(self.path);
        let folder = path.parent().unwrap_or(&path);
        create_private_folder(folder)?;
        replace(&path, folder, &text).map_err(|error| Error::file(&path, &error))
    }
}

/// `text` in TOML: a number or a switch where that reads back the same, and otherwise a string.
fn spelled(text: &str) -> String {
    match text.parse::<Value>() {
        Ok(value @ (Value::Boolean(_) | Value::Integer(_) | Value::Float(_)))
            if value.to_string() == text =>
        {
            text.into()
        }
        _ => Value::from(text).to_string(),
    }
}

/// A temporary file is readable by its owner alone, which suits one that may hold passwords.
fn replace(path: &Path, folder: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

fn line_of(text: &str, offset: usize) -> u64 {
    text.bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count() as u64
        + 1
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn whatever_is_saved_reads_back_and_leaves_the_rest(value in r#"[0-9a-fxnt.+_ '"\\#=围-]{0,8}"#) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("settings.toml");
            fs::write(&path, "user-agent = 'old' # why\njobs = 2").unwrap();
            let setting = Setting::named("user_agent").unwrap();
            SettingsFile::read(&path).unwrap().save_with(setting, Some(&value)).unwrap();

            let entries = SettingsFile::read(&path).unwrap().entries;
            let values: Vec<_> = entries.into_iter().map(|entry| entry.value.unwrap()).collect();
            prop_assert_eq!(values, [value, "2".into()]);
        }
    }
}
