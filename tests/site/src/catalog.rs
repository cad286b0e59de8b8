//! The channels and their videos.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Refusal;

/// One video. Change it with [`Site::edit`](crate::Site::edit).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Video {
    /// 19 or 20 digits, past `i64`.
    pub id: String,
    /// As a person would paste it.
    pub link: String,
    pub author_id: String,
    pub title: String,
    /// Changing this does not move it in its list.
    pub published: Timestamp,
    /// Seconds.
    pub duration: u64,
    pub plays: u64,
    /// In the ordinary list. A video that is only in the short one is upright.
    pub ordinary: bool,
    /// In the short list.
    pub short: bool,
    /// Comes first in its list, and not in its own place.
    pub pinned: bool,
    /// In no list, and its routes say that it is gone.
    pub removed: bool,
    pub paid: bool,
    /// The shorter sides on offer: 360, 480, 720 and 1080 by default, and 1440 and 2160 if added.
    /// With none, there is only `playurl`, at 360.
    pub qualities: Vec<u32>,
    /// Whether the video route has `mth`. By default every fifth video lacks it.
    pub names_author: bool,
    /// Raising it changes the media's bytes and `ETag`.
    pub revision: u32,
    pub fault: Option<VideoFault>,
}

/// What is wrong with one video while the rest of the site is well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VideoFault {
    /// Site requests about it are always refused.
    Refused(Refusal),
    /// Its row in a list has no id.
    Malformed,
    /// It is still listed, but its routes say that it is gone.
    Gone,
    /// Its media give 404.
    MediaMissing,
    /// Its media are an HTML page, with status 200.
    MediaHtml,
}

impl Video {
    pub(crate) fn best_quality(&self) -> u32 {
        self.qualities.iter().copied().max().unwrap_or(360)
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.removed || self.fault == Some(VideoFault::Gone)
    }
}

pub(crate) struct Channel {
    pub id: String,
    pub name: String,
    pub bio: String,
    pub fans: u64,
    pub stated_count: Option<usize>,
    /// Oldest first.
    pub entries: Vec<Entry>,
}

pub(crate) struct Entry {
    /// The cursor that leads to the videos before this one. It rises along a channel.
    pub ctime: i64,
    /// Unique on the site; picks the cover and the spellings.
    pub serial: usize,
    pub video: Video,
}

impl Channel {
    pub fn newest_first(&self) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .rev()
            .filter(|entry| !entry.video.removed)
    }

    pub fn video_count(&self) -> usize {
        self.stated_count
            .unwrap_or_else(|| self.newest_first().count())
    }
}

#[derive(Default)]
pub(crate) struct Catalog {
    pub channels: Vec<Channel>,
    /// Video id to the indices of its channel and entry.
    places: HashMap<String, (usize, usize)>,
}

impl Catalog {
    /// Adds a channel whose two lists are evenly mixed in time, and gives its index.
    pub fn add_channel(
        &mut self,
        name: &str,
        ordinary: usize,
        short: usize,
        now: Timestamp,
    ) -> usize {
        let index = self.channels.len();
        self.channels.push(Channel {
            id: (1_700_000_000_000_001 + index as u64).to_string(),
            name: name.to_owned(),
            bio: "每周更新，欢迎关注。".to_owned(),
            fans: 182_400 / (index as u64 + 1),
            stated_count: None,
            entries: Vec::new(),
        });
        let total = ordinary + short;
        let step = Duration::from_hours(24 * 2000) / total.max(2000) as u32;
        for position in 0..total {
            let age = total - position;
            // Spreads the short videos evenly, leaving the newest place to an ordinary one.
            let is_short = age * short / total > (age - 1) * short / total;
            self.publish(index, is_short, now - step * age as u32);
        }
        index
    }

    pub fn publish(&mut self, index: usize, short: bool, at: Timestamp) -> &Video {
        let serial = self.places.len() + 1;
        let scrambled = (serial as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let id = (scrambled | (1 << 63)).to_string();
        let dice = scrambled >> 24;
        let channel = &mut self.channels[index];
        let position = channel.entries.len();
        self.places.insert(id.clone(), (index, position));
        let video = Video {
            link: format!("https://haokan.baidu.com/v?vid={id}"),
            id,
            author_id: channel.id.clone(),
            title: format!(
                "{} 第{}集",
                if short { "小视频" } else { "课程" },
                position + 1
            ),
            published: Timestamp::from_second(at.as_second()).unwrap_or(at),
            duration: if short {
                12 + dice % 48
            } else {
                150 + dice % 1500
            },
            plays: 80 + dice % 9000 * [1, 3, 20, 140][serial % 4],
            ordinary: !short,
            short,
            pinned: false,
            removed: false,
            paid: false,
            qualities: vec![360, 480, 720, 1080],
            names_author: !serial.is_multiple_of(5),
            revision: 0,
            fault: None,
        };
        let after_newest = channel.entries.last().map_or(1, |newest| newest.ctime + 1);
        let ctime = after_newest.max(at.as_second() * 10_000);
        channel.entries.push(Entry {
            ctime,
            serial,
            video,
        });
        &channel.entries[position].video
    }

    pub fn channel_index(&self, id: &str) -> Option<usize> {
        self.channels.iter().position(|channel| channel.id == id)
    }

    pub fn channel(&self, id: &str) -> Option<&Channel> {
        self.channel_index(id).map(|index| &self.channels[index])
    }

    pub fn find(&self, video_id: &str) -> Option<(&Channel, &Entry)> {
        let &(index, position) = self.places.get(video_id)?;
        let channel = &self.channels[index];
        Some((channel, &channel.entries[position]))
    }

    pub fn video(&self, id: &str) -> Option<&Video> {
        self.find(id).map(|(_, entry)| &entry.video)
    }

    pub fn video_mut(&mut self, id: &str) -> Option<&mut Video> {
        let &(index, position) = self.places.get(id)?;
        Some(&mut self.channels[index].entries[position].video)
    }
}
