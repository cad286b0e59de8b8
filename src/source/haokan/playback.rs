//! One video: its exact details, its author and its files.

use jiff::Timestamp;
use serde_json::Value;
use url::Url;

use super::{
    Link, key_of,
    listing::count,
    reply::{LANDING_STATE, assigned, changed, is_obsolete, or_first, unless_withheld},
    routes::Routes,
    spelling,
};
use crate::{
    model::{Byline, Error, Quality, Result, Video},
    source::{
        Media, MediaLink, Resolved, json,
        rendition::{Rendition, choose, shorter_side},
    },
};

const EXTENSION: &str = "mp4";
/// For files that come without their dimensions.
const SIDES: [(&str, u32); 6] = [
    ("sd", 360),
    ("hd", 480),
    ("sc", 720),
    ("1080p", 1080),
    ("2k", 1440),
    ("4k", 2160),
];

pub(super) async fn resolve(video: &Video, quality: Quality, routes: &Routes) -> Result<Resolved> {
    let id = video.key.id();
    let wanted = Wanted {
        video,
        quality,
        now: routes.0.now(),
    };
    let from_landing_page =
        async || wanted.on_landing_page(&routes.landing_page(id).await?.ok()?.text());
    let mut resolved = match routes
        .video(id)
        .await
        .and_then(|data| wanted.in_data(&data))
    {
        Err(error) if is_obsolete(&error) => or_first(from_landing_page().await, error)?,
        resolved => resolved?,
    };
    if resolved.video.author.is_none() {
        match routes.author_of(id).await {
            Ok(data) => resolved.video.author = author_in(&data),
            Err(error) if error.is_hold() => return Err(error),
            Err(error) => tracing::info!("the author of {} stays unknown: {error}", video.key),
        }
    }
    Ok(resolved)
}

/// Reads replies about one video.
pub(super) struct Wanted<'a> {
    pub video: &'a Video,
    pub quality: Quality,
    pub now: Timestamp,
}

impl Wanted<'_> {
    pub fn in_data(&self, data: &Value) -> Result<Resolved> {
        let absent = |error| unless_withheld(&data.to_string(), error);
        let api_data = data
            .get("apiData")
            .ok_or_else(|| absent(changed("data.apiData")))?;
        let meta = &api_data["curVideoMeta"];
        if meta.as_object().is_none_or(serde_json::Map::is_empty) {
            return Err(absent(Error::Removed));
        }
        self.in_meta(meta, "data.apiData.curVideoMeta")
    }

    pub fn on_landing_page(&self, html: &str) -> Result<Resolved> {
        let state = assigned(html, LANDING_STATE).ok_or_else(|| changed(LANDING_STATE))?;
        let mut resolved = self.in_meta(&state["curVideoMeta"], "jsonData.curVideoMeta")?;
        let (video, author) = (&mut resolved.video, &state["author"]);
        video.author =
            (video.author.take()).or_else(|| byline(&author["third_id"], &author["name"]));
        video.plays = count(&state["playCount"]).or(video.plays);
        Ok(resolved)
    }

    fn in_meta(&self, meta: &Value, path: &str) -> Result<Resolved> {
        let missing = |field| changed(&format!("{path}.{field}"));
        if json::text(&meta["id"]).as_deref() != Some(self.video.key.id()) {
            return Err(missing("id"));
        }
        if json::flag(&meta["is_pay_column"]) == Some(true) {
            return Err(Error::Paid);
        }
        let files: Vec<_> = (meta["clarityUrl"].as_array().into_iter().flatten())
            .filter_map(rendition)
            .collect();
        // `playurl` is often the worst quality.
        let url = choose(&files, self.quality)
            .map(|file| file.url.clone())
            .or_else(|| json::url(&meta["playurl"]))
            .ok_or_else(|| missing("clarityUrl"))?;
        Ok(Resolved {
            video: self.described_by(meta),
            extension: EXTENSION.into(),
            media: Media::File(MediaLink {
                expires_at: expiry(&url).filter(|&expiry| expiry > self.now),
                url,
                referer: None,
                renewable: true,
            }),
        })
    }

    fn described_by(&self, meta: &Value) -> Video {
        let known = self.video.clone();
        let time = json::text(&meta["publish_time"]).unwrap_or_default();
        let moment = spelling::moment(&time);
        let day = moment.map(spelling::day_in_china);
        let duration = json::text(&meta["duration"]).and_then(|text| spelling::duration(&text));
        let named = byline(&meta["mth"]["mthid"], &meta["mth"]["author_name"]);
        Video {
            title: json::text(&meta["title"]).unwrap_or(known.title),
            // The author that it was listed under decides its folder.
            author: known.author.or(named),
            published: (day.or_else(|| spelling::date(&time, self.now))).or(known.published),
            published_at: moment.or(known.published_at),
            duration: duration.or(known.duration),
            plays: count(&meta["playcnt"]).or(known.plays),
            cover: json::url(&meta["poster"]).or(known.cover),
            ..known
        }
    }
}

pub(super) fn author_in(data: &Value) -> Option<Byline> {
    let author = &data["response"]["author"];
    byline(&author["mthid"], &author["author"])
}

fn byline(id: &Value, name: &Value) -> Option<Byline> {
    let link = Link::author(&json::text(id)?)?;
    Some(Byline {
        key: key_of(&link),
        name: json::text(name)?,
        url: Some(link.url()),
    })
}

fn rendition(clarity: &Value) -> Option<Rendition> {
    let dimensions = clarity["vodVideoHW"].as_str().unwrap_or_default();
    let named = SIDES.iter().find(|(key, _)| clarity["key"] == *key);
    Some(Rendition {
        side: shorter_side(dimensions.split("$$").map(|side| side.parse().ok()))
            .or(named.map(|&(_, side)| side)),
        weight: json::whole(&clarity["rank"]).unwrap_or(0),
        ..Rendition::new(json::url(&clarity["url"])?, EXTENSION)
    })
}

/// A signed link has `auth_key=TIME-…`.
fn expiry(url: &Url) -> Option<Timestamp> {
    let (_, key) = url.query_pairs().find(|(name, _)| name == "auth_key")?;
    spelling::moment(key.split('-').next()?)
}
