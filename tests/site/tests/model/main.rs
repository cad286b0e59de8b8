//! The stand-in keeps the promises that other tests lean on.

mod client;
mod control;
mod lists;
mod media;
mod refusals;
