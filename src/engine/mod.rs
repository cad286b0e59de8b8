//! The one facade: requests in, events out.
//!
//! A home has one engine, because its database allows one process and its sites one pace.
//! Whoever holds the home's lock is the `owner` and runs it (`local`). Anyone else is a `guest`,
//! who reaches it over a `socket`, and takes the lock when the owner goes.

mod claims;
mod connection;
mod guest;
mod host;
mod local;
mod lock;
mod owner;
mod personal;
mod seat;
mod socket;
mod wire;

use std::sync::Arc;

use tokio::sync::mpsc::UnboundedReceiver;

use self::{guest::Guest, owner::Owner, seat::Seat};
use crate::{
    api::{Event, Reply, Request},
    model::Result,
    settings::{Config, Options},
};

/// A handle on the engine of one home, in this process or another. Clones share it.
#[derive(Clone)]
pub struct Engine {
    role: Role,
    warnings: Arc<[String]>,
}

/// What this process began as. A guest stays behind the same handle when it takes over.
#[derive(Clone)]
enum Role {
    Owner(Arc<Owner>),
    Guest(Arc<Guest>),
}

impl Engine {
    /// Starts the home's engine, or joins the one that is running. Nothing runs until asked for.
    pub async fn start(options: Options) -> Result<Self> {
        let home = options.find_home()?;
        let mut warnings = Config::load(&home, &options)?.warnings().to_vec();
        let role = match Seat::find(&home, &options).await? {
            Seat::Owner(owner) => Role::Owner(owner),
            Seat::Guest(socket) => {
                let guest = Guest::new(home, options, socket);
                warnings.extend(guest.ignored_settings().await?);
                Role::Guest(Arc::new(guest))
            }
        };
        Ok(Self {
            role,
            warnings: warnings.into(),
        })
    }

    /// Asks for something. Dropping the future cancels an `Open`, `Sync`, `CopyTo`, `Doctor`
    /// or `Work`.
    pub async fn send(&self, request: Request) -> Result<Reply> {
        match &self.role {
            Role::Owner(owner) => owner.send(request).await,
            Role::Guest(guest) => guest.send(request).await,
        }
    }

    /// Like [`send`](Self::send), for the type that the request's reply holds.
    ///
    /// # Panics
    /// If `T` is not the type that the request's documentation names.
    pub async fn call<T: TryFrom<Reply>>(&self, request: Request) -> Result<T> {
        let reply = T::try_from(self.send(request).await?).ok();
        Ok(reply.unwrap_or_else(|| panic!("the reply is no {}", std::any::type_name::<T>())))
    }

    /// Everything that happens from now on. It ends at shutdown, or if a takeover fails.
    pub fn events(&self) -> UnboundedReceiver<Event> {
        match &self.role {
            Role::Owner(owner) => owner.events(),
            Role::Guest(guest) => guest.events(),
        }
    }

    /// Settings that were given and are not in effect, each as a sentence.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.to_vec()
    }

    /// Whether the work is done in this process, and so ends with it.
    pub fn is_owner(&self) -> bool {
        match &self.role {
            Role::Owner(_) => true,
            Role::Guest(guest) => guest.has_taken_over(),
        }
    }

    /// Stops the work that was started through this handle, and leaves it resumable.
    /// Other processes' work goes on.
    pub async fn shutdown(&self) {
        match &self.role {
            Role::Owner(owner) => owner.shutdown().await,
            Role::Guest(guest) => guest.leave().await,
        }
    }
}
