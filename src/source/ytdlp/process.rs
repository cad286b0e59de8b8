//! A running yt-dlp, which takes its own children with it when it ends.

use std::{
    ffi::OsString,
    io::{self, Write},
    path::{Path, PathBuf},
    process::Stdio,
};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use serde_json::Value;
use tempfile::{NamedTempFile, TempPath};
use tokio::{
    io::{AsyncBufReadExt, BufReader, Split},
    process::{ChildStderr, ChildStdout, Command},
    task::JoinHandle,
};

use crate::{
    model::{Error, Result},
    net::Fetcher,
    settings::Settings,
};

/// Left to itself, yt-dlp reads the user's configuration, fakes its address, retries in a burst,
/// and exits 0 with fragments missing.
const ALWAYS: [&str; 13] = [
    "--ignore-config",
    "--no-plugin-dirs",
    "--no-remote-components",
    "--encoding=utf-8",
    "--xff=never",
    "--abort-on-error",
    "--abort-on-unavailable-fragments",
    "--extractor-retries=0",
    "--retries=2",
    "--fragment-retries=2",
    "--retry-sleep=http:exp=1",
    "--retry-sleep=fragment:exp=1",
    "--socket-timeout=30",
];
/// The last lines of stderr say why it failed.
const KEPT_COMPLAINTS: usize = 50;

pub(super) struct Process {
    child: Box<dyn ChildWrapper>,
    stdout: Split<BufReader<ChildStdout>>,
    complaints: JoinHandle<String>,
    exited: bool,
    /// yt-dlp rewrites the cookie file that it is given, so it gets a copy.
    _cookies: TempPath,
}

/// How a process ended.
pub(super) struct Exit {
    pub success: bool,
    pub stderr: String,
}

/// The program that the `ytdlp` setting names, or else the one on `PATH`.
pub(super) fn program(settings: &Settings) -> Result<PathBuf> {
    let name = settings.ytdlp.as_deref().unwrap_or(Path::new("yt-dlp"));
    let found = which::which(name)
        .ok()
        .and_then(|path| std::path::absolute(path).ok());
    found.ok_or(Error::YtDlpMissing)
}

/// A file that only the user can read, removed when dropped.
pub(super) fn private_file(content: &str) -> Result<TempPath> {
    let write = || -> io::Result<TempPath> {
        let mut file = NamedTempFile::with_prefix("reelkeep-")?;
        file.write_all(content.as_bytes())?;
        Ok(file.into_temp_path())
    };
    write().map_err(|error| Error::file(&std::env::temp_dir(), &error))
}

impl Process {
    /// Runs yt-dlp, without a shell, with Reelkeep's user agent, proxy, cookies and gap.
    pub fn start(arguments: &[OsString], folder: Option<&Path>, fetcher: &Fetcher) -> Result<Self> {
        let settings = fetcher.settings();
        let program = program(&settings)?;
        let cookies = private_file(&fetcher.jar().to_cookies_txt())?;
        let mut command = Command::new(&program);
        command
            .args(ALWAYS)
            .arg(format!("--sleep-requests={}", settings.delay))
            .arg(format!("--add-headers=User-Agent:{}", settings.user_agent))
            .arg("--cookies")
            .arg(&cookies);
        match settings.proxy.as_str() {
            "system" => &mut command,
            "none" => command.arg("--proxy="),
            // Other users can read a command line, and a proxy's address may hold a password.
            address => command.envs([
                ("http_proxy", address),
                ("https_proxy", address),
                ("no_proxy", ""),
            ]),
        };
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        command
            .args(arguments)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = spawn_in_group(command).map_err(|error| Error::file(&program, &error))?;
        let stdout = child.stdout().take().expect("stdout is piped");
        let stderr = child.stderr().take().expect("stderr is piped");
        Ok(Self {
            child,
            stdout: BufReader::new(stdout).split(b'\n'),
            complaints: tokio::spawn(last_lines(stderr)),
            exited: false,
            _cookies: cookies,
        })
    }

    /// The next line of JSON that it prints. Such lines can hold cookies: never log one.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            if let Ok(value) = serde_json::from_slice(&self.stdout.next_segment().await.ok()??) {
                return Some(value);
            }
        }
    }

    pub fn kill(&mut self) {
        // Once it has been waited for, its id may be another process's.
        if !self.exited {
            let _ = self.child.start_kill();
        }
    }

    pub async fn exit(mut self) -> Exit {
        let status = self.child.wait().await;
        self.exited = true;
        Exit {
            success: status.is_ok_and(|status| status.success()),
            stderr: (&mut self.complaints).await.unwrap_or_default(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

async fn last_lines(stderr: ChildStderr) -> String {
    let mut lines = BufReader::new(stderr).split(b'\n');
    let mut kept = Vec::new();
    while let Ok(Some(line)) = lines.next_segment().await {
        kept.drain(..kept.len().saturating_sub(KEPT_COMPLAINTS));
        kept.push(String::from_utf8_lossy(&line).into_owned());
    }
    kept.join("\n")
}

#[cfg(unix)]
fn spawn_in_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command)
        .wrap(process_wrap::tokio::ProcessGroup::leader())
        .spawn()
}

#[cfg(windows)]
fn spawn_in_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    // The job object resumes the process once it holds it.
    const CREATE_SUSPENDED: u32 = 0x4;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    // In process-wrap 9 the job object overwrites the flags of any other wrapper.
    CommandWrap::from(command)
        .wrap(process_wrap::tokio::JobObject)
        .spawn_with(|command| {
            command
                .creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW)
                .spawn()
        })
}
