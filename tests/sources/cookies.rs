//! A browser's cookies.txt: how it is read, and where its cookies go.

use reelkeep::{Error, Result};

use super::{
    lab::{Lab, item, rss, utf16},
    server::{Reply, Server},
};
use crate::support::{files_in, shell::Shell};

const SESSION: &str = "a.test\tFALSE\t/\tFALSE\t0\tsession\tsecret-value\n";

pub async fn give(lab: &Lab, content: impl AsRef<[u8]>) -> Result<()> {
    let file = lab.write("cookies.txt", content);
    lab.set("cookies", file.to_str()).await
}

/// The cookies that a request for `link` carries, sorted.
async fn sent_to(lab: &Lab, link: &str) -> String {
    lab.error(link).await;
    let visit = lab.web.take_visits().pop().unwrap();
    let mut cookies: Vec<_> = visit.header("cookie").split("; ").collect();
    cookies.sort_unstable();
    cookies.join(" ")
}

#[tokio::test]
async fn a_cookie_goes_only_to_its_own_domain_path_and_scheme_while_it_lasts() {
    let lab = Lab::new().await;
    let file = "a.test\tFALSE\t/\tFALSE\t0\thost\t1\n\
        .a.test\tTRUE\t/\tFALSE\t9999999999\twide\t2\n\
        a.test\tFALSE\t/members\tFALSE\t0\tpath\t3\n\
        a.test\tFALSE\t/\tTRUE\t0\tsecure\t4\n\
        a.test\tFALSE\t/\tFALSE\t1000\texpired\t5\n\
        c.test\tFALSE\t/\tFALSE\t0\todd\t6; Domain=test\n";
    give(&lab, file).await.unwrap();
    for (link, cookies) in [
        ("http://a.test/x", "host=1 wide=2"),
        ("http://a.test/members/x", "host=1 path=3 wide=2"),
        ("http://www.a.test/x", "wide=2"),
        ("http://nota.test/x", ""),
        ("http://a.test.b.test/x", ""),
    ] {
        assert_eq!(sent_to(&lab, link).await, cookies, "{link}");
    }
}

#[tokio::test]
async fn cookies_reach_a_feed_and_its_files_but_follow_no_redirect_to_another_host() {
    let lab = Lab::new().await;
    give(&lab, SESSION).await.unwrap();
    lab.web.serve("/feed", Reply::xml(rss(&item("a"))));
    (lab.web).serve("/a.mp4", Reply::redirect("http://b.test/b.mp4"));
    lab.web.serve_video("/b.mp4");
    lab.download("http://a.test/feed", |_| ()).await;
    let visits = lab.web.take_visits();
    let sent: Vec<_> = visits.iter().map(|visit| visit.header("cookie")).collect();
    assert_eq!(sent, ["session=secret-value", "session=secret-value", ""]);
    lab.web.serve("/away", Reply::redirect("http://b.test/x"));
    assert_eq!(sent_to(&lab, "http://a.test/away").await, "");
}

