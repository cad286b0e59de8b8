//! Walks a link as a download would: profile, each list, one video, its first bytes.

use std::time::Duration;

use futures_util::StreamExt;
use reqwest::header::{RANGE, REFERER};
use url::Url;

use super::Patient;
use crate::{
    api::{Check, Step},
    model::{Author, Error, Result, Video},
    net::{Fetcher, request_error},
    source::{Found, Media, MediaLink, Page},
    transfer::is_surely_no_video,
};

/// A paid or removed video says nothing about the site, so up to this many are tried.
const VIDEOS_TRIED: usize = 3;
const FIRST_BYTES: usize = 1024;
const MEDIA_TIMEOUT: Duration = Duration::from_secs(30);

struct Walk<'a> {
    patient: Patient<'a>,
    fetcher: &'a Fetcher,
    checks: Vec<Check>,
}

pub(super) async fn check(patient: Patient<'_>, link: &Url, fetcher: &Fetcher) -> Vec<Check> {
    let mut walk = Walk {
        patient,
        fetcher,
        checks: Vec::new(),
    };
    let videos = walk.open(link).await;
    if let Some(media) = walk.resolve(&videos).await {
        let host = media.url.host_str().unwrap_or_default();
        walk.checks.push(match first_bytes(patient, &media).await {
            Ok(()) => Check::good(Step::FirstBytes, host),
            Err(error) => Check::broken(Step::FirstBytes, host, error),
        });
    }
    walk.checks
}

impl Walk<'_> {
    /// The videos to go on with.
    async fn open(&mut self, link: &Url) -> Vec<Video> {
        let author = match self.patient.sources.open(link, self.fetcher).await {
            // Rows that came with the profile are dropped: they would not show that the lists work.
            Ok(Found::Author { author, .. }) => author,
            Ok(Found::Video(video)) => return vec![*video],
            Ok(Found::Elsewhere(_)) => return Vec::new(),
            Err(error) => {
                self.checks.push(Check::broken(Step::Profile, "", error));
                return Vec::new();
            }
        };
        let stated = author.stated.map(|count| format!(", {count} videos"));
        let detail = format!("{}{}", author.name, stated.unwrap_or_default());
        self.checks.push(Check::good(Step::Profile, detail));
        self.lists(&author).await
    }

    async fn lists(&mut self, author: &Author) -> Vec<Video> {
        let mut videos = Vec::new();
        let mut all_answered = true;
        for list in &author.lists {
            match self.first_page(author, list).await {
                Ok(page) => {
                    let detail = format!("{list}: {} on the first page", page.videos.len());
                    self.checks.push(match page.unreadable {
                        0 => Check::good(Step::List, detail),
                        count => {
                            Check::note(Step::List, format!("{detail}, {count} unreadable"), None)
                        }
                    });
                    videos.extend(page.videos);
                }
                Err(error) => {
                    let is_hold = error.is_hold();
                    self.checks.push(Check::broken(Step::List, list, error));
                    all_answered = false;
                    if is_hold {
                        return Vec::new();
                    }
                }
            }
        }
        if videos.is_empty() && all_answered && author.stated.is_some_and(|count| count > 0) {
            let error = Error::DoubtfulListing {
                listed: 0,
                stated: author.stated,
            };
            self.checks.push(Check::broken(Step::List, "", error));
        }
        videos
    }

    async fn first_page(&self, author: &Author, list: &str) -> Result<Page> {
        let source = self.patient.sources.reader(&author.reader)?;
        let mut pages = source.pages(author, list, None, self.fetcher);
        pages.next().await.unwrap_or_else(|| Ok(Page::default()))
    }

    /// The link to fetch, unless resolving failed or a helper program does the download.
    async fn resolve(&mut self, videos: &[Video]) -> Option<MediaLink> {
        let mut videos = videos.iter().take(VIDEOS_TRIED).peekable();
        while let Some(video) = videos.next() {
            let detail = video.key.to_string();
            match self.media_of(video).await {
                Ok(media) => {
                    self.checks.push(Check::good(Step::Resolve, detail));
                    if let Media::File(link) = media {
                        return Some(link);
                    }
                    self.checks
                        .push(Check::note(Step::FirstBytes, "left to yt-dlp", None));
                    break;
                }
                Err(error @ (Error::Paid | Error::Removed)) if videos.peek().is_some() => {
                    self.checks
                        .push(Check::note(Step::Resolve, detail, Some(error)));
                }
                Err(error) => {
                    self.checks
                        .push(Check::broken(Step::Resolve, detail, error));
                    break;
                }
            }
        }
        None
    }

    async fn media_of(&self, video: &Video) -> Result<Media> {
        let source = self.patient.sources.reader(&video.reader)?;
        let quality = self.patient.settings.quality;
        Ok(source.resolve(video, quality, self.fetcher).await?.media)
    }
}

async fn first_bytes(patient: Patient<'_>, media: &MediaLink) -> Result<()> {
    let broken = |error| request_error(&media.url, &error);
    let mut request = patient.net.media_client()?.get(media.url.clone());
    if let Some(referer) = &media.referer {
        request = request.header(REFERER, referer.as_str());
    }
    let request = request.header(RANGE, format!("bytes=0-{}", FIRST_BYTES - 1));
    let mut response = request
        .timeout(MEDIA_TIMEOUT)
        .send()
        .await
        .map_err(broken)?;
    if !response.status().is_success() {
        return Err(Error::Http {
            host: media.url.host_str().unwrap_or_default().into(),
            status: response.status().as_u16(),
        });
    }
    let mut start = Vec::new();
    while start.len() < FIRST_BYTES
        && let Some(chunk) = response.chunk().await.map_err(broken)?
    {
        start.extend_from_slice(&chunk);
    }
    // No video is as short as the range that was asked for.
    if start.len() < FIRST_BYTES || is_surely_no_video(&start) {
        return Err(Error::NotVideo);
    }
    Ok(())
}
