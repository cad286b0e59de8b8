//! Runs yt-dlp to read a link, within the site's turn.
//!
//! A task of its own takes the site's turn, then the one process slot, and reads the process to its
//! end without ever waiting for its caller. So neither is held by a caller that is itself waiting,
//! and dropping the [`Extraction`] frees both.

use std::{ffi::OsString, sync::Arc};

use serde_json::Value;
use tokio::sync::{
    Mutex,
    mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
};
use url::Url;

use super::{
    complaint,
    process::{self, Process},
};
use crate::{
    model::{Error, Result},
    net::{Fetcher, Turn},
    source::{is_web, platform, unsupported},
};

/// yt-dlp's description of each entry as it is found, and then the error if there is one.
pub(super) type Extraction = UnboundedReceiver<Result<Value>>;

/// Lets one extraction run at a time, as each is a Python process of some 60 MB.
#[derive(Clone, Default)]
pub(super) struct Extractor {
    slot: Arc<Mutex<()>>,
}

impl Extractor {
    pub fn start(&self, link: &Url, options: &[&str], fetcher: &Fetcher) -> Extraction {
        let (entries, extraction) = unbounded_channel();
        let invocation = Invocation {
            arguments: [
                &["--dump-json", "--lazy-playlist"],
                options,
                &["--", link.as_str()],
            ]
            .concat()
            .into_iter()
            .map(OsString::from)
            .collect(),
            link: link.clone(),
            fetcher: fetcher.clone(),
            entries,
        };
        let slot = self.slot.clone();
        tokio::spawn(async move {
            if let Err(error) = invocation.in_turn(&slot).await {
                let _ = invocation.entries.send(Err(error));
            }
        });
        extraction
    }
}

struct Invocation {
    link: Url,
    arguments: Vec<OsString>,
    fetcher: Fetcher,
    entries: UnboundedSender<Result<Value>>,
}

impl Invocation {
    async fn in_turn(&self, slot: &Mutex<()>) -> Result<()> {
        if !is_web(&self.link) {
            return Err(unsupported(&self.link));
        }
        process::program(&self.fetcher.settings())?;
        let site = platform::site_name(&self.link);
        let ready = async {
            let turn = self.fetcher.turn(&site).await?;
            turn.occupy(slot.lock()).await.map(|slot| (turn, slot))
        };
        let (turn, _slot) = tokio::select! {
            ready = ready => ready?,
            () = self.entries.closed() => return Ok(()),
        };
        let outcome = turn.occupy(self.extract(&turn)).await?;
        let url = crate::net::redacted(&self.link);
        match &outcome {
            Ok(()) => tracing::info!(site, url, "answered, through yt-dlp"),
            Err(error) => tracing::info!(site, url, "failed, through yt-dlp: {error}"),
        }
        turn.restart_gap().await?;
        outcome
    }

    async fn extract(&self, turn: &Turn) -> Result<()> {
        let mut arguments = self.arguments.clone();
        if let Some(delay) = turn.shared_delay {
            arguments.insert(
                0,
                format!("--sleep-requests={}", delay.as_secs_f64()).into(),
            );
        }
        let mut process = Process::start(&arguments, None, &self.fetcher)?;
        let mut answered = false;
        loop {
            tokio::select! {
                entry = process.next() => {
                    let Some(entry) = entry else { break };
                    answered = true;
                    let _ = self.entries.send(Ok(entry));
                }
                () = self.entries.closed() => break process.kill(),
            }
        }
        let exit = process.exit().await;
        if complaint::is_refusal(&exit.stderr) {
            // What it found in spite of a refusal is good, but the site is left alone all the same.
            let rest = turn.refused(None, None).await;
            return if exit.success { Ok(()) } else { Err(rest) };
        }
        let abandoned = self.entries.is_closed();
        let failure =
            (!exit.success && !abandoned).then(|| complaint::cause(&exit.stderr, &self.link));
        if answered || !(abandoned || matches!(failure, Some(Error::Offline { .. }))) {
            turn.answered().await?;
        }
        failure.map_or(Ok(()), Err)
    }
}
