//! The Reelkeep engine: a creator's link goes in, and whole files come out, each once.
//!
//! Front ends hold an [`Engine`], send it [`api::Request`]s and listen for [`api::Event`]s.
//! `docs/architecture.md` maps the inside.

pub mod api;
mod catalog;
mod clock;
mod context;
mod doctor;
mod engine;
mod events;
mod files;
mod following;
mod library;
pub mod model;
mod net;
mod output;
mod queue;
pub mod settings;
pub mod sheet;
mod source;
mod store;
mod transfer;
mod workers;

pub use clock::Clock;
pub use engine::Engine;
pub use model::{Error, Result};
