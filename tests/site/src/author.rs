//! A test's handle on one channel.

use serde::ser::{Serialize, Serializer};
use serde_json::json;

use crate::Video;
use crate::catalog::Channel;
use crate::world::SharedWorld;

/// An author on the site. It serialises as `id`, `name` and `link`.
#[derive(Clone)]
pub struct Author {
    pub(crate) world: SharedWorld,
    pub(crate) index: usize,
}

impl Author {
    pub(crate) fn add(world: &SharedWorld, name: &str, ordinary: usize, short: usize) -> Self {
        let mut locked = world.lock();
        let now = locked.now();
        let index = locked.catalog.add_channel(name, ordinary, short, now);
        Self {
            world: world.clone(),
            index,
        }
    }

    pub fn id(&self) -> String {
        self.with(|channel| channel.id.clone())
    }

    pub fn name(&self) -> String {
        self.with(|channel| channel.name.clone())
    }

    /// As a person would paste it: `https://haokan.baidu.com/author/ID`.
    pub fn link(&self) -> String {
        format!("https://haokan.baidu.com/author/{}", self.id())
    }

    /// The videos of both lists, each once, newest first, without the removed ones.
    pub fn videos(&self) -> Vec<Video> {
        self.with(|channel| {
            channel
                .newest_first()
                .map(|entry| entry.video.clone())
                .collect()
        })
    }

    /// Publishes ordinary videos now, and gives them newest first.
    pub fn publish(&self, count: usize) -> Vec<Video> {
        self.publish_to(false, count)
    }

    /// Publishes short videos now, and gives them newest first.
    pub fn publish_short(&self, count: usize) -> Vec<Video> {
        self.publish_to(true, count)
    }

    /// Makes the newest `count` short videos appear in the ordinary list too.
    pub fn overlap(&self, count: usize) {
        self.with(|channel| {
            let short = channel
                .entries
                .iter_mut()
                .rev()
                .filter(|entry| entry.video.short);
            short
                .take(count)
                .for_each(|entry| entry.video.ordinary = true);
        });
    }

    pub fn rename(&self, name: &str) {
        self.with(|channel| channel.name = name.to_owned());
    }

    /// Fixes the count on the profile, which otherwise is the true one for both lists.
    pub fn state_count(&self, count: usize) {
        self.with(|channel| channel.stated_count = Some(count));
    }

    pub(crate) fn with<T>(&self, act: impl FnOnce(&mut Channel) -> T) -> T {
        act(&mut self.world.lock().catalog.channels[self.index])
    }

    fn publish_to(&self, short: bool, count: usize) -> Vec<Video> {
        let mut world = self.world.lock();
        let now = world.now();
        let mut videos: Vec<_> = (0..count)
            .map(|_| world.catalog.publish(self.index, short, now).clone())
            .collect();
        videos.reverse();
        videos
    }
}

impl Serialize for Author {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        json!({"id": self.id(), "name": self.name(), "link": self.link()}).serialize(to)
    }
}
