//! What is dropped on the window under Linux, where WebKitGTK hides dropped files from the page.
//! Elsewhere the page takes drops itself.

use std::sync::Arc;

use gtk::prelude::WidgetExt;
use parking_lot::Mutex;
use tauri::{DragDropEvent, Manager, Url, WebviewWindow, WindowEvent};

use crate::shell::{self, Notice};

pub fn watch(window: &WebviewWindow) -> tauri::Result<()> {
    // Tauri gives a link as a path with its escapes decoded, which breaks signed links.
    let dragged = Arc::new(Mutex::new(Vec::new()));
    let seen = dragged.clone();
    window.with_webview(move |view| {
        view.inner()
            .connect_drag_data_received(move |_, _, _, _, data, _, _| {
                let links = data.uris();
                if !links.is_empty() {
                    *seen.lock() = links.iter().map(ToString::to_string).collect();
                }
            });
    })?;

    let app = window.app_handle().clone();
    window.on_window_event(move |event| {
        let WindowEvent::DragDrop(event) = event else {
            return;
        };
        match event {
            DragDropEvent::Enter { .. } => shell::tell(&app, Notice::Dragging { over: true }),
            DragDropEvent::Leave => shell::tell(&app, Notice::Dragging { over: false }),
            DragDropEvent::Drop { .. } => {
                shell::tell(&app, Notice::Dragging { over: false });
                shell::tell(&app, notice_of(&dragged.lock()));
            }
            _ => {}
        }
    });
    Ok(())
}

fn notice_of(links: &[String]) -> Notice {
    let first = links.first().and_then(|link| Url::parse(link).ok());
    let file = first.filter(|link| link.scheme() == "file");
    match file.and_then(|link| link.to_file_path().ok()) {
        Some(path) => Notice::File { path },
        None => Notice::Link {
            text: links.join("\n"),
        },
    }
}
