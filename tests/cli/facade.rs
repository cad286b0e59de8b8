//! A guest as the window is one: through the public `Engine`, here on a real socket too.

use reelkeep::{
    Engine, Error,
    api::{BatchState, BatchView, Event, Freshness, Order, Request, SettingsView},
    settings::Options,
};
use reelkeep_site::{Kind, RouteFault};
use tokio::task::block_in_place;

use super::shell::{Shell, until};

fn options(shell: &Shell) -> Options {
    Options::default()
        .home(shell.path("home"))
        .set("output", shell.path("videos").to_str().unwrap())
        .set("haokan_url", shell.site.url())
        .set("delay", "0")
        .set("reserve", "0")
        .set("proxy", "none")
}

async fn owner_and_guest(shell: &Shell) -> (Engine, Engine) {
    let owner = Engine::start(options(shell)).await.unwrap();
    let guest = Engine::start(options(shell)).await.unwrap();
    assert!(owner.is_owner() && !guest.is_owner());
    (owner, guest)
}

fn open(link: String) -> Request {
    Request::Open {
        link,
        freshness: Freshness::Cached,
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dropped_call_is_cancelled_at_the_owner() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 1, 0);
    let (owner, guest) = owner_and_guest(&shell).await;
    shell.site.break_route(Kind::AuthorPage, RouteFault::Held);
    let (caller, request) = (guest.clone(), open(author.link()));
    let call = tokio::spawn(async move { caller.send(request).await });
    block_in_place(|| {
        until("the page is asked for", || {
            shell.site.count(Kind::AuthorPage) == 1
        })
    });
    call.abort();

    // The held request has the site's turn, so this is answered only if that one was given up.
    // Otherwise it would wait for the request's timeout, and the page would be asked for again.
    let video = guest.send(open(author.videos()[0].link.clone()));
    tokio::time::timeout(std::time::Duration::from_secs(50), video)
        .await
        .unwrap()
        .unwrap();
    assert_eq!(shell.site.count(Kind::AuthorPage), 1);
    guest.shutdown().await;
    owner.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guest_takes_over_and_says_so_with_its_batch_running() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 2, 0);
    let (owner, guest) = owner_and_guest(&shell).await;
    let mut events = guest.events();
    shell.site.set(|site| site.stall_after = Some(0));
    let mut order = Box::<Order>::default();
    order.links = vec![author.link()];
    guest.send(Request::Download { order }).await.unwrap();

    owner.shutdown().await;
    while !matches!(events.recv().await.unwrap(), Event::Reconnected) {}
    assert!(guest.is_owner());
    let batches: Vec<BatchView> = guest.call(Request::Batches).await.unwrap();
    assert_eq!(
        Vec::from_iter(batches.into_iter().map(|batch| batch.state)),
        [BatchState::Running]
    );

    shell.let_transfers_run();
    while !matches!(events.recv().await.unwrap(), Event::BatchEnded { .. }) {}
    shell.assert_holds("videos", &author.videos());
    guest.shutdown().await;
    assert_eq!(
        guest.send(Request::Status).await.unwrap_err(),
        Error::Interrupted
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guest_sees_its_own_folder_and_the_engines_pace() {
    let shell = Shell::new();
    let owner = Engine::start(options(&shell).set("quality", "360"))
        .await
        .unwrap();
    let folder = shell.path("mine");
    let own = options(&shell)
        .set("output", folder.to_str().unwrap())
        .set("delay", "9");
    let guest = Engine::start(own).await.unwrap();

    let request = Request::SetSetting {
        name: "quality".into(),
        value: Some("720".into()),
    };
    let view: Box<SettingsView> = guest.call(request).await.unwrap();
    assert_eq!((view.values.output, view.values.delay), (folder, 0.0));
    assert_eq!(view.values.quality.to_string(), "720");
    assert!(!view.overridden.contains(&"quality".into()));
    assert_eq!(guest.warnings().len(), 1);
    guest.shutdown().await;
    owner.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guests_sync_leaves_running_what_the_owners_check_began() {
    let shell = Shell::new();
    let author = shell.site.add_author("Ann", 1, 0);
    let (owner, guest) = owner_and_guest(&shell).await;
    let (link, options) = (author.link(), Box::default());
    owner.send(Request::Follow { link, options }).await.unwrap();
    author.publish(1);
    shell.site.set(|site| site.stall_after = Some(0));
    for engine in [&owner, &guest] {
        engine.send(Request::Sync { author: None }).await.unwrap();
    }

    guest.shutdown().await;
    let batches: Vec<BatchView> = owner.call(Request::Batches).await.unwrap();
    assert_eq!(batches[0].state, BatchState::Running);
    owner.shutdown().await;
}
