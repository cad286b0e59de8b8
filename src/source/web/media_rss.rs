//! Respells a feed's XML so that feed-rs keeps all that it says about video files.
//!
//! feed-rs 3 drops `medium`, lets a `media:player` replace its file, and does not know
//! `podcast:alternateEnclosure`, in which PeerTube lists qualities.

use quick_xml::{
    Reader, Writer,
    events::{BytesStart, Event},
};

use super::media::SOME_VIDEO;

const NAMESPACE: &str = "http://search.yahoo.com/mrss/";

/// The same document, without the declaration of an encoding that it is no longer in.
pub(super) fn respell(xml: &str) -> Option<Vec<u8>> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut writer = Writer::new(Vec::new());
    let (mut alternate, mut within_file) = (None, false);
    loop {
        let event = match reader.read_event().ok()? {
            Event::Eof => return Some(writer.into_inner()),
            Event::Decl(_) => continue,
            Event::Start(mut tag) => {
                match tag.name().0 {
                    "podcast:alternateEnclosure" => alternate = Some(tag.clone()),
                    "podcast:source" => {
                        if let Some(content) =
                            alternate.as_ref().and_then(|file| as_content(file, &tag))
                        {
                            writer.write_event(Event::Empty(content)).ok()?;
                        }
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
            other => other,
        };
        writer.write_event(event).ok()?;
    }
}

fn as_content(enclosure: &BytesStart, source: &BytesStart) -> Option<BytesStart<'static>> {
    let attributes = [
        ("xmlns:media", Some(NAMESPACE.into())),
        ("url", Some(value(source, "uri")?)),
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
    let value =
        quick_xml::escape::unescape(&attribute.value).unwrap_or_else(|_| attribute.value.clone());
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}
