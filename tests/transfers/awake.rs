//! Keeping the machine awake, as seen by a stand-in for logind on a bus of its own.

use std::{
    io::{ErrorKind, Read},
    os::{fd::OwnedFd, unix::net::UnixStream},
    process::Command,
    sync::mpsc::{Sender, channel},
};

use crate::support::{
    PATIENCE,
    shell::{Process, Shell, until},
};

/// Passes on each lock's kind, and a socket that closes when the lock is let go.
struct Logind(Sender<(String, UnixStream)>);

#[zbus::interface(name = "org.freedesktop.login1.Manager")]
impl Logind {
    fn inhibit(&self, what: &str, who: &str, why: &str, mode: &str) -> zbus::zvariant::OwnedFd {
        let (ours, theirs) = UnixStream::pair().unwrap();
        let lock = format!("{who} will {mode} {what}: {why}");
        self.0.send((lock, ours)).unwrap();
        OwnedFd::from(theirs).into()
    }
}

#[test]
fn the_machine_is_kept_awake_while_there_is_work_and_no_longer() {
    let shell = Shell::new();
    let address = format!("unix:path={}", shell.path("bus").display());
    let options = ["--session", "--print-address", "--address", &address];
    let bus = Process::spawn(Command::new("dbus-daemon").args(options));
    until("the bus listens", || !bus.out().is_empty());
    let (sender, locks) = channel();
    let _logind = zbus::blocking::connection::Builder::address(&*address)
        .and_then(|it| it.name("org.freedesktop.login1"))
        .and_then(|it| it.serve_at("/org/freedesktop/login1", Logind(sender)))
        .and_then(|it| it.build())
        .unwrap();

    let video = shell.site.add_author("作者", 1, 0).videos().remove(0);
    shell.site.set(|site| site.stall_after = Some(10_000));
    let mut get = shell.command(&["get", &video.link]);
    let mut get = Process::spawn(get.env("DBUS_SYSTEM_BUS_ADDRESS", &address));
    let (lock, mut held) = locks.recv_timeout(PATIENCE).unwrap();
    assert_eq!(lock, "Reelkeep will block idle: Downloading videos");
    held.set_nonblocking(true).unwrap();
    let mut look = || held.read(&mut [0]).map_err(|error| error.kind());
    assert_eq!(look(), Err(ErrorKind::WouldBlock));

    shell.ok(&["queue", "pause"]);
    until("the lock is let go", || look() == Ok(0));
    assert!(!get.has_ended());
}
