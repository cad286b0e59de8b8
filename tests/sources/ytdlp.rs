//! The real yt-dlp, against streams that ffmpeg makes. `scripts/test` installs both.
//!
//! Mediasite stands for the sites that yt-dlp knows, as its extractor takes any host.
#![cfg(target_os = "linux")]

use std::{collections::BTreeMap, fs, path::Path, process::Command, sync::LazyLock};

use reelkeep::{
    Error,
    api::{Action, ExchangeFormat, Request, Row, Target},
};
use serde_json::json;
use tempfile::TempDir;

use super::{
    cookies,
    lab::{Lab, code, rss},
    server::Reply,
};
use crate::support::{eventually, files_in};

const FRAMES: u32 = 30;

/// Three fragments in each of two qualities, by file name.
static HLS: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let arguments = "-v error -f lavfi -i testsrc=s=320x240:r=10:d=3 -map 0 -map 0 -s:v:1 160x120 \
        -c:v libx264 -preset ultrafast -g 10 -hls_time 1 -hls_playlist_type vod \
        -b:v:0 200k -b:v:1 50k -master_pl_name film.m3u8 -hls_segment_filename %v-%d.ts";
    let ffmpeg = Command::new("ffmpeg")
        .args(arguments.split_whitespace())
        .args(["-var_stream_map", "v:0,name:high v:1,name:low", "%v.m3u8"])
        .current_dir(&folder)
        .status();
    assert!(ffmpeg.expect("ffmpeg is installed").success());
    files_in(folder.path())
});

/// The height and the number of frames of a video.
fn probe(file: &Path) -> (u32, u32) {
    let arguments = "-v error -count_frames -show_entries stream=height,nb_read_frames -of csv=p=0";
    let mut ffprobe = Command::new("ffprobe");
    let output = ffprobe.args(arguments.split(' ')).arg(file).output();
    let text = String::from_utf8(output.unwrap().stdout).unwrap();
    let (height, frames) = text.trim().split_once(',').expect(&text);
    (height.parse().unwrap(), frames.parse().unwrap())
}

/// A lab that serves the stream, and whose yt-dlp is started through `fixtures/launcher`.
struct Studio {
    lab: Lab,
    film: String,
    launcher: TempDir,
}

impl Studio {
    async fn new() -> Self {
        which::which("yt-dlp").expect("yt-dlp is on PATH, where scripts/test puts it");
        let launcher = TempDir::new().unwrap();
        let program = launcher.path().join("launcher");
        let script = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/sources/fixtures/launcher"
        );
        std::os::unix::fs::symlink(script, &program).unwrap();
        let lab = Lab::with_ytdlp(program.to_str().unwrap()).await;
        let studio = Self {
            film: lab.web.link("/film.m3u8"),
            lab,
            launcher,
        };
        studio.mend_stream();
        studio
    }

    fn mend_stream(&self) {
        for (name, bytes) in HLS.iter() {
            let reply = Reply::of("application/octet-stream", bytes);
            self.lab.web.serve(&format!("/{name}"), reply);
        }
    }

    /// Starts the film's download, and returns when progress shows that it is stuck in the middle.
    async fn stalled(&self) -> u64 {
        let reply = Reply::of("video/mp2t", "").stalling();
        self.lab.web.serve("/high-2.ts", reply);
        let batch = self.lab.order(&self.film, |_| ()).await;
        let mut paths = Vec::new();
        eventually("the last fragment to be asked for", async || {
            paths.extend(self.lab.web.take_paths());
            let job = self.lab.jobs(batch).await.pop()?;
            assert!(!job.state.is_final(), "{job:?}");
            (job.bytes > 0 && paths.contains(&"/high-2.ts".into())).then_some(())
        })
        .await;
        assert_eq!(self.running(), 2);
        batch
    }

    /// Each line's event and process id.
    fn log(&self) -> Vec<(String, String)> {
        let log = fs::read_to_string(self.launcher.path().join("log")).unwrap_or_default();
        let lines = log.lines().filter_map(|line| line.split_once(' '));
        lines.map(|(event, id)| (event.into(), id.into())).collect()
    }

    /// How many of the launchers and their children are alive.
    fn running(&self) -> usize {
        let is_alive = |id: &str| {
            fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
        };
        let log = self.log();
        let alive = log
            .iter()
            .filter(|(event, id)| event != "end" && is_alive(id));
        alive.count()
    }

    /// Within less than yt-dlp's own timeout, or a process that gave up by itself would pass.
    async fn all_ended(&self) {
        let ended = eventually("yt-dlp to end", async || {
            (self.running() == 0).then_some(())
        });
        let patience = std::time::Duration::from_secs(25);
        tokio::time::timeout(patience, ended).await.unwrap();
    }

    /// The height and frames of each file in the output folder.
    fn saved(&self) -> Vec<(u32, u32)> {
        let names = self.lab.files().into_keys();
        names
            .map(|name| probe(&self.lab.output().join(name)))
            .collect()
    }

    /// A page that embeds lectures, of which yt-dlp's list has only the links.
    fn lectures(&self) -> (String, [String; 2]) {
        let ids = ["a", "b"].map(|digit| digit.repeat(32));
        let mut html = String::from("<title>Lectures</title>");
        for id in &ids {
            let path = format!("/Mediasite/Play/{id}");
            let player = Reply::html(format!("<div id='ServicePath'>/{id}</div>"));
            html += &format!(
                "<iframe src='{}'></iframe>",
                self.lab.web.serve(&path, player)
            );
            let file = json!({"Location": self.lab.web.link(&format!("/{id}.mp4")), "MimeType": "video/mp4"});
            let lecture = json!({"Title": format!("讲座 {}", &id[..1]), "Duration": 61_000,
                "UnixTime": 1_767_283_200_000_u64, "Streams": [{"StreamType": 0, "VideoUrls": [file]}]});
            let options = Reply::json(json!({"d": {"Presentation": lecture}}));
            (self.lab.web).serve(&format!("/{id}/GetPlayerOptions"), options);
        }
        (self.lab.web.serve("/lectures", Reply::html(html)), ids)
    }
}

