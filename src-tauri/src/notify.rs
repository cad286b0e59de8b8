//! System notifications: one when a batch ends, and one when the queue needs the person or rests long.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use notify_rust::{Notification, NotificationResponse};
use reelkeep::{
    Error,
    api::{BatchView, Status},
};
use tauri::AppHandle;

use crate::{
    shell::{self, Notice},
    text::Text,
    window,
};

const LONG_REST: SignedDuration = SignedDuration::from_mins(5);

pub struct Message {
    summary: String,
    body: String,
    batch: Option<u64>,
}

/// Nothing for a batch that was only cancelled: the person has just done that.
pub fn batch_ended(text: &Text, batch: &BatchView) -> Option<Message> {
    let account = &batch.account;
    if account.total == account.cancelled && batch.problems.is_empty() {
        return None;
    }
    let failed = account.failed + account.paid + account.removed + batch.problems.len() as u64;
    let counts = [
        ("saved", account.saved.to_string()),
        ("skipped", account.skipped.to_string()),
        ("failed", failed.to_string()),
    ];
    let body = format!("{}\n{}", batch.title, text.fill("notify.counts", &counts));
    Some(Message {
        summary: text.get(match failed {
            0 => "notify.finished",
            _ => "notify.finished_with_failures",
        }),
        body: body.trim().into(),
        batch: Some(batch.id),
    })
}

/// The holds that the person has been told of, so that each is told once while it lasts.
#[derive(Default)]
pub struct Alarms {
    told: HashSet<String>,
}

impl Alarms {
    pub fn raised_by(&mut self, text: &Text, status: &Status) -> Vec<Message> {
        let holds: Vec<_> = status.holds.iter().filter_map(subject).collect();
        self.told
            .retain(|told| holds.iter().any(|(subject, _)| subject == told));
        if status.pending == 0 {
            return Vec::new();
        }
        holds
            .into_iter()
            .filter(|(subject, hold)| !is_brief(hold) && self.told.insert(subject.clone()))
            .map(|(_, hold)| Message {
                summary: text.hold(hold),
                body: text.error(hold),
                batch: None,
            })
            .collect()
    }
}

/// What a hold is about. A lost network is left out, as it mends itself.
fn subject(hold: &Error) -> Option<(String, &Error)> {
    match hold {
        Error::Resting { site, .. } => Some((site.clone(), hold)),
        Error::DiskFull { folder } | Error::FolderMissing { folder } => {
            Some((folder.display().to_string(), hold))
        }
        _ => None,
    }
}

fn is_brief(hold: &Error) -> bool {
    matches!(hold, Error::Resting { until, .. } if Timestamp::now().duration_until(*until) < LONG_REST)
}

/// Shows it from a thread of its own, which then waits for a click.
pub fn show(app: &AppHandle, text: &Text, message: Message) {
    let (app, name, action) = (app.clone(), text.get("app.name"), text.get("action.show"));
    std::thread::spawn(move || {
        let mut notification = Notification::new();
        notification
            .appname(&name)
            .summary(&message.summary)
            .body(&message.body)
            .action("default", &action);
        fit_to_system(&mut notification);
        let clicked = |response: &NotificationResponse| {
            if !matches!(response, NotificationResponse::Closed(_)) {
                window::show(&app);
                let batch = message.batch;
                shell::tell(&app, Notice::ShowDownloads { batch });
            }
        };
        let outcome = notification
            .show()
            .and_then(|shown| shown.wait_for_response(clicked));
        if let Err(error) = outcome {
            tracing::info!("no notification was shown: {error}");
        }
    });
}

#[cfg(all(unix, not(target_os = "macos")))]
fn fit_to_system(notification: &mut Notification) {
    notification.icon("reelkeep");
    let abilities = notify_rust::get_capabilities().unwrap_or_default();
    if abilities.iter().any(|ability| ability == "body-markup") {
        let body = notification.body.replace('&', "&amp;");
        notification.body(&body.replace('<', "&lt;").replace('>', "&gt;"));
    }
}

/// As in `tauri.conf.json`, without the suffix that a chosen home gets.
#[cfg(any(windows, target_os = "macos"))]
const APP_ID: &str = "app.reelkeep.desktop";

/// Windows drops toasts from an id that it does not know, and there may have been no installer.
#[cfg(windows)]
fn fit_to_system(notification: &mut Notification) {
    let registered = windows_registry::CURRENT_USER
        .create(format!(r"Software\Classes\AppUserModelId\{APP_ID}"))
        .and_then(|key| key.set_string("DisplayName", &notification.appname));
    if registered.is_ok() {
        notification.app_id(APP_ID);
    }
}

#[cfg(target_os = "macos")]
fn fit_to_system(_: &mut Notification) {
    notify_rust::set_application(APP_ID).ok();
}

#[cfg(test)]
mod tests {
    use reelkeep::settings::Language;

    use super::*;

    fn held_by(holds: impl IntoIterator<Item = Error>) -> Status {
        let mut status = Status::default();
        status.pending = 1;
        status.holds.extend(holds);
        status
    }

    fn rest(minutes: i64) -> Error {
        Error::Resting {
            site: "example.org".into(),
            until: Timestamp::now() + SignedDuration::from_mins(minutes),
            check: None,
        }
    }

    #[test]
    fn a_hold_is_told_once_while_it_lasts_and_again_when_it_returns() {
        let (text, mut alarms) = (Text::new(Language::En), Alarms::default());
        let mut told = |status: Status| alarms.raised_by(&text, &status).len();
        assert_eq!(told(held_by([rest(30)])), 1);
        assert_eq!(told(held_by([rest(60)])), 0);
        assert_eq!(told(held_by([])), 0);
        assert_eq!(told(held_by([rest(30)])), 1);
    }

    #[test]
    fn a_short_rest_and_a_lost_network_are_not_told() {
        let offline = Error::Offline { host: "a".into() };
        let status = held_by([rest(1), offline]);
        let told = Alarms::default().raised_by(&Text::new(Language::En), &status);
        assert!(told.is_empty());
    }

    #[test]
    fn a_folder_is_named_as_it_is_in_both_languages() {
        for language in [Language::En, Language::Zh] {
            let folder = "/media/{folder} 课程".into();
            let status = held_by([Error::FolderMissing { folder }]);
            let told = Alarms::default().raised_by(&Text::new(language), &status);
            assert!(told[0].body.contains("/media/{folder} 课程"));
        }
    }
}
