//! Feeds and web pages. A link does not say which it is, so one request serves to find out.

mod document;
mod feed;
mod linked_data;
mod media;
mod media_rss;
mod page;

use async_trait::async_trait;
use futures_util::{StreamExt, stream};
use url::Url;

use document::{Collection, Document};
use media::Files;
use page::WebPage;

use super::{
    Found, Media, MediaLink, Page, Pages, Recognised, Resolved, Source, direct, haokan, is_web,
    platform,
    rendition::{Rendition, choose},
    unsupported, ytdlp,
};
use crate::{
    model::{Author, Error, Quality, Result, Video},
    net::{Fetcher, MAX_REDIRECTS, Site},
};

const NAME: &str = "web";

pub(super) struct Web;

#[async_trait]
impl Source for Web {
    fn name(&self) -> &'static str {
        NAME
    }

    fn recognise(&self, _: &Url) -> Option<Recognised> {
        None
    }

    async fn open(&self, link: &Url, fetcher: &Fetcher) -> Result<Option<Found>> {
        if ytdlp::is_needed_for(link) {
            return Ok(None);
        }
        let document = match fetch(link, fetcher).await? {
            Fetched::Document(document) => *document,
            Fetched::Elsewhere(target) => return Ok(Some(Found::Elsewhere(target))),
        };
        match document {
            Document::Feed { list, entries } if entries == 0 || !list.videos.is_empty() => {
                Ok(Some(found(list)))
            }
            Document::Page(page) => open_page(page, link, fetcher).await,
            Document::File(extension) => Ok(Some(Found::Video(Box::new(file_at(link, extension))))),
            Document::Stream => Ok(None),
            Document::BrokenFeed => Err(unreadable(link, feed::KIND)),
            Document::Feed { .. } | Document::Other => Err(unsupported(link)),
        }
    }

    fn pages(&self, author: &Author, _: &str, _: Option<String>, fetcher: &Fetcher) -> Pages {
        let (author, fetcher) = (author.clone(), fetcher.clone());
        stream::once(async move {
            // An error page in place of a feed must not pass for a list with nothing on it.
            let list = collection_at(&author.url, &fetcher).await?;
            list.filter(|list| list.author.key == author.key)
                .map(|list| whole_list(list.videos))
                .ok_or_else(|| unreadable(&author.url, author.key.source()))
        })
        .boxed()
    }

    fn site(&self, url: &Url) -> String {
        platform::site_name(url)
    }

    async fn resolve(
        &self,
        video: &Video,
        quality: Quality,
        fetcher: &Fetcher,
    ) -> Result<Resolved> {
        let mut known = Files::of(video);
        if let Some(document) = known.renew_at.clone() {
            let list = collection_at(&document, fetcher).await?;
            let mut listed = list.iter().flat_map(|list| &list.videos);
            known = listed
                .find(|listed| listed.key == video.key)
                .map_or(known, Files::of);
        }
        let file = choose(&known.files, quality).ok_or_else(|| unsupported(&video.url))?;
        Ok(Resolved {
            video: video.clone(),
            extension: file.extension.clone(),
            media: Media::File(MediaLink {
                url: file.url.clone(),
                referer: known.referer.clone(),
                expires_at: None,
                renewable: known.renew_at.is_some(),
            }),
        })
    }
}

/// The page's own videos, or else those of the feed that it advertises.
async fn open_page(mut page: WebPage, link: &Url, fetcher: &Fetcher) -> Result<Option<Found>> {
    if let Some(video) = page.list.videos.pop_if(|_| page.is_watch_page) {
        // The page is named after the video, so it is no author to file the video under.
        return Ok(Some(Found::Video(Box::new(Video {
            author: None,
            ..video
        }))));
    }
    if !page.list.videos.is_empty() {
        return Ok(Some(found(page.list)));
    }
    if let Some(feed) = &page.feed {
        match collection_at(feed, fetcher).await {
            Ok(Some(list)) if !list.videos.is_empty() => return Ok(Some(found(list))),
            Err(error @ Error::Resting { .. }) => return Err(error),
            _ => {}
        }
    }
    if page.may_hide_videos {
        return Ok(None);
    }
    Err(unsupported(link))
}

enum Fetched {
    Document(Box<Document>),
    /// A redirect to what another source reads.
    Elsewhere(Url),
}

/// Other redirects are followed here, so that `link` stays the identity when their targets vary.
async fn fetch(link: &Url, fetcher: &Fetcher) -> Result<Fetched> {
    let mut url = link.clone();
    url.set_fragment(None);
    for _ in 0..=MAX_REDIRECTS {
        if !is_web(&url) {
            return Err(unsupported(&url));
        }
        if haokan::owns(&url) || ytdlp::is_needed_for(&url) {
            return Ok(Fetched::Elsewhere(url));
        }
        if let Some(extension) = direct::extension_of(&url) {
            return Ok(Fetched::Document(Box::new(Document::File(extension))));
        }
        let site = Site {
            name: platform::site_name(&url),
            ..Site::at(&url)
        };
        let reply = fetcher.get_if_changed(&site, &url).await?;
        let Some(target) = reply.redirect() else {
            let (reply, link) = (reply.ok()?, link.clone());
            // Parsing megabytes takes long enough to hold up transfers.
            let document = tokio::task::spawn_blocking(move || Document::read(&link, &reply)).await;
            return Ok(Fetched::Document(Box::new(
                document.unwrap_or(Document::Other),
            )));
        };
        url = target;
    }
    Err(Error::TooManyRedirects {
        limit: MAX_REDIRECTS,
    })
}

async fn collection_at(link: &Url, fetcher: &Fetcher) -> Result<Option<Collection>> {
    Ok(match fetch(link, fetcher).await? {
        Fetched::Document(document) => document.into_collection(),
        Fetched::Elsewhere(_) => None,
    })
}

fn found(list: Collection) -> Found {
    Found::Author {
        author: Box::new(list.author),
        started: Some(stream::iter([Ok(whole_list(list.videos))]).boxed()),
    }
}

fn whole_list(videos: Vec<Video>) -> Page {
    Page {
        videos,
        last: true,
        ..Page::default()
    }
}

/// A video file whose link has no extension to show it.
fn file_at(link: &Url, extension: &str) -> Video {
    let Video {
        key, title, url, ..
    } = direct::video_at(link);
    let mut files = Files::default();
    files.add(Rendition::new(url.clone(), extension));
    Video {
        title,
        ..files.into_video(key, url, link)
    }
}

fn unreadable(link: &Url, kind: &str) -> Error {
    Error::SiteChanged {
        site: platform::site_name(link),
        field: kind.into(),
    }
}
