//! The videos on a web page: players, links to files, and what its metadata describes.

use std::collections::{HashMap, HashSet};

use scraper::{ElementRef, Html};
use url::Url;

use super::{
    NAME,
    document::{Collection, key_at},
    linked_data,
    media::{Files, Kind, kind_of, unsigned},
};
use crate::{
    model::{Author, Video},
    source::{
        direct,
        html::{one_line, select, text_in, text_of},
        rendition::Rendition,
        web_url, ytdlp,
    },
};

pub(super) const KIND: &str = "page";
/// Link texts that say nothing about the video.
const NO_TITLES: [&str; 10] = [
    "download",
    "here",
    "link",
    "video",
    "watch",
    "play",
    "下载",
    "点击下载",
    "播放",
    "观看",
];

pub(super) struct WebPage {
    pub list: Collection,
    /// Whether the page is the watch page of its one video, and not a list that may grow.
    pub is_watch_page: bool,
    /// Absent where the page shows a video in a way that only yt-dlp reads: its feed is then the
    /// whole site's, and not what the person asked for.
    pub feed: Option<Url>,
    /// Whether it has anything that could play a video in a way that only yt-dlp knows.
    pub may_hide_videos: bool,
}

/// One video as one part of the page shows it.
#[derive(Default)]
pub(super) struct Sighting {
    pub files: Files,
    pub stream: Option<Url>,
    /// Whether it is only linked to.
    pub linked: bool,
    pub title: Option<String>,
    pub cover: Option<Url>,
    pub details: linked_data::Details,
}

impl Sighting {
    /// An address in a player is a video even if nothing says which kind.
    pub fn add_played(&mut self, url: Url, media_type: &str, side: Option<u32>) {
        let extension = match kind_of(&url, media_type) {
            Kind::File(extension) => extension,
            Kind::Other if media_type.is_empty() && super::media::watched_at(&url).is_none() => {
                "mp4"
            }
            Kind::Other => return,
            Kind::Stream => return self.stream = self.stream.take().or(Some(url)),
        };
        self.files.add(Rendition {
            side,
            ..Rendition::new(url, extension)
        });
    }

    /// Takes in another sighting of the same video.
    fn absorb(&mut self, other: Self) {
        other
            .files
            .files
            .into_iter()
            .for_each(|file| self.files.add(file));
        self.linked &= other.linked;
        self.title = self.title.take().or(other.title);
        self.cover = self.cover.take().or(other.cover);
        if other.details != linked_data::Details::default() {
            self.details = other.details;
        }
    }

    fn into_video(mut self, author: &Author, played_title: String) -> Option<Video> {
        let video = match self.files.files.first() {
            Some(first) => {
                let file = direct::video_at(&unsigned(&first.url));
                let url = if self.linked { &first.url } else { &author.url }.clone();
                self.files.referer = Some(as_referer(&author.url));
                Video {
                    title: file.title,
                    ..self.files.into_video(file.key, url, &author.url)
                }
            }
            None => ytdlp::video_at(&self.stream?),
        };
        let title = (self.details.name.or(self.title)).or((!self.linked).then_some(played_title));
        Some(Video {
            title: title.unwrap_or(video.title.clone()),
            author: Some(author.byline()),
            published: self.details.day,
            published_at: self.details.moment,
            duration: self.details.duration,
            cover: self.cover,
            ..video
        })
    }
}

pub(super) fn read(html: &str, link: &Url, base: &Url) -> WebPage {
    let page = Html::parse_document(html);
    let base = &address(&page, "base[href]", "href", base).unwrap_or(base.clone());
    let name = text_of(&page, "title").or_else(|| text_of(&page, "h1"));
    let name = name.unwrap_or_else(|| crate::net::site_name(link));
    let author = Author::new(key_at(KIND, link), name, link.clone(), NAME);

    let mut sightings = sightings(&page, base);
    // A page of nothing but streams is left to yt-dlp, which also sends it as their referer.
    if sightings.iter().all(|seen| seen.files.files.is_empty()) {
        sightings.clear();
    }
    let is_watch_page = matches!(&sightings[..], [only] if !only.linked);
    if is_watch_page {
        let only = &mut sightings[0];
        only.title = only
            .title
            .take()
            .or_else(|| property(&page, "meta[property='og:title']"));
        only.cover = (only.cover.take())
            .or_else(|| address(&page, "meta[property='og:image']", "content", base));
    }
    let videos = (1..)
        .zip(sightings)
        .filter_map(|(number, seen)| match number {
            1 => seen.into_video(&author, author.name.clone()),
            _ => seen.into_video(&author, format!("{} ({number})", author.name)),
        });
    let videos = videos.collect();
    let feeds =
        "link[rel~=alternate]:is([type*='rss+xml'], [type*='atom+xml'], [type*='feed+json'])";
    let players = "script, iframe, video, embed, object, meta[property^='og:video'], meta[name^='twitter:player'], \
        meta[http-equiv='refresh' i], a[href*='.m3u8']";
    let own_video = "meta[property^='og:video'], meta[name='twitter:player'], \
        video[src*='.m3u8'], video source[src*='.m3u8']";
    WebPage {
        list: Collection { author, videos },
        is_watch_page,
        feed: address(&page, feeds, "href", base).filter(|_| select(&page, own_video).is_empty()),
        may_hide_videos: !select(&page, players).is_empty(),
    }
}

