//! The engine itself, in the process that holds the home's lock: it wires the parts together and
//! hands each request to one of them.

use std::{sync::Arc, time::Duration};

use tokio::{sync::mpsc::UnboundedReceiver, time::timeout};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    api::{Event, Reply, Request, SettingsView},
    catalog::Catalog,
    clock::Clock,
    context::{Context, blocking, log_failure},
    doctor::{self, Patient},
    following::Following,
    library::{Library, Pictures},
    model::{Error, Result},
    net::{Jar, LocalLedger, Net, Pacer},
    output::{self, Template},
    queue::{Queue, Waiting},
    settings::{Config, Home},
    source::{self, Sources},
    store::{Cache, CacheBackend, NoCache, Store},
    transfer::Transfers,
    workers::{Servers, SharedCache, SharedLedger, Workers},
};

/// A Redis that is out of reach must not hold up the commands that have no use for it.
const RECALL_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) struct Local {
    home: Home,
    config: Arc<Config>,
    context: Arc<Context>,
    catalog: Arc<Catalog>,
    queue: Arc<Queue>,
    following: Arc<Following>,
    workers: Arc<Workers>,
    library: Library,
    pictures: Arc<Pictures>,
}

impl Local {
    /// The caller holds the home's lock. Nothing is requested or downloaded until it is asked for.
    pub async fn start(home: &Home, config: Config, clock: Arc<dyn Clock>) -> Result<Arc<Self>> {
        let config = Arc::new(config);
        match Self::assemble(home, config.clone(), clock.clone()).await {
            // Damage that shows only on reading has flagged the store, so opening it again recovers.
            Err(Error::Store { .. }) => Self::assemble(home, config, clock).await,
            started => started,
        }
    }

    async fn assemble(
        home: &Home,
        config: Arc<Config>,
        clock: Arc<dyn Clock>,
    ) -> Result<Arc<Self>> {
        let settings = config.live();
        let jar = Jar::open(home.data.join("cookies.json"));
        if let Some(file) = &settings.borrow().cookies {
            jar.import(file)?;
        }
        let (data, now) = (home.data.clone(), clock.now());
        let (store, recovery) = blocking(move || Store::open_home(&data, now)).await?;

        let (closing, tasks) = (CancellationToken::new(), TaskTracker::new());
        let servers = Servers::new(settings.clone(), closing.clone(), tasks.clone());
        let ledger = Arc::new(SharedLedger {
            servers: servers.clone(),
            local: LocalLedger {
                store: store.clone(),
                clock: clock.clone(),
                settings: settings.clone(),
            },
        });
        let backend: Arc<dyn CacheBackend> = Arc::new(store.cache.clone());
        let (live, shared) = (settings.clone(), servers.clone());
        let cache = Cache::new(clock.clone(), move || {
            if live.borrow().no_cache {
                Arc::new(NoCache)
            } else {
                SharedCache::on(&shared).unwrap_or_else(|| backend.clone())
            }
        });
        let net = Net::new(
            Pacer::new(clock.clone(), ledger, settings.clone()),
            jar,
            settings.clone(),
            clock.clone(),
            cache.clone(),
            store.clone(),
        );
        let transfers = Arc::new(Transfers::new(net.clone(), settings.clone(), clock.clone()));
        let pictures = Arc::new(Pictures::new(
            home.cache.join("pictures"),
            transfers.clone(),
            settings.clone(),
        ));
        let library = Library::new(store.clone(), clock.clone());
        let context = Arc::new(Context {
            sources: Sources::new(settings.clone()),
            live_settings: settings,
            clock,
            store,
            cache,
            net,
            events: Default::default(),
            closing,
            tasks,
        });

        let waiting = Waiting::default();
        let queued = waiting.clone();
        let catalog = Catalog::new(
            context.clone(),
            Box::new(move |video| queued.contains(video)),
        );
        let queue = Queue::open(
            context.clone(),
            catalog.clone(),
            transfers,
            pictures.clone(),
            waiting,
            recovery,
        )?;
        let following = Following::new(context.clone(), catalog.clone(), queue.clone());
        let workers = Workers::new(
            context.clone(),
            catalog.clone(),
            queue.clone(),
            servers,
            &home.data,
        );
        if let Ok(recalled) = timeout(RECALL_TIMEOUT, context.net.pacer.recall()).await {
            log_failure(recalled);
        }
        context.spawn(context.clone().sweep_cache());
        Ok(Arc::new(Self {
            home: home.clone(),
            config,
            context,
            catalog,
            queue,
            following,
            workers,
            library,
            pictures,
        }))
    }

    pub fn subscribe(&self) -> UnboundedReceiver<Event> {
        self.context.events.subscribe()
    }

    /// Dropping the future gives up a request that is still waiting.
    pub async fn handle(&self, request: Request) -> Result<Reply> {
        let answer = self
            .context
            .closing
            .run_until_cancelled(Box::pin(self.answer(request)));
        self.context
            .tasks
            .track_future(answer)
            .await
            .unwrap_or(Err(Error::Interrupted))
    }

    /// Stops all work where it can be resumed, and writes everything out.
    pub async fn shutdown(&self) {
        let Context {
            closing,
            tasks,
            store,
            clock,
            ..
        } = &*self.context;
        closing.cancel();
        tasks.close();
        tasks.wait().await;
        log_failure(store.flush().await);
        let (store, now) = (store.clone(), clock.now());
        log_failure(blocking(move || store.back_up_if_due(now)).await);
    }

