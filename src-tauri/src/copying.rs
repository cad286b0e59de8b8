//! The one copy to a stick or folder that the window has going. It can take an hour, so the page
//! can stop it, and closing the window counts it as work.

use std::path::PathBuf;

use parking_lot::Mutex;
use reelkeep::{
    Result,
    api::{Request, Tally},
    model::Key,
};
use tauri::{AppHandle, State};
use tokio::sync::oneshot;

use crate::shell;

/// Holds the sender whose dropping stops the copy.
#[derive(Default)]
pub struct Copying(Mutex<Option<oneshot::Sender<()>>>);

impl Copying {
    pub fn is_under_way(&self) -> bool {
        self.0.lock().as_ref().is_some_and(|stop| !stop.is_closed())
    }
}

/// Gives nothing if it is stopped.
#[tauri::command]
pub async fn copy_videos(
    app: AppHandle,
    copying: State<'_, Copying>,
    videos: Vec<Key>,
    folder: PathBuf,
) -> Result<Option<Tally>> {
    let (stop, stopped) = oneshot::channel();
    *copying.0.lock() = Some(stop);
    tokio::select! {
        tally = shell::call(&app, Request::CopyTo { videos, folder }) => tally.map(Some),
        _ = stopped => Ok(None),
    }
}

#[tauri::command]
pub fn stop_copying(copying: State<'_, Copying>) {
    copying.0.lock().take();
}
