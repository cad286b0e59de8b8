//! Runs the stand-in for the demo, the window tests and the benchmarks.

use std::sync::Arc;
use std::{io, thread};

use clap::Parser;
use jiff::Timestamp;
use reelkeep_site::{Behaviour, Site};
use serde_json::json;

const OTHER_CHANNELS: [&str; 4] = [
    "家常菜小厨房",
    "趣味科学实验室",
    "山水旅行日记",
    "硬笔书法课堂",
];

/// A stand-in for Haokan on loopback. Prints one line of JSON with its address and links, then
/// serves until it is stopped. Routes under /_control steer it.
#[derive(Parser)]
struct Options {
    /// The port; 0 takes a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// Ordinary videos of each author
    #[arg(long, default_value_t = 48)]
    videos: usize,
    /// Short videos of each author
    #[arg(long, default_value_t = 12)]
    shorts: usize,
    /// Authors, of which the first is the demo's channel
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    authors: u16,
    /// Bytes of a video at its best quality
    #[arg(long, default_value_t = Behaviour::default().media_size)]
    media_size: u64,
    /// Bytes a second for each media connection
    #[arg(long)]
    throttle: Option<u64>,
}

fn main() -> io::Result<()> {
    let options = Options::parse();
    let site = Site::on_port(options.port, Arc::new(Timestamp::now))?;
    site.set(|behaviour| {
        behaviour.media_size = options.media_size;
        behaviour.throttle = options.throttle;
    });
    let demo = site.add_demo_author(options.videos, options.shorts);
    let mut authors = vec![demo.clone()];
    let names = OTHER_CHANNELS
        .iter()
        .cycle()
        .take(usize::from(options.authors) - 1);
    authors.extend(names.map(|name| site.add_author(name, options.videos, options.shorts)));
    let greeting = json!({
        "url": site.url(),
        "author_id": demo.id(),
        "author_link": demo.link(),
        "author_name": demo.name(),
        "video_link": demo.videos().first().map(|video| &video.link),
        "authors": authors,
    });
    println!("{greeting}");
    loop {
        thread::park();
    }
}