/// The files of the first `<video>` in a piece of HTML that has any.
pub(super) fn first_player(html: &str, base: &Url) -> Option<Files> {
    select(&Html::parse_fragment(html), "video")
        .into_iter()
        .map(|element| player(element, base).files)
        .find(|files| !files.files.is_empty())
}

/// Each video once, in the page's order.
fn sightings(page: &Html, base: &Url) -> Vec<Sighting> {
    let shown = select(page, "video, a[href]").into_iter();
    let mut all: Vec<_> = shown
        .filter_map(|element| match element.value().name() {
            "video" => Some(player(element, base)),
            _ => file_link(element, base),
        })
        .collect();
    drop_shared_link_texts(&mut all);
    all.extend(linked_data::sightings(page, base));
    all.retain(|seen| !seen.files.files.is_empty() || seen.stream.is_some());
    // `og:video` is usually another copy of what the page plays.
    if all
        .iter()
        .all(|seen| seen.linked || seen.files.files.is_empty())
    {
        all.extend(open_graph(page, base));
    }
    let (mut merged, mut places) = (Vec::<Sighting>::new(), HashMap::new());
    for seen in all {
        let files = seen.files.files.iter().map(|file| &file.url);
        let identities: Vec<_> = files
            .chain(&seen.stream)
            .map(|url| direct::video_at(&unsigned(url)).key)
            .collect();
        let known = identities
            .iter()
            .find_map(|identity| places.get(identity).copied());
        places.extend(
            identities
                .into_iter()
                .map(|identity| (identity, known.unwrap_or(merged.len()))),
        );
        match known {
            Some(place) => merged[place].absorb(seen),
            None => merged.push(seen),
        }
    }
    merged
}

fn player(video: ElementRef, base: &Url) -> Sighting {
    let figure = video.parent().and_then(ElementRef::wrap);
    let mut beside = figure
        .into_iter()
        .flat_map(|figure| figure.child_elements());
    let caption = beside.find(|element| element.value().name() == "figcaption");
    let label = ["title", "aria-label"]
        .iter()
        .find_map(|name| one_line(video.attr(name)?));
    let mut seen = Sighting {
        title: label.or_else(|| text_in(caption?)),
        cover: video
            .attr("poster")
            .and_then(|poster| web_url(base, poster)),
        ..Sighting::default()
    };
    let sources = video
        .descendent_elements()
        .filter(|element| ["video", "source"].contains(&element.value().name()));
    for source in sources {
        let url = ["data-src", "src"]
            .iter()
            .find_map(|name| web_url(base, source.attr(name)?));
        // Player libraries each have their own attribute for the quality.
        let side = ["size", "res", "data-res", "label"]
            .iter()
            .find_map(|name| source.attr(name)?.trim_end_matches(['p', 'P']).parse().ok());
        if let Some(url) = url {
            seen.add_played(url, source.attr("type").unwrap_or_default(), side);
        }
    }
    seen
}

fn file_link(anchor: ElementRef, base: &Url) -> Option<Sighting> {
    let url = web_url(base, anchor.attr("href")?)?;
    // In a directory index, `.ts` is a piece of a stream or a program's source.
    let extension = direct::extension_of(&url).filter(|&extension| extension != "ts")?;
    let says_more = |text: &String| {
        let text = text.to_lowercase();
        let is_cut_short = text.ends_with("..>") || text.ends_with("...");
        !(text.ends_with(extension) || is_cut_short || NO_TITLES.contains(&&*text))
    };
    let mut seen = Sighting {
        linked: true,
        title: text_in(anchor).filter(says_more),
        ..Sighting::default()
    };
    seen.files.add(Rendition::new(url, extension));
    Some(seen)
}

/// A text that several links share, such as "720p", is no title.
fn drop_shared_link_texts(all: &mut [Sighting]) {
    let mut targets = HashMap::<String, HashSet<Url>>::new();
    for seen in all.iter().filter(|seen| seen.linked) {
        if let Some(title) = &seen.title {
            let urls = targets.entry(title.clone()).or_default();
            urls.extend(seen.files.files.iter().map(|file| file.url.clone()));
        }
    }
    for seen in all.iter_mut().filter(|seen| seen.linked) {
        seen.title.take_if(|title| targets[title].len() > 1);
    }
}

/// Unlike a `<video>`'s address, this one is often a player's page.
fn open_graph(page: &Html, base: &Url) -> Option<Sighting> {
    let names = "meta[property='og:video'], meta[property='og:video:url'], meta[property='og:video:secure_url']";
    let url = address(page, names, "content", base)?;
    let media_type = property(page, "meta[property='og:video:type']").unwrap_or_default();
    let Kind::File(extension) = kind_of(&url, &media_type) else {
        return None;
    };
    let mut seen = Sighting::default();
    seen.files.add(Rendition::new(url, extension));
    Some(seen)
}

fn property(page: &Html, css: &'static str) -> Option<String> {
    select(page, css)
        .into_iter()
        .find_map(|meta| one_line(meta.attr("content")?))
}

fn address(page: &Html, css: &'static str, attribute: &str, base: &Url) -> Option<Url> {
    select(page, css)
        .into_iter()
        .find_map(|element| web_url(base, element.attr(attribute)?))
}

/// The file may be on another site, which must not learn a password or token of the page's.
fn as_referer(page: &Url) -> Url {
    let plain = format!("{}{}", page.origin().ascii_serialization(), page.path());
    plain.parse().unwrap_or_else(|_| page.clone())
}
