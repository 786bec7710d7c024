//! `houserules schema` and `houserules completions`, which describe the product to editors and shells.

use clap::{Args, CommandFactory};

use super::{Cli, Verdict, streams};
use crate::lang::rulefile::schema;

#[derive(Args)]
#[command(after_help = "Example:
  houserules schema > houserules.schema.json
Then start a rule file with the line `#:schema ./houserules.schema.json`.")]
pub struct Schema {}

impl Schema {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        streams::print_json(&schema())?;
        Ok(Verdict::Good)
    }
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  houserules completions bash > ~/.local/share/bash-completion/completions/houserules"
)]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        // Into memory first, because the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "houserules", &mut script);
        streams::print(&String::from_utf8(script)?)?;
        Ok(Verdict::Good)
    }
}
