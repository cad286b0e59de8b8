//! RSS, Atom, Media RSS and JSON Feed.

use std::{cmp::Reverse, collections::HashMap, sync::LazyLock};

use feed_rs::model::{Entry, Feed, Text};
use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    fmt::rfc2822,
    tz::TimeZone,
};
use regex::Regex;
use scraper::Html;
use url::Url;

use super::{
    NAME,
    document::{Collection, key_at},
    media::{Files, Kind, kind_of, unsigned, watched_at},
    media_rss, page,
};
use crate::{
    model::{Author, Key, Video},
    source::{
        direct::{self, short_hash},
        html::{one_line, text_in},
        rendition::{Rendition, shorter_side},
        web_url, ytdlp,
    },
};

pub(super) const KIND: &str = "feed";

static WRITTEN_TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:pubDate>|published>|updated>|dc:date>|"date_\w+"\s*:\s*")(?:<!\[CDATA\[)?([^<"\]]{10,60})"#)
        .expect("a valid pattern")
});

/// The feed's videos, newest first, and how many entries of any kind it has.
pub(super) fn read(text: &str, link: &Url, base: &Url) -> Option<(Collection, usize)> {
    let feed = parse(text.trim_start(), base)?;
    let author = author_of(&feed, link, base);
    let mut id_uses = HashMap::new();
    for entry in &feed.entries {
        *id_uses.entry(&*entry.id).or_default() += 1;
    }
    let context = Context {
        author: &author,
        base,
        days: written_days(text),
        id_uses,
    };
    let mut videos: Vec<_> = feed
        .entries
        .iter()
        .filter_map(|entry| context.video(entry))
        .collect();
    videos.sort_by_key(|video| Reverse(video.published_at));
    Some((Collection { author, videos }, feed.entries.len()))
}

fn parse(text: &str, base: &Url) -> Option<Feed> {
    let bytes = if text.starts_with('{') {
        text.into()
    } else {
        media_rss::respell(text)?
    };
    // The ids that feed-rs makes up change with the title, or are random.
    let parser = feed_rs::parser::Builder::new()
        .base_uri(Some(base))
        .id_generator(|_, _, _| String::new())
        .sanitize_content(false);
    parser.build().parse(&*bytes).ok()
}

fn author_of(feed: &Feed, link: &Url, base: &Url) -> Author {
    let name = feed.title.as_ref().and_then(plain_text);
    let name = name.unwrap_or_else(|| crate::net::site_name(link));
    let mut pictures = [&feed.logo, &feed.icon].into_iter().flatten();
    Author {
        avatar: pictures.find_map(|picture| web_url(base, &picture.uri)),
        bio: feed.description.as_ref().and_then(plain_text),
        ..Author::new(key_at(KIND, link), name, link.clone(), NAME)
    }
}

fn plain_text(text: &Text) -> Option<String> {
    let html = match &text.content {
        html if text.content_type.as_str().contains("html") => html.clone(),
        // RSS does not say which a title is, and blogs put HTML's entities in plain ones.
        plain if plain.contains('&') && plain.contains(';') => plain.replace('<', "&lt;"),
        plain => return one_line(plain),
    };
    text_in(Html::parse_fragment(&html).root_element())
}

/// The day that each moment was in the publisher's time zone, which feed-rs does not keep.
fn written_days(text: &str) -> HashMap<i64, Date> {
    let read = |time: &str| match rfc2822::parse(time) {
        Ok(time) => Some((time.timestamp(), time.date())),
        Err(_) => Some((
            time.parse().ok()?,
            time.trim_end_matches('Z').parse::<DateTime>().ok()?.date(),
        )),
    };
    WRITTEN_TIME
        .captures_iter(text)
        .filter_map(|found| read(found[1].trim()))
        .map(|(moment, day)| (moment.as_second(), day))
        .collect()
}

/// What reading an entry needs from the rest of its feed.
struct Context<'a> {
    author: &'a Author,
    base: &'a Url,
    days: HashMap<i64, Date>,
    id_uses: HashMap<&'a str, usize>,
}

/// An address that an entry names, with what it says about it.
struct Mention {
    url: Url,
    kind: Kind,
    side: Option<u32>,
    size: Option<u64>,
}

