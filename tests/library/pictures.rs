use std::{path::PathBuf, sync::Arc};

use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header::REFERER},
    routing::get,
};
use futures_util::future::join_all;
use parking_lot::Mutex;
use reelkeep::{
    Error, Result,
    api::{Freshness, Request},
};
use reelkeep_site::Kind;

use super::serve;
use crate::support::{Rig, files_in};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

async fn picture(rig: &Rig, url: impl AsRef<str>) -> Result<PathBuf> {
    let url = url.as_ref().parse().unwrap();
    rig.call(Request::Picture { url }).await
}

/// Serves `/KIB/NAME`, a PNG of that size, and notes each request's referer.
async fn picture_host() -> (String, Arc<Mutex<Vec<Option<String>>>>) {
    let referers = Arc::new(Mutex::new(Vec::new()));
    let noted = referers.clone();
    let png = async move |Path((kib, _)): Path<(usize, String)>, headers: HeaderMap| {
        let referer = headers
            .get(REFERER)
            .map(|value| value.to_str().unwrap().to_owned());
        noted.lock().push(referer);
        let mut bytes = PNG.to_vec();
        bytes.resize(kib << 10, 0);
        bytes
    };
    let routes = Router::new()
        .route("/{kib}/{name}", get(png))
        .route("/drawing.png", get("<svg><script>alert(1)</script></svg>"))
        .route("/gone.jpg", get(StatusCode::NOT_FOUND));
    (serve(routes).await, referers)
}

#[tokio::test]
async fn a_cover_is_fetched_once_when_asked_for_and_then_needs_no_network() {
    let mut rig = Rig::new().await;
    let author = rig.site.add_author("Ann", 3, 0);
    let rows = rig.list(&author.link(), Freshness::Cached).await.rows;
    assert_eq!(rig.site.count(Kind::Picture), 0);

    let url = rows[0].video.cover.as_ref().unwrap();
    let files = join_all((0..5).map(|_| picture(&rig, url))).await;
    let file = files[0].clone().unwrap();
    assert!(files.iter().all(|other| other.as_ref() == Ok(&file)));
    assert!(std::fs::read(&file).unwrap().starts_with(b"\xff\xd8\xff"));
    assert_eq!(rig.site.count(Kind::Picture), 1);

    rig.site.go_offline();
    rig.restart().await;
    assert_eq!(picture(&rig, url).await, Ok(file));
}

#[tokio::test]
async fn past_the_cap_the_pictures_asked_for_longest_ago_go() {
    let rig = Rig::with(&[("picture_cache", "1 MiB")]).await;
    let (host, _) = picture_host().await;
    let favourite = picture(&rig, format!("{host}/200/favourite"))
        .await
        .unwrap();
    let mut others = Vec::new();
    for number in 0..10 {
        others.push(picture(&rig, format!("{host}/200/{number}")).await.unwrap());
        assert!(favourite.exists() && others[number].exists());
        picture(&rig, format!("{host}/200/favourite"))
            .await
            .unwrap();
        let cached = files_in(&rig.home().join("cache"));
        assert!(cached.values().map(Vec::len).sum::<usize>() <= 1 << 20);
    }
    assert!(!others[0].exists());
}

#[tokio::test]
async fn only_haokans_hosts_are_told_the_referer() {
    let (host, referers) = picture_host().await;
    let rig = Rig::new().await;
    picture(&rig, format!("{host}/1/a")).await.unwrap();
    let rig = Rig::with(&[("haokan_url", &host)]).await;
    picture(&rig, format!("{host}/1/a")).await.unwrap();
    assert_eq!(*referers.lock(), [None, Some(format!("{host}/"))]);
}

#[tokio::test]
async fn only_real_pictures_are_kept_and_named_for_what_they_are() {
    let rig = Rig::new().await;
    let (host, _) = picture_host().await;
    let local = url::Url::from_file_path(super::put(&rig, "own.png", PNG)).unwrap();
    for url in [format!("{host}/drawing.png"), local.into()] {
        assert!(matches!(
            picture(&rig, url).await,
            Err(Error::NotFound { .. })
        ));
    }
    assert!(picture(&rig, format!("{host}/gone.jpg")).await.is_err());
    let huge = picture(&rig, format!("{host}/10241/huge")).await;
    assert_eq!(huge, Err(Error::ReplyTooLarge { limit: 10 << 20 }));
    assert!(files_in(&rig.home().join("cache")).is_empty());

    let file = picture(&rig, format!("{host}/1/called.jpg")).await.unwrap();
    assert_eq!(file.extension().unwrap(), "png");
}
