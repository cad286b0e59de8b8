//! An engine whose whole internet is one loopback [`Server`].

use std::{fs, ops::Deref, path::PathBuf};

use reelkeep::{
    Error, Result,
    api::{Freshness, JobState, Links, ListingState, Opened, Order, Request},
    model::{Author, Video},
};

use super::server::Server;
use crate::support::Rig;

/// It dereferences to the [`Rig`].
pub struct Lab {
    pub rig: Rig,
    pub web: Server,
}

impl Deref for Lab {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl Lab {
    /// Without yt-dlp.
    pub async fn new() -> Self {
        Self::with_ytdlp("/nowhere/yt-dlp").await
    }

    pub async fn with_ytdlp(program: &str) -> Self {
        let web = Server::start().await;
        let rig = Rig::with(&[
            ("proxy", &web.link("")),
            ("haokan_url", "http://haokan.test"),
            ("ytdlp", program),
            ("delay", "0"),
            ("reserve", "0"),
        ])
        .await;
        Self { rig, web }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::write(&path, content).unwrap();
        path
    }

    pub async fn set(&self, name: &str, value: Option<&str>) -> Result<()> {
        let (name, value) = (name.into(), value.map(Into::into));
        self.ask(Request::SetSetting { name, value }).await
    }

    /// For a request whose reply is of no interest.
    pub async fn ask(&self, request: Request) -> Result<()> {
        self.send(request).await.map(drop)
    }

    pub async fn find_links(&self, text: &str) -> Result<Links> {
        self.call(Request::FindLinks { text: text.into() }).await
    }

    pub async fn paste(&self, text: &str) -> Result<Opened> {
        let (link, freshness) = (text.into(), Freshness::Refresh);
        self.call(Request::Open { link, freshness }).await
    }

    /// The one video that a link opens.
    pub async fn video(&self, link: &str) -> Video {
        match self.paste(link).await {
            Ok(Opened::Video { row }) => row.video,
            other => panic!("{link} gave {other:?}"),
        }
    }

    /// Why a link does not open.
    pub async fn error(&self, link: &str) -> Error {
        self.paste(link).await.expect_err(link)
    }

    /// A link's whole list, read anew.
    pub async fn videos(&self, link: &str) -> (Author, Vec<Video>) {
        let listing = self.list(link, Freshness::Refresh).await;
        assert_eq!(listing.view.state, ListingState::Complete);
        let videos = listing.rows.into_iter().map(|row| row.video);
        (listing.view.author, videos.collect())
    }

    pub async fn titles(&self, link: &str) -> Vec<String> {
        let videos = self.videos(link).await.1.into_iter();
        videos.map(|video| video.title).collect()
    }

    /// Downloads a link, all of which must work, and gives the new files' contents in order.
    pub async fn download(&self, link: &str, adjust: impl FnOnce(&mut Order)) -> Vec<Vec<u8>> {
        let batch = self.ended(self.order(link, adjust).await).await;
        assert_eq!(batch.problems, []);
        let mut files = Vec::new();
        for job in self.jobs(batch.id).await {
            match job.state {
                JobState::Saved => files.push(fs::read(job.path.unwrap()).unwrap()),
                state => assert_eq!(state, JobState::Skipped, "{}", job.title),
            }
        }
        files
    }

    /// Why a link's one video cannot be downloaded.
    pub async fn failure(&self, link: &str) -> Error {
        let batch = self.get(link).await;
        match &self.jobs(batch.id).await[..] {
            [job] if let JobState::Failed { error } = &job.state => error.clone(),
            other => panic!("{link} gave {other:?}, {:?}", batch.problems),
        }
    }
}

/// An RSS document with these items.
pub fn rss(items: &str) -> String {
    format!(
        r#"<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"
             xmlns:podcast="https://podcastindex.org/namespace/1.0">
           <channel><title>Workshop</title>{items}</channel></rss>"#
    )
}

/// An RSS item whose file is `/NAME.mp4`.
pub fn item(name: &str) -> String {
    format!(
        r#"<item><title>{name}</title><guid>{name}</guid>
           <enclosure url="/{name}.mp4" type="video/mp4"/></item>"#
    )
}

/// The error's stable code.
pub fn code(error: &Error) -> String {
    let error = serde_json::to_value(error).unwrap();
    error["code"].as_str().unwrap().into()
}

pub fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let units = format!("\u{feff}{text}");
    units.encode_utf16().flat_map(bytes_of).collect()
}

pub fn gbk(text: &str) -> Vec<u8> {
    encoding_rs::GBK.encode(text).0.into()
}
