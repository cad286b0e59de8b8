use std::fs;

use reelkeep::api::{ExchangeFormat::*, Freshness, Request};
use reelkeep_site::Kind;
use serde_json::Value;

use super::{HOUR, backups, finish_queue, import, lived_in, precious};
use crate::support::{Rig, files_in};

fn newest(rig: &Rig) -> String {
    fs::read_to_string(backups(rig).last().unwrap()).unwrap()
}

#[tokio::test]
async fn a_backup_has_the_documented_lines() {
    let (mut rig, _) = lived_in().await;
    rig.stop().await;
    let kinds: Vec<String> = newest(&rig)
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .flat_map(|line| Vec::from_iter(line.as_object().unwrap().keys().cloned()))
        .collect();
    assert_eq!(
        kinds.join(" "),
        "reelkeep batch job job follow label saved saved saved end"
    );
    assert!(!newest(&rig).contains("BAIDUID"));
}

#[tokio::test]
async fn a_run_that_changes_nothing_precious_makes_no_backup() {
    let (mut rig, _) = lived_in().await;
    rig.restart().await;
    let before = backups(&rig);
    rig.clock.advance(48 * HOUR);
    let other = rig.site.add_author("Bo", 5, 0);
    rig.list(&other.link(), Freshness::Cached).await;
    rig.restart().await;
    assert_eq!(backups(&rig), before);
}

#[tokio::test]
async fn the_latest_three_are_kept_and_the_last_of_five_days() {
    let rig = Rig::new().await;
    for day in 0..7 {
        for turn in 0..4 {
            let line = format!("vimeo {day}{turn}");
            import(&rig, line, Archive).await.unwrap();
            rig.clock.advance(HOUR);
        }
        rig.clock.advance(20 * HOUR);
    }
    let names = backups(&rig);
    let times = names
        .iter()
        .map(|file| &file.file_name().unwrap().to_str().unwrap()[4..11]);
    assert_eq!(
        Vec::from_iter(times).join(" "),
        "0612T07 0613T07 0614T07 0615T07 0616T05 0616T06 0616T07"
    );
}

#[tokio::test]
async fn a_large_backup_is_made_again_only_after_an_hour() {
    let mut rig = Rig::new().await;
    let long = "x".repeat(2000);
    let many: String = (0..600).map(|id| format!("generic {long}{id}\n")).collect();
    import(&rig, many, Archive).await.unwrap();
    import(&rig, "vimeo 77777777", Archive).await.unwrap();
    rig.restart().await;
    assert!(!newest(&rig).contains("vimeo:77777777"));
    rig.clock.advance(HOUR);
    rig.stop().await;
    assert!(newest(&rig).contains("vimeo:77777777"));
}

#[tokio::test]
async fn a_backup_that_cannot_be_written_stops_no_download() {
    let mut rig = Rig::new().await;
    fs::write(rig.home().join("backups"), "in the way").unwrap();
    let author = rig.site.add_author("Ann", 2, 0);
    rig.get(&author.link()).await;
    rig.restart().await;
    assert_eq!(rig.status().await.recovery, None);
    assert_eq!(rig.get(&author.link()).await.account.skipped, 2);
}

#[tokio::test]
async fn clearing_the_cache_leaves_history_queue_and_follows_as_they_were() {
    let (mut rig, [saved, queued]) = lived_in().await;
    let listing = rig.list(&saved.link(), Freshness::Cached).await;
    let url = listing.rows[0].video.cover.clone().unwrap();
    rig.send(Request::Picture { url }).await.unwrap();
    let before = precious(&rig).await;

    rig.send(Request::ClearCache).await.unwrap();
    assert_eq!(precious(&rig).await, before);
    assert!(files_in(&rig.home().join("cache")).is_empty());
    let author = listing.view.author.key;
    assert!(rig.send(Request::Listing { author }).await.is_err());

    rig.restart().await;
    assert_eq!(precious(&rig).await, before);
    finish_queue(&rig).await;
    rig.get(&saved.link()).await;
    rig.assert_saved(&[saved.videos(), queued.videos()].concat());
    assert_eq!(rig.site.count(Kind::Media), 5);
}
