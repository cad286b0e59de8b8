//! A `redis-server` of the test's own, on loopback.

use std::{
    net::{Ipv4Addr, SocketAddr},
    process::{Child, Command, Stdio},
};

use redis::FromRedisValue;
use tempfile::TempDir;
use tokio::net::TcpSocket;

use crate::support::shell::until;

/// Keeps an append-only file, so it can be killed and started again. Dropping it kills it.
pub struct Redis {
    pub port: u16,
    password: Option<String>,
    options: Vec<String>,
    folder: TempDir,
    process: Option<Child>,
    /// Keeps other tests off the port while the server is stopped.
    reserved: Option<TcpSocket>,
}

impl Redis {
    pub fn start() -> Self {
        Self::with(None, &["--port", "PORT"])
    }

    /// `PORT` among the options stands for a free one.
    pub fn with(password: Option<&str>, options: &[&str]) -> Self {
        let reserved = reserve(0).unwrap();
        let port = reserved.local_addr().unwrap().port();
        let spelled = |option: &&str| match *option {
            "PORT" => port.to_string(),
            other => other.into(),
        };
        let mut redis = Self {
            port,
            password: password.map(Into::into),
            options: options.iter().map(spelled).collect(),
            folder: TempDir::new().unwrap(),
            process: None,
            reserved: Some(reserved),
        };
        redis.restart();
        redis
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// As a crash would.
    pub fn kill(&mut self) {
        self.end_process();
        until("the port is free", || {
            self.reserved = reserve(self.port).ok();
            self.reserved.is_some()
        });
    }

    pub fn restart(&mut self) {
        self.reserved = None;
        let process = Command::new("redis-server")
            .args(["--bind", "127.0.0.1", "--unixsocket", "socket"])
            .args(["--save", "", "--appendonly", "yes", "--appendfsync", "no"])
            .args(["--requirepass", self.password.as_deref().unwrap_or("")])
            .args(&self.options)
            .current_dir(self.folder.path())
            .stdout(Stdio::null())
            .spawn()
            .expect("redis-server is installed");
        self.process = Some(process);
        until("Redis answers", || {
            let ended = self.process.as_mut().unwrap().try_wait().unwrap();
            assert!(ended.is_none(), "redis-server did not start");
            self.try_run::<()>(&["DBSIZE"]).is_ok()
        });
    }

    #[track_caller]
    pub fn run<T: FromRedisValue>(&self, command: &[&str]) -> T {
        self.try_run(command).unwrap()
    }

    pub fn keys(&self, pattern: &str) -> Vec<String> {
        self.run(&["KEYS", pattern])
    }

    fn try_run<T: FromRedisValue>(&self, command: &[&str]) -> redis::RedisResult<T> {
        let socket = self.folder.path().join("socket");
        let client = redis::Client::open(format!("redis+unix://{}", socket.display()))?;
        let mut connection = client.get_connection()?;
        if let Some(password) = &self.password {
            redis::cmd("AUTH").arg(password).exec(&mut connection)?;
        }
        redis::cmd(command[0])
            .arg(&command[1..])
            .query(&mut connection)
    }

    fn end_process(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.end_process();
    }
}

fn reserve(port: u16) -> std::io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind(SocketAddr::from((Ipv4Addr::LOCALHOST, port)))?;
    Ok(socket)
}
