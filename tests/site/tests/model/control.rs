use reelkeep_site::Site;

use crate::client::{get, send};

#[test]
fn another_process_can_publish_edit_and_fetch_videos() {
    let site = Site::start();
    let author = send(
        &site,
        "POST",
        "/_control/authors",
        &[],
        r#"{"name": "课堂", "ordinary": 2}"#,
    )
    .json();
    let route = format!("/_control/authors/{}", author["id"].as_str().unwrap());
    let new = send(
        &site,
        "POST",
        &format!("{route}/publish"),
        &[],
        r#"{"short": 1}"#,
    )
    .json();
    let id = new[0]["id"].as_str().unwrap();
    assert_eq!(get(&site, &format!("{route}/videos")).json()[0]["id"], id);

    send(
        &site,
        "PATCH",
        &format!("/_control/videos/{id}"),
        &[],
        r#"{"paid": true}"#,
    );
    assert!(site.video(id).paid);
    assert_eq!(
        get(&site, &format!("/_control/videos/{id}/media")).body,
        site.media(id)
    );
    assert!(site.requests().is_empty());
}

#[test]
fn another_process_can_set_faults_and_read_the_log() {
    let site = Site::start();
    send(
        &site,
        "PATCH",
        "/_control/behaviour",
        &[],
        r#"{"routes": {"home": "failing"}}"#,
    );
    let ban = r#"{"refusal": {"status": 412}, "lasts": {"requests": 1}}"#;
    send(&site, "POST", "/_control/ban", &[], ban);
    assert_eq!([(); 2].map(|()| get(&site, "/").status), [412, 500]);
    assert_eq!(
        get(&site, "/_control/site-requests").json()[0]["refused"],
        true
    );
}

#[test]
fn a_misspelt_switch_is_named() {
    let reply = send(
        &Site::start(),
        "PATCH",
        "/_control/behaviour",
        &[],
        r#"{"throtle": 1}"#,
    );
    assert_eq!(reply.status, 400);
    assert!(reply.text().contains("throtle"));
}