#[tokio::test]
async fn a_stream_arrives_whole_once_and_with_the_engines_cookies_and_name() {
    let studio = Studio::new().await;
    let lab = &studio.lab;
    let file = "127.0.0.1\tfalse\t/\tfalse\t\town\t1\r\n.a.test\ttrue\t/\tfalse\t0\tother\t2\r\n";
    cookies::give(lab, file).await.unwrap();
    lab.set("user_agent", Some("Tester/1")).await.unwrap();
    lab.download(&studio.film, |_| ()).await;
    assert_eq!(studio.saved(), [(240, FRAMES)]);
    for visit in lab.web.take_visits() {
        let sent = [visit.header("cookie"), visit.header("user-agent")];
        assert_eq!(sent, ["own=1", "Tester/1"], "{}", visit.path);
    }
    let original = fs::read_to_string(lab.folder.path().join("cookies.txt"));
    assert_eq!(original.unwrap(), file);
    assert!(lab.download(&studio.film, |_| ()).await.is_empty());
    assert!(lab.web.take_visits().is_empty());
}

#[tokio::test]
async fn a_feeds_stream_arrives_under_its_title_in_the_chosen_quality_in_any_folder() {
    let studio = Studio::new().await;
    let lab = &studio.lab;
    let entry = r#"<item><title>锯 100%(id)s $HOME</title><enclosure url="/film.m3u8"/></item>"#;
    let feed = lab.web.serve("/feed", Reply::xml(rss(entry)));
    lab.download(&feed, |order| order.quality = "120".parse().ok())
        .await;
    assert_eq!(studio.saved(), [(120, FRAMES)]);
    let name = lab.files().into_keys().next().unwrap();
    assert!(name.starts_with("Workshop/锯 100%(id)s $HOME ["), "{name}");
}

#[tokio::test]
async fn a_missing_fragment_fails_the_video_and_leaves_no_file() {
    let studio = Studio::new().await;
    studio.lab.web.serve("/high-1.ts", Reply::status(404));
    assert_eq!(studio.lab.failure(&studio.film).await, Error::Incomplete);
    assert!(studio.lab.files().is_empty());
}

#[tokio::test]
async fn a_429_for_a_list_or_a_fragment_rests_the_site_and_the_video_arrives_afterwards() {
    for (path, most_tries) in [("/film.m3u8", 1), ("/high-1.ts", 3)] {
        let studio = Studio::new().await;
        let lab = &studio.lab;
        lab.web.serve(path, Reply::status(429));
        let batch = lab.order(&studio.film, |_| ()).await;
        let Error::Resting { until, .. } = lab.held(batch).await else {
            panic!("{path} began no cool-down");
        };
        let tries = lab
            .web
            .take_paths()
            .iter()
            .filter(|asked| *asked == path)
            .count();
        assert!((1..=most_tries).contains(&tries), "{tries} of {path}");
        assert_eq!(code(&lab.error(&lab.web.link("/page")).await), "resting");
        studio.mend_stream();
        lab.clock.advance_to(until);
        assert_eq!(lab.ended(batch).await.account.saved, 1);
        assert_eq!(studio.saved(), [(240, FRAMES)]);
    }
}

