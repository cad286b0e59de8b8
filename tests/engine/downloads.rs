use std::fs;

use reelkeep::{
    Error,
    api::{Action, BatchView, Event, Freshness::*, JobState, Mark, Order, Request, Target},
    model::{Quality, Sort},
};
use reelkeep_site::{Kind, RouteFault, VideoFault};

use super::HOUR;
use crate::support::{Rig, eventually, key_of};

#[tokio::test]
async fn picked_videos_arrive_in_the_chosen_quality_with_one_ending() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("围棋课堂", 30, 0);
    let listing = rig.list(&author.link(), Cached).await;
    let picked = [20, 3, 11].map(|index| author.videos()[index].clone());
    let mut order = Box::<Order>::default();
    order.videos = picked.iter().map(key_of).collect();
    (order.author, order.quality) = (Some(listing.view.author.key), Some(Quality::AtMost(720)));
    let mut events = rig.events();
    let batch = rig
        .call::<Box<BatchView>>(Request::Download { order })
        .await
        .unwrap();
    let account = rig.ended(batch.id).await.account;
    assert_eq!(
        (account.saved, account.stated, account.listed),
        (3, Some(30), Some(30))
    );

    for video in &picked {
        let day = video
            .published
            .to_zoned(jiff::tz::offset(8).to_time_zone())
            .date();
        let file = rig
            .output()
            .join(format!("围棋课堂/{day} {} [{}].mp4", video.title, video.id));
        assert!(fs::read(&file).unwrap() == rig.site.media_at(&video.id, 720));
        assert_eq!(
            jiff::Timestamp::try_from(file.metadata().unwrap().modified().unwrap())
                .unwrap()
                .as_second(),
            video.published.as_second()
        );
    }
    let resolved: Vec<_> = rig
        .site
        .site_requests()
        .into_iter()
        .filter_map(|request| request.video)
        .collect();
    assert_eq!(resolved, picked.map(|video| video.id), "in the order given");
    let endings = std::iter::from_fn(|| events.try_recv().ok())
        .filter(|event| matches!(event, Event::BatchEnded { .. }));
    assert_eq!(endings.count(), 1);
    let rows = rig.open(&author.link(), Cached).await.unwrap().rows;
    assert_eq!(
        rows.iter()
            .filter(|row| row.mark == Mark::Downloaded)
            .count(),
        3
    );
}

#[tokio::test]
async fn nothing_downloads_again_after_a_rename_a_new_template_or_a_cleared_list() {
    let mut rig = Rig::new().await;
    let author = rig.site.add_author("旧名字", 5, 0);
    rig.get(&author.link()).await;
    rig.control(Target::All, Action::Clear).await;
    rig.restart().await;
    author.rename("新名字");
    author.publish(1);
    rig.clock.advance(20 * HOUR);
    let batch = rig
        .order(&author.link(), |order| {
            order.template = Some("{author}/{title} [{id}].{ext}".into())
        })
        .await;
    let account = rig.ended(batch).await.account;
    assert_eq!(
        (account.saved, account.skipped, rig.site.count(Kind::Media)),
        (1, 5, 6)
    );
    rig.assert_saved(&author.videos());
    assert!(rig.files().keys().all(|path| path.starts_with("旧名字/")));
}

#[tokio::test]
async fn videos_already_had_are_counted_at_once_and_never_wait_their_turn() {
    let rig = Rig::with(&[("jobs", "1")]).await;
    let author = rig.site.add_author("作者", 5, 0);
    rig.get(&author.link()).await;
    let (name, value) = ("reserve".into(), Some("900 TB".into()));
    rig.send(Request::SetSetting { name, value }).await.unwrap();
    author.publish(1);
    rig.clock.advance(20 * HOUR);
    let batch = rig.order(&author.link(), |_| ()).await;
    rig.held(batch).await;
    // The listing may still be adding jobs when the first one is held.
    let all_queued =
        async || Some(rig.batch(batch).await.account).filter(|it| it.skipped + it.pending == 6);
    let account = eventually("all six jobs", all_queued).await;
    assert_eq!((account.skipped, account.pending), (5, 1));
}

