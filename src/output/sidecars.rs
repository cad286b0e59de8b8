//! Files that go beside a video.
