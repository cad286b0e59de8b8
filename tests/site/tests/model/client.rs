//! A bare HTTP/1.0 client, which shows each reply as it was sent and follows nothing.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use reelkeep_site::Site;
use serde_json::Value;

pub struct Reply {
    pub status: u16,
    head: String,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn cookie(&self) -> Option<String> {
        Some(format!(
            "Cookie: {}",
            self.header("set-cookie")?.split(';').next()?
        ))
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The one JSON value that the page assigns to a global.
    pub fn state(&self, global: &str) -> Value {
        let (_, rest) = self
            .text()
            .split_once(&format!("window.{global} = "))
            .unwrap();
        serde_json::Deserializer::from_str(rest)
            .into_iter()
            .next()
            .unwrap()
            .unwrap()
    }
}

pub fn connect(site: &Site) -> std::io::Result<TcpStream> {
    TcpStream::connect(site.url().trim_start_matches("http://"))
}

pub fn send(site: &Site, method: &str, url: &str, headers: &[&str], body: &str) -> Reply {
    let path = url.trim_start_matches(&site.url());
    let length = format!("Content-Length: {}", body.len());
    let headers = [headers, &[&length]].concat().join("\r\n");
    let mut connection = connect(site).unwrap();
    connection
        .write_all(format!("{method} {path} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes())
        .unwrap();
    let mut bytes = Vec::new();
    connection.read_to_end(&mut bytes).unwrap();
    let body = bytes.split_off(
        bytes
            .windows(4)
            .position(|four| four == b"\r\n\r\n")
            .unwrap()
            + 4,
    );
    let head = String::from_utf8(bytes).unwrap();
    Reply {
        status: head[9..12].parse().unwrap(),
        head,
        body,
    }
}

pub fn get_with(site: &Site, url: &str, headers: &[&str]) -> Reply {
    send(site, "GET", url, headers, "")
}

/// As a visitor who has a cookie.
pub fn get(site: &Site, url: &str) -> Reply {
    get_with(site, url, &["Cookie: BAIDUID=old"])
}

pub fn video_route(id: &str) -> String {
    format!("/v?vid={id}&_format=json")
}

/// A site at noon on 2 January 2026 in China, and a function that moves its clock on.
pub fn site_on_still_clock() -> (Site, impl Fn(Duration)) {
    let time = Arc::new(Mutex::new(
        "2026-01-02T04:00:00Z".parse::<Timestamp>().unwrap(),
    ));
    let shown = time.clone();
    (
        Site::with_clock(Arc::new(move || *shown.lock())),
        move |step| *time.lock() += step,
    )
}
