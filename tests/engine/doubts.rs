//! Lists that do not add up to what the site states.

use reelkeep::{
    Error,
    api::{Freshness::*, ListingState},
};
use reelkeep_site::VideoFault;

use super::listed_keys;
use crate::support::Rig;

fn doubtful(listed: u64, stated: u64) -> ListingState {
    ListingState::Failed {
        error: Error::DoubtfulListing {
            listed,
            stated: Some(stated),
        },
    }
}

#[tokio::test]
async fn a_repeating_cursor_stops_the_listing_and_keeps_its_rows() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 80, 0);
    rig.site
        .set(|behaviour| behaviour.cursor_repeats_after = Some(50));
    let listing = rig.list(&author.link(), Cached).await;
    assert_eq!(
        (listing.view.state, listing.rows.len()),
        (doubtful(76, 80), 76)
    );
    assert_eq!(rig.site.site_requests().len(), 5);
}

#[tokio::test]
async fn a_few_less_than_stated_is_complete_with_both_numbers() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 200, 30);
    author.state_count(235);
    let view = rig.list(&author.link(), Cached).await.view;
    assert_eq!(
        (view.state, view.listed, view.author.stated),
        (ListingState::Complete, 230, Some(235))
    );
}

#[tokio::test]
async fn far_less_than_stated_is_doubtful_until_it_comes_twice() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 50, 0);
    author.state_count(100);
    assert_eq!(
        rig.list(&author.link(), Cached).await.view.state,
        doubtful(50, 100)
    );
    let first = rig.site.site_requests().len();
    assert_eq!(
        rig.list(&author.link(), Cached).await.view.state,
        ListingState::Complete
    );
    assert_eq!(
        rig.site.site_requests().len(),
        2 * first,
        "everything is read once more"
    );
    assert_eq!(
        rig.list(&author.link(), Refresh).await.view.state,
        ListingState::Complete
    );
}

#[tokio::test]
async fn a_silent_block_is_doubtful_every_time_starts_no_cool_down_and_removes_nothing() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 50, 5);
    rig.list(&author.link(), Cached).await;
    rig.site
        .set(|behaviour| behaviour.lists_end_after = Some(0));
    for _ in 0..3 {
        let listing = rig.list(&author.link(), Refresh).await;
        assert!(
            matches!(
                listing.view.state,
                ListingState::Failed {
                    error: Error::DoubtfulListing { .. }
                }
            ),
            "{:?}",
            listing.view
        );
        assert_eq!(listed_keys(&listing).len(), 55);
    }
    assert_eq!(rig.status().await.holds, []);
    rig.site.set(|behaviour| behaviour.lists_end_after = None);
    assert_eq!(
        rig.list(&author.link(), Cached).await.view.state,
        ListingState::Complete
    );
}

#[tokio::test]
async fn a_malformed_item_is_counted_and_the_rest_go_on() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 60, 0);
    rig.site.edit(&author.videos()[30].id, |video| {
        video.fault = Some(VideoFault::Malformed)
    });
    let view = rig.list(&author.link(), Cached).await.view;
    assert_eq!(
        (view.state, view.listed, view.unreadable),
        (ListingState::Complete, 59, 1)
    );
}
