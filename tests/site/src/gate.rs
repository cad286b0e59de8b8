//! Who is turned away, and how: the cookie rule, bans and the slider check.

use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::behaviour::seconds;
use crate::spelling::json_reply;
use crate::{Behaviour, Kind};

/// The ways in which the site says no.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    /// `errno` 101007 from the JSON routes, whatever the cookie. Pages still load.
    Errno,
    /// The check page in place of any reply. Its button, `#pass`, leads to `/check/pass`, which
    /// sets a cookie that lets its holder through.
    Slider,
    /// A redirect to `https://wappass.baidu.com`, which a client must not follow.
    Wappass,
    /// A bare HTTP status: 403, 412 or 429.
    Status(u16),
}

/// A spell of refusals. By default it starts at once and lasts until it is lifted.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ban {
    refusal: Refusal,
    #[serde(default)]
    after: usize,
    #[serde(default)]
    lasts: Span,
    retry_after: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Span {
    #[default]
    UntilLifted,
    Requests(usize),
    Seconds(#[serde(with = "seconds")] Duration),
}

impl Ban {
    pub fn new(refusal: Refusal) -> Self {
        Self {
            refusal,
            after: 0,
            lasts: Span::UntilLifted,
            retry_after: None,
        }
    }

    /// Lets this many more site requests through first.
    pub fn after(self, requests: usize) -> Self {
        Self {
            after: requests,
            ..self
        }
    }

    /// Ends once it has refused this many requests.
    pub fn for_requests(self, requests: usize) -> Self {
        Self {
            lasts: Span::Requests(requests),
            ..self
        }
    }

    /// Ends this long, by the site's clock, after its first refusal.
    pub fn for_duration(self, duration: Duration) -> Self {
        Self {
            lasts: Span::Seconds(duration),
            ..self
        }
    }

    /// Sends `Retry-After` with each refusal.
    pub fn retry_after(self, seconds: u64) -> Self {
        Self {
            retry_after: Some(seconds),
            ..self
        }
    }

    pub(crate) fn reply(self) -> Response {
        let mut reply = match self.refusal {
            Refusal::Errno => json_reply(&json!({
                "errno": 101_007, "errmsg": "网络错误，请稍后重试！", "logid": "0000000001", "fatal": 0,
            })),
            Refusal::Slider => Html(include_str!("../assets/check.html")).into_response(),
            Refusal::Wappass => {
                let check = "https://wappass.baidu.com/static/captcha/tuxing.html?ak=0";
                (StatusCode::FOUND, [(header::LOCATION, check)]).into_response()
            }
            Refusal::Status(code) => StatusCode::from_u16(code)
                .unwrap_or(StatusCode::FORBIDDEN)
                .into_response(),
        };
        if let Some(seconds) = self.retry_after {
            reply
                .headers_mut()
                .insert(header::RETRY_AFTER, seconds.into());
        }
        reply
    }
}

impl From<Refusal> for Ban {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal)
    }
}

#[derive(Default)]
pub(crate) struct Gate {
    ban: Option<Ban>,
    first_refusal: Option<Timestamp>,
    /// Counts bans, so that passing one check does not pass the next.
    ban_number: usize,
    cookie_generation: usize,
    last_request: Option<Timestamp>,
    hasty_in_a_row: usize,
    pub burst_bans: usize,
}

impl Gate {
    pub fn set_ban(&mut self, ban: Option<Ban>) {
        self.ban = ban;
        self.first_refusal = None;
        self.ban_number += 1;
    }

    pub fn expire_cookies(&mut self) {
        self.cookie_generation += 1;
    }

    pub fn visitor_cookie(&self) -> String {
        format!("BAIDUID={:032X}:FG=1", self.cookie_generation)
    }

    pub fn check_cookie(&self) -> String {
        format!("HK_CHECK=passed-{}", self.ban_number)
    }

    /// Counts a site request, and gives the ban that turns it away, if any.
    pub fn judge(
        &mut self,
        kind: Kind,
        cookies: &[&str],
        now: Timestamp,
        behaviour: &Behaviour,
    ) -> Option<Ban> {
        self.end_spent_ban(now);
        self.watch_pace(now, behaviour);
        let lacks_cookie = kind.is_json() && !self.knows_visitor(cookies);
        self.apply_ban(kind, cookies, now)
            .or(lacks_cookie.then(|| Refusal::Errno.into()))
    }

    /// The real site takes old cookies too, so any will do until they are made to expire.
    fn knows_visitor(&self, cookies: &[&str]) -> bool {
        match self.cookie_generation {
            0 => cookies.iter().any(|cookie| cookie.starts_with("BAIDUID=")),
            _ => cookies.contains(&self.visitor_cookie().as_str()),
        }
    }

    fn end_spent_ban(&mut self, now: Timestamp) {
        let spent = match (self.ban.map(|ban| ban.lasts), self.first_refusal) {
            (Some(Span::Requests(left)), _) => left == 0,
            (Some(Span::Seconds(duration)), Some(start)) => now >= start + duration,
            _ => false,
        };
        if spent {
            self.set_ban(None);
        }
    }

    fn watch_pace(&mut self, now: Timestamp, behaviour: &Behaviour) {
        let last = self.last_request.replace(now);
        let hasty =
            !behaviour.min_gap.is_zero() && last.is_some_and(|last| now < last + behaviour.min_gap);
        self.hasty_in_a_row = if hasty { self.hasty_in_a_row + 1 } else { 0 };
        if self.hasty_in_a_row > behaviour.burst_allowance {
            self.burst_bans += 1;
            self.set_ban(Some(
                Ban::new(Refusal::Errno).for_duration(behaviour.burst_ban),
            ));
            self.first_refusal = Some(now);
        }
    }

    fn apply_ban(&mut self, kind: Kind, cookies: &[&str], now: Timestamp) -> Option<Ban> {
        let passed_check = cookies.contains(&self.check_cookie().as_str());
        let ban = self.ban.as_mut()?;
        if ban.after > 0 {
            ban.after -= 1;
            return None;
        }
        match ban.refusal {
            Refusal::Errno if !kind.is_json() => return None,
            Refusal::Slider if passed_check => return None,
            _ => {}
        }
        if let Span::Requests(left) = &mut ban.lasts {
            *left -= 1;
        }
        self.first_refusal.get_or_insert(now);
        Some(*ban)
    }
}
