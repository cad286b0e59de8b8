//! The engine that runs in this process.

use std::sync::Arc;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::{
    api::{Event, Reply, Request},
    clock::Clock,
    model::{Error, Result},
    settings::{Config, Home},
};

pub(crate) struct Local;

impl Local {
    pub async fn start(_: &Home, _: Config, _: Arc<dyn Clock>) -> Result<Arc<Self>> {
        Err(Error::not_found("The engine"))
    }

    pub async fn handle(&self, _: Request) -> Result<Reply> {
        Err(Error::not_found("The engine"))
    }

    pub fn subscribe(&self) -> UnboundedReceiver<Event> {
        unbounded_channel().1
    }

    pub async fn shutdown(&self) {}
}
