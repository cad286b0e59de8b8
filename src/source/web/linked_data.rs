//! The `VideoObject`s in a page's JSON-LD.

use jiff::{SignedDuration, Timestamp, civil::Date};
use scraper::Html;
use serde_json::Value;
use url::Url;

use super::page::Sighting;
use crate::source::{html::select, json, web_url};

/// What only metadata says about a video.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Details {
    pub name: Option<String>,
    pub day: Option<Date>,
    pub moment: Option<Timestamp>,
    pub duration: Option<u32>,
}

pub(super) fn sightings(page: &Html, base: &Url) -> Vec<Sighting> {
    let mut found = Vec::new();
    for script in select(page, "script[type='application/ld+json']") {
        if let Ok(data) = serde_json::from_str(&script.text().collect::<String>()) {
            search(&data, base, &mut found);
        }
    }
    found
}

/// Videos stand at any depth: in a `@graph`, an `ItemList`, an article or a recipe.
fn search(data: &Value, base: &Url, found: &mut Vec<Sighting>) {
    match data {
        Value::Object(_) if each(&data["@type"]).any(|kind| kind == "VideoObject") => {
            found.extend(sighting(data, base));
        }
        Value::Object(fields) => fields.values().for_each(|field| search(field, base, found)),
        Value::Array(items) => items.iter().for_each(|item| search(item, base, found)),
        _ => {}
    }
}

fn sighting(video: &Value, base: &Url) -> Option<Sighting> {
    let address = |field: &str| each(&video[field]).find_map(|url| web_url(base, url.as_str()?));
    let uploaded = video["uploadDate"].as_str().unwrap_or_default();
    let length = video["duration"]
        .as_str()
        .and_then(|text| text.parse::<SignedDuration>().ok());
    let mut seen = Sighting {
        cover: address("thumbnailUrl"),
        details: Details {
            name: json::text(&video["name"]),
            day: uploaded.get(..10).and_then(|day| day.parse().ok()),
            moment: uploaded.parse().ok(),
            duration: length.and_then(|length| length.as_secs().try_into().ok()),
        },
        ..Sighting::default()
    };
    let media_type = video["encodingFormat"]
        .as_str()
        .filter(|text| text.contains('/'));
    // Sites put their watch page here too, so an address that does not look like a file is a player.
    seen.add_played(
        address("contentUrl")?,
        media_type.unwrap_or(super::media::SOME_VIDEO),
        None,
    );
    Some(seen)
}

/// Any property may hold one value or several.
fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
}
