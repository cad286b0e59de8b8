//! An HTTP server that says exactly what a test tells it to, right or wrong.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    ops::Range,
    sync::Arc,
};

use bytes::Bytes;
use jiff::Timestamp;
use parking_lot::Mutex;
use reelkeep::Clock;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    net::{TcpSocket, TcpStream},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::support::{SimulatedClock, eventually};

/// Replies wait at a gate until the test opens it.
#[derive(Clone, Default)]
pub struct Gate(CancellationToken);

impl Gate {
    pub fn open(&self) {
        self.0.cancel();
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    /// Counts the server's requests from 0.
    pub number: usize,
    /// Counts its connections from 0.
    pub connection: usize,
    /// How many replies were under way when it came.
    pub others: usize,
    pub at: Timestamp,
    pub path: String,
    head: String,
}

impl Request {
    pub fn header(&self, wanted: &str) -> Option<&str> {
        let mut fields = self.head.lines().filter_map(|line| line.split_once(": "));
        let (_, value) = fields.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(value)
    }

    /// An open range ends at `usize::MAX`.
    pub fn range(&self) -> Option<Range<usize>> {
        let (first, last) = self.header("range")?["bytes=".len()..].split_once('-')?;
        Some(first.parse().ok()?..last.parse().map_or(usize::MAX, |last: usize| last + 1))
    }

    pub fn start(&self) -> usize {
        self.range().map_or(0, |range| range.start)
    }
}

/// How a reply tells where its body ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Framing {
    Length(u64),
    Chunks,
    Closing,
}

pub struct Answer {
    /// Without one, nothing at all is sent.
    status: Option<u16>,
    headers: Vec<(&'static str, String)>,
    body: Bytes,
    framing: Framing,
    pause: Option<(usize, Gate)>,
    is_cut: bool,
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Bytes>) -> Self {
        let body = body.into();
        Self {
            status: Some(status),
            headers: Vec::new(),
            framing: Framing::Length(body.len() as u64),
            body,
            pause: None,
            is_cut: false,
        }
    }

    pub fn bare(status: u16) -> Self {
        Self::new(status, "")
    }

    /// Closes the connection without a word.
    pub fn hang_up() -> Self {
        Self {
            status: None,
            is_cut: true,
            ..Self::bare(0)
        }
    }

    pub fn status(mut self, status: u16) -> Self {
        self.status = Some(status);
        self
    }

    pub fn with(self, name: &'static str, value: impl ToString) -> Self {
        let mut answer = self.without(name);
        answer.headers.push((name, value.to_string()));
        answer
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(other, _)| *other != name);
        self
    }

    pub fn framed(self, framing: Framing) -> Self {
        Self { framing, ..self }
    }

    /// Drops the connection after this much of the body, if there is more.
    pub fn cut_at(mut self, bytes: usize) -> Self {
        self.is_cut |= bytes < self.body.len();
        self.body.truncate(bytes);
        self
    }

    /// Waits at the gate after this much of the body.
    pub fn paused_at(mut self, bytes: usize, gate: &Gate) -> Self {
        self.pause = Some((bytes, gate.clone()));
        self
    }

    fn head(&self) -> String {
        let Some(status) = self.status else {
            return String::new();
        };
        let framing = match self.framing {
            Framing::Length(length) => format!("content-length: {length}"),
            Framing::Chunks => "transfer-encoding: chunked".into(),
            Framing::Closing => "connection: close".into(),
        };
        let line = |(name, value): &(_, _)| format!("{name}: {value}\r\n");
        let headers: String = self.headers.iter().map(line).collect();
        format!("HTTP/1.1 {status} Status\r\n{headers}{framing}\r\n\r\n")
    }

    /// Says whether the connection can take another request.
    async fn send(mut self, to: &mut (impl AsyncWrite + Unpin)) -> io::Result<bool> {
        to.write_all(self.head().as_bytes()).await?;
        let chunked = self.framing == Framing::Chunks;
        if chunked {
            let size = format!("{:x}\r\n", self.body.len());
            to.write_all(size.as_bytes()).await?;
        }
        if let Some((bytes, gate)) = self.pause {
            let before = self.body.split_to(bytes.min(self.body.len()));
            to.write_all(&before).await?;
            gate.0.cancelled().await;
        }
        to.write_all(&self.body).await?;
        if chunked && !self.is_cut {
            to.write_all(b"\r\n0\r\n\r\n").await?;
        }
        Ok(!self.is_cut && self.framing != Framing::Closing)
    }
}

