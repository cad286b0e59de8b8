//! A Tauri window with nothing in it, which the benchmark compares the app's memory with.

use tauri::{WebviewUrl, WebviewWindowBuilder, http::Response};

fn main() -> tauri::Result<()> {
    // For `about:blank`, no process is started to draw the page.
    let page = Response::builder().header("content-type", "text/html");
    let page = page.body(b"<!doctype html>").expect("a valid header");
    tauri::Builder::default()
        .register_uri_scheme_protocol("empty", move |_, _| page.clone().map(Vec::from))
        .setup(|app| {
            let address = WebviewUrl::CustomProtocol("empty://localhost".parse()?);
            WebviewWindowBuilder::new(app, "empty", address)
                .title("Empty")
                .inner_size(1180.0, 780.0)
                .build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
}
