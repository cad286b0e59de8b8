use jiff::Timestamp;
use reelkeep::{
    Clock, Error,
    api::{Action, BatchState, Freshness::*, JobState, ListingState, Request, Target},
};
use reelkeep_site::{Author, Ban, Kind, Refusal, VideoFault};

use super::{HOUR, MINUTE, gaps};
use crate::support::{Rig, eventually};

/// A listed author whose download meets `ban` after two videos.
async fn refused_batch(rig: &Rig, ban: Ban) -> (Author, u64) {
    let author = rig.site.add_author("作者", 8, 0);
    rig.list(&author.link(), Cached).await;
    rig.site.clear_requests();
    rig.site.refuse(ban.after(2));
    let batch = rig.order(&author.link(), |_| ()).await;
    (author, batch)
}

/// Waits until the batch is held by a cool-down that is still to end.
async fn rest_end(rig: &Rig, batch: u64) -> Timestamp {
    let check = async || match rig.held(batch).await {
        Error::Resting { until, .. } => (until > rig.clock.now()).then_some(until),
        other => panic!("held by {other:?}"),
    };
    eventually("a cool-down", check).await
}

fn minutes_until(rig: &Rig, time: Timestamp) -> i64 {
    time.duration_since(rig.clock.now()).as_mins()
}

#[tokio::test]
async fn every_kind_of_refusal_rests_the_site_after_at_most_two_more_requests_and_fails_no_job() {
    let statuses = [403, 412, 429].map(Refusal::Status);
    for refusal in [Refusal::Errno, Refusal::Slider, Refusal::Wappass]
        .into_iter()
        .chain(statuses)
    {
        let rig = Rig::new().await;
        let (author, batch) = refused_batch(&rig, Ban::new(refusal)).await;
        let until = rest_end(&rig, batch).await;
        assert_eq!(minutes_until(&rig, until), 30);
        assert!(rig.site.site_requests().len() <= 2 + 3, "{refusal:?}");
        assert_eq!(
            rig.batch(batch).await.account.saved,
            2,
            "running transfers finish"
        );
        rig.site.lift();
        rig.clock.advance_to(until);
        rig.ended(batch).await;
        rig.assert_saved(&author.videos());
    }
}

#[tokio::test]
async fn an_expired_cookie_is_renewed_without_a_cool_down() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 4, 0);
    rig.list(&author.link(), Cached).await;
    rig.site.expire_cookies();
    assert_eq!(rig.get(&author.link()).await.account.saved, 4);
    assert_eq!(rig.site.count(Kind::Home), 1);
}

#[tokio::test]
async fn a_cool_down_outlives_a_restart_covers_other_authors_and_leaves_listings_browsable() {
    let mut rig = Rig::new().await;
    let (author, batch) = refused_batch(&rig, Ban::new(Refusal::Slider)).await;
    let until = rest_end(&rig, batch).await;
    rig.restart().await;
    rig.site.clear_requests();
    assert!(matches!(
        rig.status().await.holds[..],
        [Error::Resting { check: Some(_), .. }]
    ));
    rig.control(Target::All, Action::Start).await;
    assert_eq!(rest_end(&rig, batch).await, until);
    let other = rig.site.add_author("别人", 3, 0);
    assert!(matches!(
        rig.open(&other.link(), Cached).await,
        Err(Error::Resting { .. })
    ));
    assert_eq!(
        rig.open(&author.link(), Refresh).await.unwrap().rows.len(),
        8
    );
    assert_eq!(rig.site.site_requests(), []);
}

#[tokio::test]
async fn each_cool_down_ends_with_one_trial_and_the_next_is_twice_as_long() {
    let rig = Rig::new().await;
    let (_, batch) = refused_batch(&rig, Ban::new(Refusal::Errno)).await;
    let mut until = rest_end(&rig, batch).await;
    for minutes in [60, 120, 240, 360, 360] {
        rig.site.clear_requests();
        rig.clock.advance_to(until);
        until = rest_end(&rig, batch).await;
        assert_eq!(
            (minutes_until(&rig, until), rig.site.site_requests().len()),
            (minutes, 1)
        );
    }
}

#[tokio::test]
async fn the_gap_is_doubled_after_a_cool_down_and_is_back_hours_later() {
    let rig = Rig::new().await;
    let (author, batch) = refused_batch(&rig, Ban::new(Refusal::Slider)).await;
    rest_end(&rig, batch).await;
    rig.site.lift();
    rig.site.clear_requests();
    rig.send(Request::EndRest).await.unwrap();
    rig.ended(batch).await;
    assert!(
        gaps(&rig).iter().all(|gap| (5.9..=6.0).contains(gap)),
        "{:?}",
        gaps(&rig)
    );
    rig.clock.advance(7 * HOUR);
    rig.site.clear_requests();
    rig.list(&author.link(), Refresh).await;
    assert_eq!(gaps(&rig), [3.0]);
}

#[tokio::test]
async fn a_long_retry_after_sets_the_length_of_the_cool_down() {
    let rig = Rig::new().await;
    let (_, batch) = refused_batch(&rig, Ban::new(Refusal::Status(429)).retry_after(600)).await;
    assert_eq!(minutes_until(&rig, rest_end(&rig, batch).await), 10);
}