#[tokio::test]
async fn pausing_leaves_no_process_and_resuming_keeps_the_fragments() {
    let studio = Studio::new().await;
    let (lab, batch) = (&studio.lab, studio.stalled().await);
    lab.control(Target::Batch(batch), Action::Pause).await;
    studio.all_ended().await;
    studio.mend_stream();
    lab.control(Target::Batch(batch), Action::Resume).await;
    lab.ended(batch).await;
    assert_eq!(studio.saved(), [(240, FRAMES)]);
    let mut fragments = lab.web.take_paths();
    fragments.retain(|path| path.ends_with(".ts"));
    assert_eq!(fragments, ["/high-2.ts"]);
}

#[tokio::test]
async fn cancelling_leaves_no_process_and_no_file() {
    let studio = Studio::new().await;
    let (lab, batch) = (&studio.lab, studio.stalled().await);
    lab.control(Target::Batch(batch), Action::Cancel).await;
    studio.all_ended().await;
    eventually("the parts to go", async || {
        lab.files().is_empty().then_some(())
    })
    .await;
}

#[tokio::test]
async fn quitting_during_an_extraction_leaves_no_process() {
    let mut studio = Studio::new().await;
    (studio.lab.web).serve("/film.m3u8", Reply::html("").stalling());
    studio.lab.order(&studio.film, |_| ()).await;
    eventually("a request", async || studio.lab.web.take_paths().pop()).await;
    assert_eq!(studio.running(), 2);
    studio.lab.rig.stop().await;
    studio.all_ended().await;
}

#[tokio::test]
async fn a_list_without_titles_fills_in_only_the_row_asked_for_and_uses_archive_keys() {
    let studio = Studio::new().await;
    let (lab, (link, [a, b])) = (&studio.lab, studio.lectures());
    let (author, videos) = lab.videos(&link).await;
    let rows: Vec<_> = videos
        .iter()
        .map(|video| (video.key.to_string(), &*video.title))
        .collect();
    assert_eq!(rows, [&a, &b].map(|id| (format!("mediasite:{id}"), "")));
    assert_eq!(author.name, "Lectures");

    let (author, video) = (author.key, videos[1].key.clone());
    let row: Box<Row> = lab.call(Request::Describe { author, video }).await.unwrap();
    assert_eq!(
        json!([row.video.title, row.video.duration, row.video.published]),
        json!(["讲座 b", 61, "2026-01-01"])
    );
    assert!(!lab.web.take_paths().iter().any(|path| path.contains(&a)));

    let path = lab.write("archive.txt", format!("mediasite {b}\n"));
    let format = ExchangeFormat::Archive;
    lab.ask(Request::Import { path, format }).await.unwrap();
    let served = lab.web.serve_video(&format!("/{a}.mp4"));
    assert!(lab.download(&link, |_| ()).await == [served]);
    assert!(
        lab.files()
            .keys()
            .all(|name| name.contains("2026-01-01 讲座 a"))
    );
}

#[tokio::test]
async fn streams_that_share_a_page_are_told_apart() {
    let studio = Studio::new().await;
    let html = "<title>Two</title><video src=/high.m3u8></video><video src=/low.m3u8></video>";
    let link = studio.lab.web.serve("/two", Reply::html(html));
    assert_eq!(studio.lab.download(&link, |_| ()).await.len(), 2);
    assert_eq!(studio.saved(), [(240, FRAMES), (120, FRAMES)]);
}

#[tokio::test]
async fn a_page_with_one_stream_is_one_video() {
    let studio = Studio::new().await;
    let html = "<title>One</title><video src=/film.m3u8></video>";
    let link = studio.lab.web.serve("/one", Reply::html(html));
    assert_eq!(studio.lab.video(&link).await.title, "One");
}

#[tokio::test]
async fn extractions_run_one_at_a_time_and_a_page_that_none_can_read_says_so() {
    let studio = Studio::new().await;
    let lab = &studio.lab;
    let link = lab.web.serve("/page", Reply::html("<script></script>"));
    let elsewhere = link.replace("127.0.0.1", "localhost");
    for error in <[_; 2]>::from(tokio::join!(lab.error(&link), lab.error(&elsewhere))) {
        assert_eq!(code(&error), "unsupported_link");
    }
    let events: Vec<_> = studio.log().into_iter().map(|(event, _)| event).collect();
    assert_eq!(events, ["start", "child", "end"].repeat(2));
}

#[tokio::test]
async fn a_video_that_is_gone_or_an_error_page_is_not_saved() {
    let studio = Studio::new().await;
    let (lab, (_, [id, _])) = (&studio.lab, studio.lectures());
    assert_eq!(
        lab.failure(&lab.web.link("/gone.m3u8")).await,
        Error::Removed
    );
    let page = Reply::of("video/mp4", "<html>Please sign in</html>");
    lab.web.serve(&format!("/{id}.mp4"), page);
    let html = format!("<iframe src='/Mediasite/Play/{id}'></iframe>");
    let link = lab.web.serve("/lecture", Reply::html(html));
    assert_eq!(lab.failure(&link).await, Error::NotVideo);
    assert!(lab.files().is_empty());
}