impl Context<'_> {
    fn video(&self, entry: &Entry) -> Option<Video> {
        let mentions = self.mentions(entry);
        let stream = || mentions.iter().find(|mention| mention.kind == Kind::Stream);
        let video = (self.with_files(entry, &mentions))
            .or_else(|| mentions.iter().find_map(|mention| watched_at(&mention.url)))
            .or_else(|| Some(ytdlp::video_at(&stream()?.url)))?;
        let time = entry.published.or(entry.updated);
        let moment = time.and_then(|time| Timestamp::from_second(time.timestamp()).ok());
        let day = |moment: Timestamp| {
            let written = self.days.get(&moment.as_second()).copied();
            written.unwrap_or_else(|| TimeZone::UTC.to_datetime(moment).date())
        };
        let media = || entry.media.iter();
        let mut titles = entry
            .title
            .iter()
            .chain(media().flat_map(|media| &media.title));
        let contents = media().flat_map(|media| &media.content);
        let mut durations = contents
            .flat_map(|file| file.duration)
            .chain(media().flat_map(|media| media.duration));
        let cover = media()
            .flat_map(|media| &media.thumbnails)
            .max_by_key(|cover| cover.image.width);
        Some(Video {
            title: titles.find_map(plain_text).unwrap_or(video.title.clone()),
            author: Some(self.author.byline()),
            published: moment.map(day),
            published_at: moment,
            duration: durations.find_map(|duration| duration.as_secs().try_into().ok()),
            plays: media().find_map(|media| media.community.as_ref()?.stats_views),
            cover: cover.and_then(|cover| web_url(self.base, &cover.image.uri)),
            ..video
        })
    }

    /// The entry's links and then its media, so that its own page comes first.
    fn mentions(&self, entry: &Entry) -> Vec<Mention> {
        let mention = |address: &str, media_type: Option<&str>, side, size| {
            let url = web_url(self.base, address)?;
            let kind = kind_of(&url, media_type.unwrap_or_default());
            Some(Mention {
                url,
                kind,
                side,
                size,
            })
        };
        let links = entry.links.iter().filter(|link| {
            link.target.is_none()
                && matches!(link.rel.as_deref(), None | Some("alternate" | "enclosure"))
        });
        let links = links
            .filter_map(|link| mention(&link.href, link.media_type.as_deref(), None, link.length));
        let media = entry
            .media
            .iter()
            .flat_map(|media| &media.content)
            .filter_map(|file| {
                let media_type = file
                    .content_type
                    .as_ref()
                    .map(|media_type| media_type.as_str());
                let side = shorter_side([file.height, file.height.and(file.width)]);
                mention(file.url.as_ref()?.as_str(), media_type, side, file.size)
            });
        let content = entry.content.iter().filter_map(|content| {
            mention(
                &content.src.as_ref()?.href,
                Some(content.content_type.as_str()),
                None,
                None,
            )
        });
        links.chain(media).chain(content).collect()
    }

    fn with_files(&self, entry: &Entry, mentions: &[Mention]) -> Option<Video> {
        let mut files = Files::default();
        for mention in mentions {
            if let Kind::File(extension) = mention.kind {
                files.add(Rendition {
                    side: mention.side,
                    weight: mention.size.unwrap_or(0),
                    ..Rendition::new(mention.url.clone(), extension)
                });
            }
        }
        if files.files.is_empty() {
            files = self.played_in_text(entry)?;
        }
        let first = files.files.first()?.url.clone();
        // An id that is missing or shared tells no entry from another.
        let id = match self.id_uses[&*entry.id] {
            1 if !entry.id.is_empty() => entry.id.clone(),
            _ => unsigned(&first).into(),
        };
        let key = Key::new(KIND, &short_hash(&format!("{} {id}", self.author.key.id())));
        let page = mentions
            .first()
            .filter(|mention| mention.kind == Kind::Other && !entry.links.is_empty());
        let url = page.map_or(&first, |page| &page.url).clone();
        Some(Video {
            title: direct::video_at(&first).title,
            ..files.into_video(key, url, &self.author.url)
        })
    }

    /// RSSHub has no enclosures: it puts a `<video>` in the entry's text.
    fn played_in_text(&self, entry: &Entry) -> Option<Files> {
        let body = entry.content.iter().flat_map(|content| &content.body);
        body.chain(entry.summary.iter().map(|summary| &summary.content))
            .filter(|html| html.contains("<video"))
            .find_map(|html| page::first_player(html, self.base))
    }
}