#[tokio::test]
async fn every_way_of_saving_the_file_gives_the_same_cookies() {
    let lab = Lab::new().await;
    let clean = "# Netscape HTTP Cookie File\n\n\
        #HttpOnly_.a.test\tTRUE\t/\tFALSE\t0\ta\t\"x=1\"\n\
        a.test\tFALSE\t/\tFALSE\t0\tb\t\n";
    let texts = [
        clean.into(),
        clean.replace("# Netscape HTTP Cookie File\n\n", ""),
        clean.replace('\n', "\r\n"),
        clean.replace("TRUE", "true").replace("FALSE", "False"),
        clean.replace("\t0\t", "\t\t"),
        clean.replace("\t0\t", "\t9999999999.5\t"),
        clean.replace("\t0\t", "\t13500000000000000\t"),
        clean.trim_end().into(),
        format!("\u{feff}{clean}"),
    ];
    let files = texts.map(String::into_bytes).into_iter();
    for (row, file) in files.chain([utf16(clean, u16::to_le_bytes)]).enumerate() {
        give(&lab, file).await.unwrap();
        let sent = sent_to(&lab, "http://a.test/x").await;
        assert_eq!(sent, r#"a="x=1" b="#, "row {row}");
    }
}

#[tokio::test]
async fn a_bad_file_names_its_fault_quotes_no_secret_and_changes_nothing() {
    let lab = Lab::new().await;
    give(&lab, SESSION).await.unwrap();
    let json = give(&lab, r#" [{"name": "session", "value": "secret"}]"#).await;
    assert!(matches!(json, Err(Error::CookiesAreJson { .. })));
    let empty = give(&lab, "# Netscape HTTP Cookie File\n").await;
    assert!(empty.unwrap_err().to_string().contains("holds no cookies"));
    for (line, cause) in [
        ("session=secret; other=1".into(), "seven fields"),
        (SESSION.replace('\t', " "), "seven fields"),
        (SESSION.replace("FALSE", "no"), "TRUE or FALSE"),
        (SESSION.replace('0', "soon"), "no time"),
    ] {
        let file = SESSION.replace("session", "other") + &line;
        let message = give(&lab, file).await.unwrap_err().to_string();
        let facts = ["line 2", cause, "Netscape"];
        assert!(facts.iter().all(|fact| message.contains(fact)), "{message}");
        assert!(!message.contains("secret"), "{message}");
    }
    let sent = sent_to(&lab, "http://a.test/x").await;
    assert_eq!(sent, "session=secret-value");
}

#[tokio::test]
async fn a_files_cookies_last_as_long_as_the_setting_and_a_sites_own_are_kept_privately() {
    let mut lab = Lab::new().await;
    give(&lab, SESSION).await.unwrap();
    let greeting = Reply::status(404).header("set-cookie", "visitor=1");
    lab.web.serve("/hello", greeting);
    lab.error("http://a.test/hello").await;
    lab.rig.restart().await;
    let link = "http://a.test/x";
    assert_eq!(sent_to(&lab, link).await, "session=secret-value visitor=1");
    give(&lab, SESSION.replace("session", "new")).await.unwrap();
    assert_eq!(sent_to(&lab, link).await, "new=secret-value visitor=1");
    lab.set("cookies", None).await.unwrap();
    assert_eq!(sent_to(&lab, link).await, "visitor=1");
    lab.rig.restart().await;
    assert_eq!(sent_to(&lab, link).await, "visitor=1");
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let jar = lab.home().join("cookies.json").metadata().unwrap();
        assert_eq!(jar.permissions().mode() & 0o777, 0o600);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn no_log_export_report_sidecar_or_stored_file_holds_a_cookie() {
    let (shell, web) = (Shell::new(), Server::start().await);
    shell.write("cookies.txt", SESSION.replace("a.test", "127.0.0.1"));
    let feed = Reply::xml(rss(&item("a"))).header("set-cookie", "visitor=1");
    let link = web.serve("/feed", feed);
    web.serve_video("/a.mp4");
    for (name, value) in [("cookies", "cookies.txt"), ("write_info", "true")] {
        shell.ok(&["config", "set", name, value]);
    }
    let commands: [&[&str]; 4] = [
        &["-v", "get", &link, "--json"],
        &["-v", "doctor", &link, "--report", "report.json"],
        &["-v", "export", "export.jsonl"],
        &["config"],
    ];
    for command in commands {
        let ran = shell.ok(command);
        assert!(
            !(ran.out + &ran.err).contains("secret-value"),
            "{command:?}"
        );
    }
    assert!(
        web.take_visits()[0]
            .header("cookie")
            .contains("secret-value")
    );
    let files = files_in(&shell.path(""));
    assert!(files.keys().any(|name| name.ends_with(".log")));
    let holders = files
        .iter()
        .filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains("secret-value"));
    let holders: Vec<_> = holders.map(|(name, _)| name).collect();
    assert_eq!(holders, ["cookies.txt"]);
}
