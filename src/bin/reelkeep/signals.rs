use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c};

/// The ways in which a person or a service manager asks the program to stop.
#[cfg(unix)]
pub struct Interrupts(Signal, Signal);
/// The ways in which a person or a service manager asks the program to stop.
#[cfg(windows)]
pub struct Interrupts(CtrlC, CtrlBreak);

impl Interrupts {
    #[cfg(unix)]
    pub fn listen() -> io::Result<Self> {
        Ok(Self(
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        ))
    }

    #[cfg(windows)]
    pub fn listen() -> io::Result<Self> {
        Ok(Self(ctrl_c()?, ctrl_break()?))
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}
