//! The routes through which another process steers the site. The crate's front page lists them.

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::routing::{get, patch, post};
use axum::{Json, Router};
use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::media::File;
use crate::world::SharedWorld;
use crate::{Author, Behaviour, Video};

type Shared = State<SharedWorld>;
type Outcome<T> = Result<T, (StatusCode, String)>;

pub(crate) fn routes() -> Router<SharedWorld> {
    Router::new()
        .route(
            "/requests",
            get(async |State(world): Shared| Json(world.lock().log.clone()))
                .delete(async |State(world): Shared| world.lock().log.clear()),
        )
        .route(
            "/site-requests",
            get(async |State(world): Shared| Json(world.lock().site_requests())),
        )
        .route(
            "/behaviour",
            get(async |State(world): Shared| Json(world.lock().behaviour.clone()))
                .patch(set_behaviour),
        )
        .route(
            "/ban",
            post(start_ban).delete(async |State(world): Shared| world.lock().gate.set_ban(None)),
        )
        .route("/authors", post(add_author))
        .route("/authors/{id}/videos", get(videos))
        .route("/authors/{id}/publish", post(publish))
        .route("/videos/{id}", patch(edit_video))
        .route("/videos/{id}/media", get(media))
        .fallback(async || missing("control route"))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct NewVideos {
    name: String,
    ordinary: usize,
    short: usize,
}

#[derive(Deserialize)]
struct WantedMedia {
    quality: Option<u32>,
}

async fn set_behaviour(State(world): Shared, body: Bytes) -> Outcome<Json<Behaviour>> {
    replace_fields(&mut world.lock().behaviour, &body)
}

async fn start_ban(State(world): Shared, body: Bytes) -> Outcome<()> {
    world.lock().gate.set_ban(Some(parse(&body)?));
    Ok(())
}

async fn add_author(State(world): Shared, body: Bytes) -> Outcome<Json<Author>> {
    let NewVideos {
        name,
        ordinary,
        short,
    } = parse(&body)?;
    Ok(Json(Author::add(&world, &name, ordinary, short)))
}

async fn videos(State(world): Shared, Path(id): Path<String>) -> Outcome<Json<Vec<Video>>> {
    Ok(Json(author(world, &id)?.videos()))
}

async fn publish(
    State(world): Shared,
    Path(id): Path<String>,
    body: Bytes,
) -> Outcome<Json<Vec<Video>>> {
    let (author, new) = (author(world, &id)?, parse::<NewVideos>(&body)?);
    let short = author.publish_short(new.short);
    Ok(Json([author.publish(new.ordinary), short].concat()))
}

async fn edit_video(
    State(world): Shared,
    Path(id): Path<String>,
    body: Bytes,
) -> Outcome<Json<Video>> {
    replace_fields(
        world
            .lock()
            .catalog
            .video_mut(&id)
            .ok_or_else(|| missing("video"))?,
        &body,
    )
}

async fn media(
    State(world): Shared,
    Path(id): Path<String>,
    Query(wanted): Query<WantedMedia>,
) -> Outcome<Vec<u8>> {
    let world = world.lock();
    let video = world.catalog.video(&id).ok_or_else(|| missing("video"))?;
    Ok(File::new(
        &world,
        video,
        wanted.quality.unwrap_or(video.best_quality()),
    )
    .to_vec())
}

fn author(world: SharedWorld, id: &str) -> Outcome<Author> {
    let index = world
        .lock()
        .catalog
        .channel_index(id)
        .ok_or_else(|| missing("author"))?;
    Ok(Author { world, index })
}

fn replace_fields<T: Clone + Serialize + DeserializeOwned>(
    target: &mut T,
    body: &[u8],
) -> Outcome<Json<T>> {
    let mut fields = serde_json::to_value(&*target).map_err(bad_request)?;
    for (name, value) in parse::<Map<String, Value>>(body)? {
        fields[name] = value;
    }
    *target = serde_json::from_value(fields).map_err(bad_request)?;
    Ok(Json(target.clone()))
}

/// Unlike axum's extractor this needs no content type, which keeps `curl -d` short.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Outcome<T> {
    serde_json::from_slice(body).map_err(bad_request)
}

fn bad_request(error: serde_json::Error) -> (StatusCode, String) {
    (StatusCode::BAD_REQUEST, error.to_string())
}

fn missing(what: &str) -> (StatusCode, String) {
    (StatusCode::NOT_FOUND, format!("no such {what}"))
}