    async fn answer(&self, request: Request) -> Result<Reply> {
        let Self {
            context,
            catalog,
            queue,
            following,
            workers,
            ..
        } = self;
        Ok(match request {
            Request::FindLinks { text } => {
                blocking(move || source::find_links(&text)).await?.into()
            }
            Request::ReadLinks { path } => {
                blocking(move || source::read_links(&path)).await?.into()
            }
            Request::Open { link, freshness } => catalog.open(&link, freshness).await?.into(),
            Request::Listing { author } => Box::new(catalog.listing(&author)?).into(),
            Request::StopListing { author } => {
                catalog.stop_listing(&author);
                Reply::Done(())
            }
            Request::Describe { author, video } => {
                Box::new(catalog.describe_row(&author, &video).await?).into()
            }
            Request::RecentAuthors => catalog.recent_authors()?.into(),
            Request::Picture { url } => self.pictures.get(&url).await?.into(),

            Request::Download { order } => Box::new(queue.download(*order).await?).into(),
            Request::Batches => queue.batches().into(),
            Request::Jobs {
                batch,
                offset,
                limit,
            } => queue.jobs(batch, offset, limit)?.into(),
            Request::Control { target, action } => queue.control(target, action).await?.into(),
            Request::Status => queue.status().into(),
            Request::EndRest => queue.end_rests().await?.into(),
            Request::AcceptCookies { url, cookies } => {
                context.net.jar.accept(&url, &cookies);
                Reply::Done(())
            }
            Request::FreeSpace { folder } => {
                blocking(move || output::free_space(&folder)).await?.into()
            }

            Request::Follow { link, options } => {
                Box::new(following.follow(&link, *options).await?).into()
            }
            Request::Unfollow { link } => Box::new(following.unfollow(&link).await?).into(),
            Request::Follows => following.views()?.into(),
            Request::Sync { author } => following.sync(author).await?.into(),
            Request::Watch => {
                following.watch();
                Reply::Done(())
            }
            Request::MarkSeen { author } => following.mark_seen(&author)?.into(),

            Request::Library { query } => {
                self.in_library(move |library| library.page(&query)).await?
            }
            Request::Locate { video } => {
                self.in_library(move |library| library.locate(&video))
                    .await?
            }
            Request::CopyTo { videos, folder } => {
                let (stop, events) = (context.closing.child_token(), context.events.clone());
                let _stops_when_given_up = stop.clone().drop_guard();
                let report = move |progress| events.send(Event::Copying { progress });
                self.in_library(move |library| library.copy_to(&videos, &folder, &stop, report))
                    .await?
            }
            Request::Relink { folder } => {
                self.in_library(move |library| library.relink(&folder))
                    .await?
            }
            Request::Adopt { folder } => {
                self.in_library(move |library| library.adopt(&folder))
                    .await?
            }
            Request::WritePlaylist { videos, path } => {
                self.in_library(move |library| library.write_playlist(&videos, &path))
                    .await?
            }
            Request::WriteSheet { videos, path } => {
                self.in_library(move |library| library.write_sheet(&videos, &path))
                    .await?
            }
            Request::Stats => self.in_library(|library| library.stats()).await?,
            Request::Export { path, format } => {
                self.in_library(move |library| library.export(&path, format))
                    .await?
            }
            Request::Import { path, format } => {
                let tally = self
                    .in_library(move |library| library.import(&path, format))
                    .await?;
                queue.reload()?;
                following.announce()?;
                tally
            }
            Request::ClearCache => {
                let pictures = self.pictures.clone();
                blocking(move || pictures.clear()).await?;
                catalog.clear().await?.into()
            }

            Request::Settings => Box::new(self.config.view()).into(),
            Request::SetSetting { name, value } => self.set(&name, value.as_deref())?.into(),
            Request::PreviewName { template } => Template::parse(&template)?.preview().into(),
            Request::Doctor { link, report } => {
                let Context {
                    store,
                    net,
                    sources,
                    ..
                } = &**context;
                let patient = Patient {
                    home: &self.home,
                    settings: &context.settings(),
                    store,
                    net,
                    sources,
                };
                doctor::examine(patient, link.as_deref(), report.as_deref())
                    .await?
                    .into()
            }

            Request::HandOff { order } => workers.hand_off(*order).await?.into(),
            Request::Work { options } => workers.work(options).await?.into(),
            Request::WorkerStats => workers.stats().await?.into(),
            Request::RetrySetAside => workers.retry_set_aside().await?.into(),
        })
    }

    async fn in_library<T: Into<Reply> + Send + 'static>(
        &self,
        work: impl FnOnce(Library) -> Result<T> + Send + 'static,
    ) -> Result<Reply> {
        // Blocking work outlives a request that is given up, and shutdown must wait for it.
        let (library, task) = (self.library.clone(), self.context.tasks.token());
        let work = move || {
            let _task = task;
            work(library)
        };
        blocking(work).await.map(Into::into)
    }

    fn set(&self, name: &str, value: Option<&str>) -> Result<Box<SettingsView>> {
        let before = self.context.settings().cookies.clone();
        self.config.set(name, value)?;
        let jar = &self.context.net.jar;
        match &self.context.settings().cookies {
            _ if name != "cookies" => {}
            None => jar.forget_imported(),
            Some(file) => {
                // A file that cannot be read must not be saved, or the next start would fail on it.
                if let Err(error) = jar.import(file) {
                    let before = before.as_deref().and_then(|path| path.to_str());
                    self.config.set(name, before)?;
                    return Err(error);
                }
            }
        }
        let settings = Box::new(self.config.view());
        self.context.events.send(Event::Settings {
            settings: settings.clone(),
        });
        Ok(settings)
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        self.context.closing.cancel();
    }
}