type Script = Box<dyn FnMut(&Request) -> Answer + Send>;

struct Shared {
    script: Script,
    clock: SimulatedClock,
    requests: Vec<Request>,
    busy: usize,
}

/// It runs on the test's own runtime, so a loaded machine cannot starve it and not the engine.
pub struct Server {
    address: SocketAddr,
    shared: Arc<Mutex<Shared>>,
    _stops: DropGuard,
}

/// A loopback port that refuses connections until a server is started on it.
pub fn closed_port() -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    socket
}

impl Server {
    pub fn start(
        clock: &SimulatedClock,
        script: impl FnMut(&Request) -> Answer + Send + 'static,
    ) -> Self {
        Self::on(closed_port(), clock, script)
    }

    pub fn on(
        port: TcpSocket,
        clock: &SimulatedClock,
        script: impl FnMut(&Request) -> Answer + Send + 'static,
    ) -> Self {
        let listener = port.listen(128).unwrap();
        let stop = CancellationToken::new();
        let server = Self {
            address: listener.local_addr().unwrap(),
            shared: Arc::new(Mutex::new(Shared {
                script: Box::new(script),
                clock: clock.clone(),
                requests: Vec::new(),
                busy: 0,
            })),
            _stops: stop.clone().drop_guard(),
        };
        let shared = server.shared.clone();
        tokio::spawn(stop.clone().run_until_cancelled_owned(async move {
            for connection in 0.. {
                let (stream, _) = listener.accept().await.unwrap();
                let serving = serve(stream, connection, shared.clone());
                tokio::spawn(stop.clone().run_until_cancelled_owned(serving));
            }
        }));
        server
    }

    /// The link of `NAME.mp4`.
    pub fn link(&self, name: impl std::fmt::Display) -> String {
        self.url(&format!("/{name}.mp4"))
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn switch_to(&self, script: impl FnMut(&Request) -> Answer + Send + 'static) {
        self.shared.lock().script = Box::new(script);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.lock().requests.clone()
    }

    pub async fn has_had(&self, count: usize) {
        let check = async || (self.requests().len() >= count).then_some(());
        eventually(&format!("{count} requests"), check).await;
    }

    /// The first byte that each request asked for.
    pub fn starts(&self) -> Vec<usize> {
        self.requests().iter().map(Request::start).collect()
    }

    /// Simulated seconds from each request to the next.
    pub fn waits(&self) -> Vec<i64> {
        let wait = |pair: &[Request]| pair[1].at.duration_since(pair[0].at).as_secs();
        self.requests().windows(2).map(wait).collect()
    }
}

async fn serve(
    mut stream: TcpStream,
    connection: usize,
    shared: Arc<Mutex<Shared>>,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let (reader, mut writer) = stream.split();
    let mut reader = BufReader::new(reader);
    loop {
        let head = read_head(&mut reader).await?;
        let answer = shared.lock().answer(head, connection);
        let goes_on = tokio::select! {
            biased;
            sent = answer.send(&mut writer) => sent.unwrap_or(false),
            // The client sends nothing during a reply, so this is its hanging up.
            _ = reader.fill_buf() => false,
        };
        shared.lock().busy -= 1;
        if !goes_on {
            return Ok(());
        }
    }
}

async fn read_head(reader: &mut BufReader<impl AsyncRead + Unpin>) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if reader.read_line(&mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

impl Shared {
    fn answer(&mut self, head: String, connection: usize) -> Answer {
        let request = Request {
            number: self.requests.len(),
            connection,
            others: self.busy,
            at: self.clock.now(),
            path: head.split(' ').nth(1).unwrap_or_default().into(),
            head,
        };
        self.busy += 1;
        self.requests.push(request.clone());
        if request.head.starts_with("GET ") {
            (self.script)(&request)
        } else {
            Answer::bare(405)
        }
    }
}
