//! The one facade: requests in, events out.

mod local;
mod lock;

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedReceiver;

use self::{local::Local, lock::HomeLock};
use crate::{
    api::{Event, Reply, Request},
    model::{Error, Result},
    settings::{Config, Options},
};

/// A handle on the engine of one home. Clones share it.
#[derive(Clone)]
pub struct Engine(Arc<Owner>);

struct Owner {
    local: Arc<Local>,
    warnings: Vec<String>,
    lock: Mutex<Option<HomeLock>>,
}

impl Engine {
    /// Starts the home's engine. Nothing runs until it is asked for.
    pub async fn start(options: Options) -> Result<Self> {
        let home = options.find_home()?;
        let config = Config::load(&home, &options)?;
        let lock = HomeLock::try_take(&home)?.ok_or_else(|| Error::HomeInUse {
            home: home.data.clone(),
        })?;
        Ok(Self(Arc::new(Owner {
            warnings: config.warnings().into(),
            local: Local::start(&home, config, options.clock).await?,
            lock: Mutex::new(Some(lock)),
        })))
    }

    /// Asks for something. Dropping the future cancels an `Open`, `Sync`, `Doctor` or `Work`.
    pub async fn send(&self, request: Request) -> Result<Reply> {
        self.0.local.handle(request).await
    }

    /// Like [`send`](Self::send), for the type that the request's reply holds.
    ///
    /// # Panics
    /// If `T` is not the type that the request's documentation names.
    pub async fn call<T: TryFrom<Reply>>(&self, request: Request) -> Result<T> {
        let reply = T::try_from(self.send(request).await?).ok();
        Ok(reply.unwrap_or_else(|| panic!("the reply is no {}", std::any::type_name::<T>())))
    }

    /// Everything that happens from now on.
    pub fn events(&self) -> UnboundedReceiver<Event> {
        self.0.local.subscribe()
    }

    /// Settings that were given and are not in effect, each as a sentence.
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    /// Leaves all work resumable and lets go of the home.
    pub async fn shutdown(&self) {
        self.0.local.shutdown().await;
        self.0.lock.lock().take();
    }
}
