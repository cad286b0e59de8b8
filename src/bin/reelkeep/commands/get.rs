use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use clap::Args;
use reelkeep::{
    Error,
    api::{BatchView, Links, Order, Problem, Request, Tally},
    settings::Setting,
};
use tokio::io::{self, AsyncRead, AsyncReadExt};

use crate::{
    arguments::{Filters, Refresh, SortKey},
    batches::{Outcomes, Vigil},
    exit::{Exit, Failure, Outcome},
    print::{self, units},
    session::Session,
};

/// Bytes of a list of links.
const INPUT_LIMIT: u64 = 16 << 20;

#[derive(Args)]
pub struct Get {
    /// Videos, authors, feeds or pages
    #[arg(value_name = "LINK", required_unless_present = "input")]
    links: Vec<String>,
    /// Take links from a list or a spreadsheet's CSV; - is stdin
    #[arg(short, long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Take only each author's N newest videos that are not yet downloaded
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Download even what was downloaded before
    #[arg(long)]
    again: bool,
    /// Download in this order
    #[arg(long, value_name = "KEY")]
    sort: Option<SortKey>,
    /// Number the files, so that a player keeps their order
    #[arg(long)]
    number: bool,
    #[command(flatten)]
    refresh: Refresh,
    /// Print each outcome as a line of JSON
    #[arg(long)]
    json: bool,
    /// Sit out a cool-down, a lost network or a full disk instead of exiting
    #[arg(long)]
    wait: bool,
    /// Put the videos on the workers' queue (see --redis) and return
    #[arg(long, conflicts_with = "wait")]
    pub hand_off: bool,
    #[command(flatten)]
    filters: Filters,
    #[arg(skip)]
    pub output: Option<String>,
    #[arg(skip)]
    pub quality: Option<String>,
    #[arg(skip)]
    pub template: Option<String>,
}

impl Get {
    pub async fn run(self, session: &mut Session) -> Outcome {
        let mut order = self.order()?;
        let mut exit;
        (order.links, exit) = self.links(session).await?;
        let links = order.links.len();
        if links == 0 {
            return Err(Error::NoLink.into());
        }

        let problems = if self.hand_off {
            let tally = hand_off(session, order, self.json).await?;
            exit = exit.max(print::problems(&tally.problems));
            tally.problems
        } else {
            let batch: Box<BatchView> = session.call(Request::Download { order }).await?;
            let vigil = Vigil::new(Outcomes::new(self.json), self.wait);
            let (ending, batches) = vigil.keep(session, &[batch.id]).await?;
            exit = exit.max(ending);
            batches
                .into_iter()
                .flat_map(|batch| batch.problems)
                .collect()
        };
        let is_unusable = |problem: &&Problem| Exit::of(&problem.error) == Exit::Usage;
        let none_usable = problems.iter().filter(is_unusable).count() >= links;
        Ok(if none_usable { Exit::Usage } else { exit })
    }

    /// The texts that hold a link. Each of the others is reported, and stops nothing.
    async fn links(&self, session: &Session) -> Outcome<(Vec<String>, Exit)> {
        if self.links.len() == 1 && self.input.is_none() {
            return Ok((self.links.clone(), Exit::Done));
        }
        let (mut links, mut bad) = (Vec::new(), Vec::new());
        for text in &self.links {
            let found: Links = session
                .call(Request::FindLinks { text: text.clone() })
                .await?;
            if found.links.is_empty() {
                bad.push(format!("\"{text}\""));
            } else {
                links.push(text.clone());
            }
        }
        if let Some(input) = &self.input {
            let text = read(input).await?;
            let found: Links = session.call(Request::FindLinks { text }).await?;
            let name = if input == "-" {
                "stdin".as_ref()
            } else {
                input.as_path()
            };
            bad.extend(
                found
                    .bad_lines
                    .iter()
                    .map(|line| format!("{}, line {line},", name.display())),
            );
            links.extend(found.links);
        }
        for place in &bad {
            print::tell(format!("error: {place} holds no link."));
        }
        Ok((
            links,
            if bad.is_empty() {
                Exit::Done
            } else {
                Exit::Failed
            },
        ))
    }

    fn order(&self) -> Outcome<Box<Order>> {
        let checked = |name, value: &Option<String>| {
            let value = value.as_deref();
            value
                .map(|value| Setting::named(name)?.checked(value))
                .transpose()
        };
        let mut order = Box::<Order>::default();
        order.filter = self.filters.filter()?;
        order.limit = self.limit.map(NonZeroUsize::get);
        order.sort = self.sort.map(Into::into);
        order.freshness = self.refresh.freshness();
        order.number = self.number;
        order.again = self.again;
        order.folder = checked("output", &self.output)?.map(PathBuf::from);
        order.template = checked("template", &self.template)?;
        let quality = checked("quality", &self.quality)?.map(|quality| quality.parse());
        order.quality = quality.transpose().map_err(Failure::Usage)?;
        Ok(order)
    }
}

/// Read here, not by the engine: a pipe or `/dev/stdin` means nothing to another process.
async fn read(input: &Path) -> Outcome<String> {
    let unreadable =
        |error: io::Error| Failure::Usage(format!("{} cannot be read: {error}.", input.display()));
    let source: Box<dyn AsyncRead + Unpin> = if input == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(tokio::fs::File::open(input).await.map_err(unreadable)?)
    };
    let mut bytes = Vec::new();
    let size = source.take(INPUT_LIMIT + 1).read_to_end(&mut bytes).await;
    if size.map_err(unreadable)? as u64 > INPUT_LIMIT {
        return Err(Error::InputTooLarge { limit: INPUT_LIMIT }.into());
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        let input = input.display();
        return Err(Failure::Usage(format!(
            "{input} is not plain text. Save it as CSV or text, in the UTF-8 encoding."
        )));
    }
    Ok(text.into_owned())
}

async fn hand_off(session: &Session, order: Box<Order>, json: bool) -> Outcome<Tally> {
    session.require_redis()?;
    if order.folder.is_some() || order.template.is_some() || order.number {
        print::warn(
            "Workers name and place files by their own settings: \
             -o, --template and --number are not handed off.",
        );
    }
    let spinner = print::spinner("Handing off");
    let tally: Tally = session.call(Request::HandOff { order }).await?;
    drop(spinner);
    if json {
        print::json(&serde_json::json!({
            "type": "hand_off",
            "added": tally.done,
            "skipped": tally.skipped,
            "problems": tally.problems.iter().map(print::problem_as_json).collect::<Vec<_>>(),
        }))?;
    }
    print::tell(format!(
        "Handed off {}; {} already waiting or done.",
        units::count(tally.done, "video"),
        tally.skipped
    ));
    Ok(tally)
}
