use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::api::Event;

/// Hands every event to every subscriber. Nothing is dropped: a lost row or ending would show.
#[derive(Clone, Default)]
pub(crate) struct Events(Arc<Mutex<Vec<UnboundedSender<Event>>>>);

impl Events {
    pub fn subscribe(&self) -> UnboundedReceiver<Event> {
        let (sender, receiver) = unbounded_channel();
        self.0.lock().push(sender);
        receiver
    }

    /// Ends every subscription so far.
    pub fn end(&self) {
        self.0.lock().clear();
    }

    pub fn send(&self, event: Event) {
        self.0
            .lock()
            .retain(|subscriber| subscriber.send(event.clone()).is_ok());
    }
}
