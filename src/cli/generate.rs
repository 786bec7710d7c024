//! `houserules generate`

use clap::Args;

use super::Verdict;

#[derive(Args)]
pub struct Generate {}

impl Generate {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        anyhow::bail!("`generate` is not built yet")
    }
}
