//! `houserules schema` and `houserules completions`, which describe the product to editors and shells.

use clap::{Args, CommandFactory};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;

use super::{Cli, Verdict, streams};
use crate::rulefile::model::RuleFile;

/// Prints a JSON Schema, with which TOML editors complete and check rule files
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

/// Draft 7, which is the one that TOML editors know.
fn schema() -> schemars::Schema {
    // The model's defaults only mean "not given".
    let drop_defaults = RecursiveTransform(|schema: &mut schemars::Schema| drop(schema.remove("default")));
    SchemaSettings::draft07().with_transform(drop_defaults).into_generator().into_root_schema_for::<RuleFile>()
}

/// Prints completions for a shell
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