#[tokio::test]
async fn again_downloads_a_second_copy_and_overwrites_nothing() {
    let rig = Rig::new().await;
    let video = rig.site.add_author("作者", 1, 0).videos().remove(0);
    rig.get(&video.link).await;
    let old = rig.site.media(&video.id);
    rig.site.edit(&video.id, |video| video.revision += 1);
    assert_eq!(
        rig.ended(rig.order(&video.link, |order| order.again = true).await)
            .await
            .account
            .saved,
        1
    );
    let contents: Vec<_> = rig.files().into_values().collect();
    assert!(
        contents.len() == 2
            && contents.contains(&old)
            && contents.contains(&rig.site.media(&video.id))
    );
}

#[tokio::test]
async fn a_video_in_two_batches_is_downloaded_once() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 2, 0);
    let batches = [
        rig.order(&author.link(), |_| ()).await,
        rig.order(&author.link(), |_| ()).await,
    ];
    let (one, other) = (
        rig.ended(batches[0]).await.account,
        rig.ended(batches[1]).await.account,
    );
    assert_eq!(
        (
            one.saved + other.saved,
            one.skipped + other.skipped,
            rig.site.count(Kind::Media)
        ),
        (2, 2, 2)
    );
    rig.assert_saved(&author.videos());
}

#[tokio::test]
async fn videos_with_one_title_are_all_saved_beside_a_file_of_the_users() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 3, 0);
    for (video, title) in author.videos().iter().zip(["Lesson", "LESSON", "Lesson"]) {
        rig.site.edit(&video.id, |video| video.title = title.into());
    }
    fs::create_dir(rig.output()).unwrap();
    fs::write(rig.output().join("Lesson.mp4"), "mine").unwrap();
    rig.ended(
        rig.order(&author.link(), |order| {
            order.template = Some("{title}.{ext}".into())
        })
        .await,
    )
    .await;
    let files = rig.files();
    assert_eq!((files.len(), &files["Lesson.mp4"][..]), (4, &b"mine"[..]));
    assert!(author.videos().iter().all(|video| {
        files
            .values()
            .any(|content| *content == rig.site.media(&video.id))
    }));
}

#[tokio::test]
async fn the_account_tells_each_kind_of_failure_and_retry_leaves_out_the_hopeless() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 8, 0);
    let videos = author.videos();
    rig.get(&videos[0].link).await;
    rig.site.edit(&videos[1].id, |video| video.paid = true);
    for (video, fault) in videos[2..].iter().zip([
        VideoFault::Gone,
        VideoFault::MediaMissing,
        VideoFault::MediaHtml,
    ]) {
        rig.site.edit(&video.id, |video| video.fault = Some(fault));
    }
    let batch = rig.get(&author.link()).await;
    let account = &batch.account;
    assert_eq!(
        (account.stated, account.listed, account.total),
        (Some(8), Some(8), 8)
    );
    assert_eq!(
        [
            account.saved,
            account.skipped,
            account.paid,
            account.removed,
            account.failed
        ],
        [3, 1, 1, 1, 2]
    );
    assert_eq!(rig.files().len(), 4, "a failure leaves nothing behind");

    videos
        .iter()
        .for_each(|video| rig.site.edit(&video.id, |video| video.fault = None));
    rig.control(Target::All, Action::Retry).await;
    let account = rig.ended(batch.id).await.account;
    assert_eq!(
        [account.saved, account.paid, account.removed, account.failed],
        [5, 1, 1, 0]
    );
    let removed = &rig.jobs(batch.id).await[2];
    assert_eq!(
        removed.state,
        JobState::Failed {
            error: Error::Removed
        }
    );
    rig.control(Target::Job(removed.id), Action::Retry).await;
    assert_eq!(rig.ended(batch.id).await.account.saved, 6);
}

