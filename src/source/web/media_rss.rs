//! Respells a feed's XML so that feed-rs keeps all that it says about video files.
//!
//! feed-rs 3 drops `medium`, lets a `media:player` replace its file, drops an `enclosure` that has
//! any `media:content` beside it (a picture too), and does not know `podcast:alternateEnclosure`,
//! in which PeerTube lists qualities.

use quick_xml::{
    Reader, Writer,
    escape::unescape,
    events::{BytesStart, BytesText, Event},
};

use super::media::SOME_VIDEO;

const NAMESPACE: &str = "http://search.yahoo.com/mrss/";

/// The same document, without the declaration of an encoding that it is no longer in.
pub(super) fn respell(xml: &str) -> Option<Vec<u8>> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut writer = Writer::new(Vec::new());
    let (mut alternate, mut within_file) = (None, false);
    let mut files = Vec::new();
    loop {
        let event = match reader.read_event().ok()? {
            Event::Eof => return Some(writer.into_inner()),
            Event::Decl(_) => continue,
            // Feeds that are put together as text often leave a title's `&` bare.
            Event::Text(text) => Event::Text(BytesText::from_escaped(text.replace('&', "&amp;"))),
            Event::Start(mut tag) => {
                tag = with_ampersands_escaped(tag);
                match tag.name().0 {
                    "podcast:alternateEnclosure" => alternate = Some(tag.clone()),
                    "enclosure" => files.extend(as_content(&tag, &tag)),
                    "podcast:source" => {
                        files.extend(alternate.as_ref().and_then(|file| as_content(file, &tag)));
                    }
                    "media:content" => {
                        within_file = value(&tag, "url").is_some();
                        tag = with_type_from_medium(&tag);
                    }
                    "media:player" if within_file => drop(tag.clear_attributes()),
                    _ => {}
                }
                Event::Start(tag)
            }
            // feed-rs skips all that is inside an element which it does not know.
            Event::End(tag)
                if matches!(tag.name().0, "enclosure" | "podcast:alternateEnclosure") =>
            {
                writer.write_event(Event::End(tag)).ok()?;
                for file in files.drain(..) {
                    writer.write_event(Event::Empty(file)).ok()?;
                }
                continue;
            }
            other => other,
        };
        writer.write_event(event).ok()?;
    }
}

/// One bare `&` in an address makes feed-rs leave the escaped ones as they are.
fn with_ampersands_escaped(tag: BytesStart) -> BytesStart {
    if !tag.contains("&amp;") || unescape(&tag).is_ok() {
        return tag;
    }
    let escaped = tag.replace("&amp;", "&").replace('&', "&amp;");
    BytesStart::from_content(escaped, tag.name().0.len())
}

fn as_content(enclosure: &BytesStart, source: &BytesStart) -> Option<BytesStart<'static>> {
    let attributes = [
        ("xmlns:media", Some(NAMESPACE.into())),
        (
            "url",
            Some(value(source, "uri").or_else(|| value(source, "url"))?),
        ),
        (
            "type",
            value(source, "contentType").or_else(|| value(enclosure, "type")),
        ),
        ("height", value(enclosure, "height")),
        ("fileSize", value(enclosure, "length")),
    ];
    let mut content = BytesStart::new("media:content");
    for (name, value) in &attributes {
        content.extend_attributes(value.as_deref().map(|value| (*name, value)));
    }
    Some(content)
}

/// Without a file of its own, the element's type says nothing about its player's page.
fn with_type_from_medium(content: &BytesStart) -> BytesStart<'static> {
    let stated = value(content, "type").filter(|_| value(content, "url").is_some());
    let media_type = match (stated, value(content, "medium").as_deref()) {
        (None, Some("video")) => SOME_VIDEO,
        (_, Some("audio")) => "audio/unknown",
        (_, Some("image")) => "image/unknown",
        _ => return content.to_owned(),
    };
    let others = content
        .attributes()
        .flatten()
        .filter(|attribute| attribute.key.0 != "type");
    BytesStart::new("media:content")
        .with_attributes(others)
        .with_attributes([("type", media_type)])
}

fn value(tag: &BytesStart, name: &str) -> Option<String> {
    let attribute = tag.try_get_attribute(name).ok()??;
    let value = unescape(&attribute.value).unwrap_or_else(|_| attribute.value.clone());
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}
