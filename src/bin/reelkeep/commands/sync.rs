use clap::Args;
use reelkeep::{
    Result,
    api::{FollowView, Request, Synced},
};

use crate::{
    batches::{Outcomes, Vigil, narrate},
    exit::Outcome,
    print::{self, units},
    session::{Session, sit_out},
};

#[derive(Args)]
pub struct Synchronise {
    /// Then keep checking on schedule, until stopped
    #[arg(long)]
    pub watch: bool,
    /// Print each outcome as a line of JSON
    #[arg(long)]
    json: bool,
    /// Sit out a cool-down, a lost network or a full disk instead of exiting
    #[arg(long)]
    wait: bool,
}

impl Synchronise {
    pub async fn run(self, session: &mut Session) -> Outcome {
        let follows: Vec<FollowView> = session.call(Request::Follows).await?;
        for follow in &follows {
            session.mind_pace(&follow.author.key);
        }
        if follows.is_empty() {
            print::tell("Nobody is followed. `reelkeep follow LINK` starts.");
        }
        if self.watch {
            return self.watch(session).await;
        }
        let mut vigil = Vigil::new(Outcomes::new(self.json), self.wait);
        vigil.skip_settled(session).await?;
        let mut synced = check(session).await?;
        while self.wait
            && let Some(held) = synced.problems.iter().find(|it| it.error.is_hold())
        {
            sit_out(&held.error).await;
            let batches = synced.batches;
            synced = check(session).await?;
            synced.batches.extend(batches);
        }
        let checked = print::problems(&synced.problems);
        synced.batches.sort_unstable();
        synced.batches.dedup();
        Ok(checked.max(vigil.keep(session, &synced.batches).await?.0))
    }

    async fn watch(self, session: &mut Session) -> Outcome {
        let mut outcomes = Outcomes::new(self.json);
        loop {
            // After a takeover, this also starts again what the last engine's checks had begun.
            print::problems(&check(session).await?.problems);
            session.call::<()>(Request::Watch).await?;
            print::tell("Checking on schedule from now on.");
            narrate(session, &mut outcomes).await?;
        }
    }
}

async fn check(session: &Session) -> Result<Synced> {
    let spinner = print::spinner("Checking followed authors");
    let synced: Synced = session.call(Request::Sync { author: None }).await?;
    drop(spinner);
    if synced.checked > 0 {
        let (authors, found) = (
            units::count(synced.checked, "author"),
            units::count(synced.found, "new video"),
        );
        print::tell(format!("Checked {authors}: {found}."));
    }
    Ok(synced)
}