#[tokio::test]
async fn a_limit_takes_the_newest_not_yet_downloaded_and_reads_only_the_pages_for_that() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 600, 200);
    for taken in [5, 10] {
        let batch = rig
            .ended(
                rig.order(&author.link(), |order| order.limit = Some(5))
                    .await,
            )
            .await;
        assert_eq!((batch.account.total, batch.problems), (5, vec![]));
        rig.assert_saved(&author.videos()[..taken]);
    }
    assert_eq!(
        rig.site.count(Kind::AuthorPage) + rig.site.count(Kind::List),
        2
    );
}

#[tokio::test]
async fn filters_choose_videos_and_since_stops_the_listing() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 300, 0);
    let videos = author.videos();
    for index in [2, 30, 200] {
        rig.site
            .edit(&videos[index].id, |video| video.title = "Go 死活题".into());
    }
    let since = videos[50]
        .published
        .to_zoned(jiff::tz::TimeZone::UTC)
        .date();
    let batch = rig
        .order(&author.link(), |order| {
            (order.filter.text, order.filter.since) = (Some("go 死活".into()), Some(since))
        })
        .await;
    rig.ended(batch).await;
    rig.assert_saved(&[videos[2].clone(), videos[30].clone()]);
    assert!(rig.site.count(Kind::List) <= 4);
}

#[tokio::test]
async fn a_course_is_numbered_in_title_order_and_later_lessons_continue_the_numbers() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 4, 0);
    let get_in_order = async || {
        let adjust = |order: &mut Order| {
            (order.number, order.sort, order.template) =
                (true, Some(Sort::Title), Some("{title}.{ext}".into()));
            order.freshness = Refresh;
        };
        rig.ended(rig.order(&author.link(), adjust).await).await
    };
    for (video, title) in
        author
            .videos()
            .iter()
            .zip(["第2课", "第十二课 下", "第10课", "第十二课 上"])
    {
        rig.site.edit(&video.id, |video| video.title = title.into());
    }
    get_in_order().await;
    rig.site.edit(&author.publish(1)[0].id, |video| {
        video.title = "第13课".into()
    });
    get_in_order().await;
    let names: Vec<_> = rig.files().into_keys().collect();
    assert_eq!(
        names,
        [
            "001 第2课.mp4",
            "002 第10课.mp4",
            "003 第十二课 上.mp4",
            "004 第十二课 下.mp4",
            "005 第13课.mp4"
        ]
    );
}

#[tokio::test]
async fn one_bad_link_or_doubtful_listing_does_not_stop_the_others() {
    let rig = Rig::new().await;
    let [doubtful, other] = ["甲", "乙"].map(|name| rig.site.add_author(name, 3, 0));
    doubtful.state_count(50);
    let batch = rig
        .order("1234567890123456", |order| {
            order
                .links
                .extend([doubtful.link(), other.videos()[0].link.clone()])
        })
        .await;
    let batch = rig.ended(batch).await;
    let errors: Vec<_> = batch
        .problems
        .into_iter()
        .map(|problem| problem.error)
        .collect();
    assert_eq!(
        errors,
        [
            Error::UnknownAuthor,
            Error::DoubtfulListing {
                listed: 3,
                stated: Some(50)
            }
        ]
    );
    assert_eq!(batch.account.saved, 4);
}

#[tokio::test]
async fn a_course_whose_listing_broke_off_is_numbered_only_once_it_is_whole() {
    let rig = Rig::new().await;
    let author = rig.site.add_author("作者", 20, 0);
    rig.site.break_route(Kind::List, RouteFault::Failing);
    let batch = rig.order(&author.link(), |order| order.number = true).await;
    assert_eq!(rig.ended(batch).await.problems.len(), 1);

    rig.site.mend_route(Kind::List);
    rig.control(Target::Batch(batch), Action::Retry).await;
    rig.ended(batch).await;
    rig.assert_saved(&author.videos());
    for (path, video) in rig.files().keys().zip(author.videos().iter().rev()) {
        assert!(path.contains(&video.id), "{path} is out of order");
    }
}
