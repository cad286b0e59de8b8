//! The connection to Redis, which follows the settings and comes back by itself.

use std::{
    sync::{Arc, Once},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use redis::{
    AsyncConnectionConfig, Client, Cmd, ErrorKind, FromRedisValue, RedisError, RedisResult,
    ScriptInvocation, aio::MultiplexedConnection,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use url::Url;

use crate::{
    model::{Error, Result},
    settings::{LiveSettings, Settings},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
const REPLY_TIMEOUT: Duration = Duration::from_secs(10);
/// A failure to connect answers for this long, so that callers do not each wait for their own.
const FAILURE_STANDS: Duration = Duration::from_millis(200);
/// What would expire by itself is not worth holding up an exit for any longer.
const TIDYING_TIMEOUT: Duration = Duration::from_secs(2);
/// How often work looks again for Redis, or for a job.
pub(super) const LOOK_AGAIN: Duration = Duration::from_millis(400);

/// Gives the server that the settings name at the moment.
pub(crate) struct Servers {
    settings: LiveSettings,
    closing: CancellationToken,
    tasks: TaskTracker,
    current: Mutex<Option<Arc<Server>>>,
}

impl Servers {
    /// The engine cancels `closing` at shutdown, and then waits for `tasks`.
    pub fn new(
        settings: LiveSettings,
        closing: CancellationToken,
        tasks: TaskTracker,
    ) -> Arc<Self> {
        Arc::new(Self {
            settings,
            closing,
            tasks,
            current: Mutex::default(),
        })
    }

    pub(super) fn current(&self) -> Option<Arc<Server>> {
        let settings = self.settings.borrow().clone();
        let mut current = self.current.lock();
        current.take_if(|server| !server.is_named_by(&settings));
        let url = settings.redis.as_ref()?;
        let server = current.get_or_insert_with(|| {
            Arc::new(Server {
                url: url.clone(),
                prefix: settings.redis_prefix.clone(),
                link: Default::default(),
                client: fastrand::u64(..),
                presence: Once::new(),
                settings: self.settings.clone(),
                closing: self.closing.clone(),
                tasks: self.tasks.clone(),
            })
        });
        Some(server.clone())
    }

    pub(super) fn required(&self) -> Result<Arc<Server>> {
        self.current().ok_or_else(|| Error::Redis {
            detail: "no server is set".into(),
        })
    }
}

/// One server, with one prefix. It has no `Debug`, because `url` may hold a password.
pub(super) struct Server {
    url: String,
    prefix: String,
    link: tokio::sync::Mutex<Link>,
    /// Tells this engine from the server's other clients.
    pub client: u64,
    /// Starts the task that keeps this engine's delay known.
    pub presence: Once,
    pub settings: LiveSettings,
    pub closing: CancellationToken,
    pub tasks: TaskTracker,
}

#[derive(Default)]
enum Link {
    #[default]
    Closed,
    Open(MultiplexedConnection),
    Failed(Error, Instant),
}

impl Server {
    pub fn is_named_by(&self, settings: &Settings) -> bool {
        settings.redis.as_ref() == Some(&self.url) && settings.redis_prefix == self.prefix
    }

    pub fn key(&self, name: &str) -> String {
        format!("{}:{name}", self.prefix)
    }

    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        self.call(|mut connection| async move { command.query_async(&mut connection).await })
            .await
    }

    pub async fn invoke<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> Result<T> {
        self.call(|mut connection| async move { script.invoke_async(&mut connection).await })
            .await
    }

    /// Does something that only saves the others a wait, so its failure does not matter.
    pub async fn tidy(&self, work: impl Future<Output = Result<()>>) {
        let _ = tokio::time::timeout(TIDYING_TIMEOUT, work).await;
    }

    /// Returns once the server answers.
    pub async fn until_reachable(&self) {
        while self.query::<()>(&redis::cmd("PING")).await.is_err() {
            tokio::time::sleep(LOOK_AGAIN).await;
        }
    }

    /// A connection may have been closed while it was idle, so `call` must bear being repeated.
    async fn call<T, Call: Future<Output = RedisResult<T>>>(
        &self,
        call: impl Fn(MultiplexedConnection) -> Call,
    ) -> Result<T> {
        let mut may_repeat = true;
        loop {
            let error = match call(self.connection().await?).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            // After a timeout too: the other end may be gone without a word, as after sleep.
            if error.is_io_error() || error.is_unrecoverable_error() {
                *self.link.lock().await = Link::Closed;
            }
            if !(error.is_connection_dropped() && std::mem::take(&mut may_repeat)) {
                return Err(self.explain(&error));
            }
        }
    }

    async fn connection(&self) -> Result<MultiplexedConnection> {
        let mut link = self.link.lock().await;
        match &*link {
            Link::Open(connection) => return Ok(connection.clone()),
            Link::Failed(error, at) if at.elapsed() < FAILURE_STANDS => return Err(error.clone()),
            _ => {}
        }
        let connected = self.connect().await.map_err(|error| self.explain(&error));
        *link = match connected.clone() {
            Ok(connection) => Link::Open(connection),
            Err(error) => Link::Failed(error, Instant::now()),
        };
        connected
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(CONNECT_TIMEOUT))
            .set_response_timeout(Some(REPLY_TIMEOUT));
        Client::open(&*self.url)?
            .get_multiplexed_async_connection_with_config(&config)
            .await
    }

    fn explain(&self, error: &RedisError) -> Error {
        let url = Url::parse(&self.url).ok();
        let password = url.as_ref().and_then(Url::password);
        let words = error.to_string().trim_end_matches('.').to_owned();
        let detail = match (error.kind(), error.code(), password) {
            (ErrorKind::AuthenticationFailed, ..) | (_, Some("WRONGPASS"), _) => {
                "it does not accept the password".into()
            }
            (_, Some("NOAUTH"), _) => "it wants a password, as in redis://:password@host".into(),
            // A server that does not know a command repeats its arguments.
            (_, _, Some(password)) => {
                words.replace(&*percent_decode_str(password).decode_utf8_lossy(), "***")
            }
            _ => words,
        };
        Error::Redis { detail }
    }
}
