//! Links, feeds, pages and yt-dlp.
