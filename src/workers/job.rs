//! A job as it travels through Redis, where anyone who has the password can write anything.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    model::{Error, Key, Quality, Result, Video},
    source::Sources,
};

const VERSION: u64 = 1;
/// Bytes of JSON. A video with a dozen signed links takes a tenth of this.
pub(super) const MAX_SIZE: usize = 64 << 10;

/// Says which video, and nothing of where it goes or what fetches it: those are the worker's.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Job {
    version: u64,
    pub video: Video,
    pub quality: Quality,
    /// Downloads it even if the worker's history has it.
    pub again: bool,
}

impl Job {
    pub fn new(video: Video, quality: Quality, again: bool) -> Self {
        Self {
            version: VERSION,
            video,
            quality,
            again,
        }
    }

    /// The job that is filed under `key`, if it is one that may be run.
    pub fn read(key: &str, json: &[u8], sources: &Sources) -> Result<Self> {
        Self::checked(key, json, sources).map_err(|detail| invalid(key, detail))
    }

    pub fn write(&self) -> Result<Vec<u8>> {
        let json = serde_json::to_vec(self).unwrap_or_default();
        within_limit(&json).map_err(|detail| invalid(self.video.key.as_str(), detail))?;
        Ok(json)
    }

    /// What to call the job in `json` when it is shown: its video's link, or failing that `key`.
    pub fn label(key: &str, json: &[u8]) -> String {
        serde_json::from_slice::<Self>(json).map_or_else(|_| key.into(), |job| job.link())
    }

    pub fn link(&self) -> String {
        let mut link = self.video.url.clone();
        let _ = link.set_password(None);
        link.into()
    }

    fn checked(key: &str, json: &[u8], sources: &Sources) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }

        within_limit(json)?;
        let unreadable = |error| format!("it cannot be read ({error})");
        let Versioned { version } = serde_json::from_slice(json).map_err(unreadable)?;
        if version != VERSION {
            return Err(format!(
                "it has version {version}, and this worker reads {VERSION}. \
                 Install the same Reelkeep everywhere, then retry it"
            ));
        }
        let job: Self = serde_json::from_slice(json).map_err(unreadable)?;
        let video = &job.video;
        let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
        if key.parse::<Key>().as_ref() != Ok(&video.key) {
            Err("it is not filed under its video's source and id".into())
        } else if !is_web(&video.url) || !video.cover.iter().all(is_web) {
            Err("it has a link that is not http or https".into())
        } else if sources.reader(&video.reader).is_err() {
            Err("this worker does not have its source".into())
        } else {
            Ok(job)
        }
    }
}

fn within_limit(json: &[u8]) -> Result<(), String> {
    if json.len() > MAX_SIZE {
        return Err(format!("it is over the limit of {} KiB", MAX_SIZE >> 10));
    }
    Ok(())
}

fn invalid(key: &str, detail: String) -> Error {
    Error::BadSetting {
        name: "job".into(),
        value: key.into(),
        detail,
    }
}