#[tokio::test]
async fn a_short_retry_after_is_waited_out_unless_it_comes_three_times_running() {
    let short = Ban::new(Refusal::Status(429)).retry_after(45);
    let rig = Rig::new().await;
    let (_, batch) = refused_batch(&rig, short.for_requests(2)).await;
    assert_eq!(rig.ended(batch).await.account.saved, 8);
    assert_eq!(gaps(&rig)[1..5], [3.0, 45.0, 45.0, 3.0]);

    let rig = Rig::new().await;
    let (_, batch) = refused_batch(&rig, short).await;
    assert_eq!(minutes_until(&rig, rest_end(&rig, batch).await), 30);
    assert_eq!(rig.site.site_requests().len(), 2 + 3);
}

#[tokio::test]
async fn a_video_that_is_always_refused_fails_alone_after_one_cool_down() {
    for refusal in [Refusal::Status(403), Refusal::Errno] {
        let rig = Rig::new().await;
        let author = rig.site.add_author("作者", 8, 0);
        let mut videos = author.videos();
        let cursed = videos.remove(3);
        rig.site.edit(&cursed.id, |video| {
            video.fault = Some(VideoFault::Refused(refusal))
        });
        let batch = rig.order(&author.link(), |_| ()).await;
        rig.clock.advance_to(rest_end(&rig, batch).await);
        assert_eq!(rig.ended(batch).await.account.failed, 1);
        assert!(matches!(
            rig.jobs(batch).await[3].state,
            JobState::Failed {
                error: Error::Refused { .. }
            }
        ));
        rig.assert_saved(&videos);
    }
}

#[tokio::test]
async fn a_refused_listing_goes_on_by_itself() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 100, 0);
    rig.site
        .refuse(Ban::new(Refusal::Status(412)).after(3).for_requests(1));
    let key = rig
        .open(&author.link(), Cached)
        .await
        .unwrap()
        .view
        .author
        .key;
    let state = async || rig.listing(&key).await.view.state;
    eventually("the wait", async || {
        matches!(state().await, ListingState::Waiting { .. }).then_some(())
    })
    .await;
    rig.clock.advance(31 * MINUTE);
    eventually("the end", async || {
        (state().await == ListingState::Complete).then_some(())
    })
    .await;
    assert_eq!(rig.listing(&key).await.rows.len(), 100);
}

#[tokio::test]
async fn other_sites_go_on_during_a_cool_down() {
    let rig = Rig::new().await;
    let (_, batch) = refused_batch(&rig, Ban::new(Refusal::Slider)).await;
    rest_end(&rig, batch).await;
    let served = rig
        .site
        .requests()
        .into_iter()
        .find(|request| request.kind == Kind::Media)
        .unwrap();
    let direct_file = format!("{}{}", rig.site.url(), served.path);
    assert_eq!(rig.get(&direct_file).await.account.saved, 1);
}

#[tokio::test]
async fn a_ban_under_which_pages_still_load_fails_no_job() {
    for has_listed_before in [false, true] {
        let rig = Rig::new().await;
        if has_listed_before {
            let other = rig.site.add_author("别人", 1, 0);
            rig.list(&other.link(), Cached).await;
        }
        let author = rig.site.add_author("作者", 3, 0);
        rig.site.refuse(Refusal::Errno);
        let batch = rig.order(&author.link(), |_| ()).await;
        let mut until = rest_end(&rig, batch).await;
        for _ in 0..3 {
            rig.clock.advance_to(until);
            until = rest_end(&rig, batch).await;
        }
        rig.site.lift();
        rig.clock.advance_to(until);
        assert_eq!(rig.ended(batch).await.problems, []);
        rig.assert_saved(&author.videos());
    }
}

/// Sits out each cool-down until the batch ends, and counts them.
async fn cool_downs_until_ended(rig: &Rig, batch: u64) -> usize {
    let mut count = 0;
    let has_ended = async || {
        match rig.batch(batch).await.state {
            BatchState::Held {
                cause: Error::Resting { until, .. },
            } if until > rig.clock.now() => {
                count += 1;
                assert!(count < 10, "the cool-downs never end");
                rig.clock.advance_to(until);
            }
            BatchState::Ended => return Some(()),
            _ => {}
        }
        None
    };
    eventually("the batch to end", has_ended).await;
    count
}

#[tokio::test]
async fn the_trial_fetches_the_cookie_whose_renewal_was_refused() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 2, 0);
    rig.list(&author.link(), Cached).await;
    rig.site.expire_cookies();
    rig.site
        .refuse(Ban::new(Refusal::Status(403)).after(1).for_requests(1));
    let batch = rig.order(&author.link(), |_| ()).await;
    assert_eq!(cool_downs_until_ended(&rig, batch).await, 1);
    rig.assert_saved(&author.videos());
}

#[tokio::test]
async fn a_cookie_that_expires_during_a_cool_down_does_not_make_it_endless() {
    let rig = Rig::new().await;
    let (author, batch) = refused_batch(&rig, Ban::new(Refusal::Slider)).await;
    rest_end(&rig, batch).await;
    rig.site.lift();
    rig.site.expire_cookies();
    cool_downs_until_ended(&rig, batch).await;
    rig.assert_saved(&author.videos());
}

#[tokio::test]
async fn a_video_that_is_always_refused_fails_in_the_end_even_if_nothing_else_was_ever_asked() {
    for refusal in [Refusal::Status(403), Refusal::Errno] {
        let rig = Rig::new().await;
        let cursed = rig.site.add_author("作者", 1, 0).videos().remove(0);
        rig.site.edit(&cursed.id, |video| {
            video.fault = Some(VideoFault::Refused(refusal))
        });
        let batch = rig.order(&cursed.link, |_| ()).await;
        cool_downs_until_ended(&rig, batch).await;
        assert_eq!(rig.batch(batch).await.account.failed, 1);
    }
}
