//! `houserules check`

use clap::Args;

use super::Verdict;

#[derive(Args)]
pub struct Check {}

impl Check {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        anyhow::bail!("`check` is not built yet")
    }
}
