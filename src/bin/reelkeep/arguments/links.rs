//! Many links at once: as arguments, and from a list.

use std::path::{Path, PathBuf};

use clap::Args;
use reelkeep::{
    Error,
    api::{Links, Request},
};
use tokio::io::{self, AsyncRead, AsyncReadExt};

use crate::{
    exit::{Exit, Failure, Outcome},
    print,
    session::Session,
};

/// Bytes of a list of links.
const INPUT_LIMIT: u64 = 16 << 20;

#[derive(Args)]
pub struct GivenLinks {
    /// Links, or texts that hold one
    #[arg(value_name = "LINK", required_unless_present = "input")]
    links: Vec<String>,
    /// Take links from a list or a spreadsheet's CSV; - is stdin
    #[arg(short, long, value_name = "FILE")]
    input: Option<PathBuf>,
}

impl GivenLinks {
    /// The texts that hold a link, at least one. Each of the others is reported, and stops nothing.
    pub async fn gather(&self, session: &Session) -> Outcome<(Vec<String>, Exit)> {
        if self.links.len() == 1 && self.input.is_none() {
            return Ok((self.links.clone(), Exit::Done));
        }
        let find = async |text| session.call::<Links>(Request::FindLinks { text }).await;
        let (mut links, mut exit) = (Vec::new(), Exit::Done);
        let mut complain = |place: String| {
            print::tell(format!("error: {place} holds no link."));
            exit = Exit::Failed;
        };
        for text in &self.links {
            if find(text.clone()).await?.links.is_empty() {
                complain(format!("\"{text}\""));
            } else {
                links.push(text.clone());
            }
        }
        if let Some(input) = &self.input {
            let found = find(read(input).await?).await?;
            let name = if input == "-" {
                "stdin".as_ref()
            } else {
                input.as_path()
            };
            for line in found.bad_lines {
                complain(format!("{}, line {line},", name.display()));
            }
            links.extend(found.links);
        }
        if links.is_empty() {
            return Err(Error::NoLink.into());
        }
        Ok((links, exit))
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
