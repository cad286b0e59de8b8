//! One set of settings for the window and the command line.

mod home;
mod values;

pub(crate) use home::Home;
pub(crate) use values::LiveSettings;
pub use values::{Language, Settings, Theme};
