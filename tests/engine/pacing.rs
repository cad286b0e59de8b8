use reelkeep::{
    Clock,
    api::{Freshness::*, Request},
};
use reelkeep_site::{Ban, Kind, Refusal, RouteFault};

use super::{HOUR, gaps};
use crate::support::{Rig, eventually};

#[tokio::test]
async fn the_gap_holds_across_authors_jobs_redirects_retries_and_restarts() {
    let mut rig = Rig::new().await;
    let [one, other] = ["甲", "乙"].map(|name| rig.site.add_author(name, 25, 3));
    let batch = rig.order(&one.link(), |_| ()).await;
    rig.list(&rig.site.short_link(&other.link()), Cached).await;
    rig.ended(batch).await;
    rig.restart().await;
    rig.site.break_route(Kind::Video, RouteFault::Failing);
    assert_eq!(rig.get(&other.videos()[0].link).await.account.failed, 1);
    let gaps = gaps(&rig);
    assert!(
        gaps.len() > 35 && gaps.iter().all(|&gap| gap == 3.0),
        "{gaps:?}"
    );
}

#[tokio::test]
async fn a_batch_costs_one_site_request_a_video_and_no_idle_slot() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 0, 40);
    rig.list(&author.link(), Cached).await;
    rig.site.clear_requests();
    let began = rig.clock.now();
    assert_eq!(rig.get(&author.link()).await.account.saved, 40);
    assert_eq!(rig.site.site_requests().len(), 40);
    assert_eq!(rig.clock.now().duration_since(began).as_secs(), 40 * 3);
}

#[tokio::test]
async fn downloads_start_while_the_listing_goes_on_and_neither_starves() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 216, 0);
    rig.get(&author.link()).await;
    let kinds: Vec<_> = rig
        .site
        .site_requests()
        .iter()
        .map(|request| request.kind)
        .collect();
    let first_video = kinds.iter().position(|&kind| kind == Kind::Video).unwrap();
    let last_page = kinds.iter().rposition(|&kind| kind == Kind::List).unwrap();
    assert!(first_video < last_page && last_page < 100, "{kinds:?}");
}

#[tokio::test]
async fn what_the_person_asks_for_goes_before_queued_downloads_and_only_once() {
    let rig = Rig::new().await;
    let [busy, asked] = ["甲", "乙"].map(|name| rig.site.add_author(name, 10, 0));
    rig.list(&busy.link(), Cached).await;
    rig.site.break_route(Kind::Video, RouteFault::Held);
    let batch = rig.order(&busy.link(), |_| ()).await;
    eventually("a request in flight", async || {
        (rig.site.count(Kind::Video) == 1).then_some(())
    })
    .await;
    let video = asked
        .videos()
        .into_iter()
        .find(|video| video.names_author)
        .unwrap();
    let open = || {
        rig.send(Request::Open {
            link: video.link.clone(),
            freshness: Cached,
        })
    };
    let (first, second, ()) =
        tokio::join!(open(), open(), async { rig.site.mend_route(Kind::Video) });
    assert!(first.is_ok() && second.is_ok());
    rig.ended(batch).await;
    let resolves = rig
        .site
        .site_requests()
        .into_iter()
        .filter(|request| request.kind == Kind::Video);
    let places: Vec<_> = resolves
        .enumerate()
        .filter(|(_, request)| request.video.as_ref() == Some(&video.id))
        .map(|(place, _)| place)
        .collect();
    assert_eq!(places, [1]);
}

#[tokio::test]
async fn a_request_that_is_given_up_costs_no_slot() {
    let rig = Rig::new().await;
    let videos = rig.site.add_author("作者", 3, 0).videos();
    rig.get(&videos[0].link).await;
    {
        let open = std::pin::pin!(rig.send(Request::Open {
            link: videos[1].link.clone(),
            freshness: Cached
        }));
        assert!(futures_util::poll!(open).is_pending());
    }
    rig.get(&videos[2].link).await;
    assert!(
        rig.site
            .requests()
            .iter()
            .all(|request| request.video.as_ref() != Some(&videos[1].id))
    );
    assert!(gaps(&rig).iter().all(|&gap| gap == 3.0));
}

#[tokio::test]
async fn two_thousand_videos_earn_no_ban_and_all_arrive_once_through_a_forced_one() {
    let rig = Rig::new().await;
    rig.site.set(|behaviour| {
        (behaviour.min_gap, behaviour.media_size) = (std::time::Duration::from_secs(3), 0)
    });
    let author = rig.site.add_author("作者", 1600, 400);
    rig.site.refuse(Ban::new(Refusal::Errno).after(1200));
    let batch = rig.order(&author.link(), |_| ()).await;
    rig.held(batch).await;
    rig.site.lift();
    rig.clock.advance(HOUR);
    assert_eq!(rig.ended(batch).await.account.saved, 2000);
    rig.assert_saved(&author.videos());
    assert_eq!(rig.site.burst_bans(), 0);
}
