//! The cookie jar, kept between runs in a file that only the user can read.

mod netscape;

use std::{
    fs::File,
    io::{self, BufReader},
    path::PathBuf,
    sync::{Arc, MutexGuard, PoisonError},
};

use cookie_store::{CookieStore, serde::json};
use reqwest_cookie_store::CookieStoreMutex;
use url::Url;

pub(crate) struct Jar {
    cookies: Arc<CookieStoreMutex>,
    file: PathBuf,
}

impl Jar {
    /// A missing or damaged file gives an empty jar: sites hand out new cookies.
    pub fn open(file: PathBuf) -> Self {
        let saved = File::open(&file)
            .ok()
            .and_then(|file| json::load(BufReader::new(file)).ok());
        Self {
            cookies: Arc::new(CookieStoreMutex::new(saved.unwrap_or_default())),
            file,
        }
    }

    pub(super) fn provider(&self) -> Arc<CookieStoreMutex> {
        self.cookies.clone()
    }

    /// Whether a request to `url` would carry the cookie `name`.
    pub(super) fn has(&self, url: &Url, name: &str) -> bool {
        self.lock()
            .get_request_values(url)
            .any(|(sent, _)| sent == name)
    }

    /// Drops the cookie `name` wherever a request to `url` would carry it.
    pub(super) fn forget(&self, url: &Url, name: &str) {
        let mut cookies = self.lock();
        let places: Vec<(String, String)> = cookies
            .matches(url)
            .into_iter()
            .filter(|cookie| cookie.name() == name)
            .map(|cookie| (String::from(&cookie.domain), String::from(&cookie.path)))
            .collect();
        for (domain, path) in places {
            cookies.remove(&domain, &path, name);
        }
    }

    /// Takes `Set-Cookie` values as if `url` had sent them; those for other domains are dropped.
    pub fn accept(&self, url: &Url, set_cookies: &[String]) {
        for set_cookie in set_cookies {
            let _ = self.lock().parse(set_cookie, url);
        }
        self.save();
    }

    pub(super) fn save(&self) {
        if let Err(error) = self.write() {
            tracing::warn!("the cookies could not be saved: {error}");
        }
    }

    fn write(&self) -> io::Result<()> {
        let mut text = Vec::new();
        json::save_incl_expired_and_nonpersistent(&self.lock(), &mut text)
            .map_err(io::Error::other)?;
        // A temporary file is private from its creation, and the rename keeps it so.
        let mut file = tempfile::NamedTempFile::new_in(self.file.parent().unwrap_or(&self.file))?;
        io::Write::write_all(&mut file, &text)?;
        file.persist(&self.file)?;
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, CookieStore> {
        self.cookies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
