//! `houserules lsp`

use std::io::{self, BufReader};
use std::path::Path;

use clap::Args;

use super::Verdict;
use super::arguments::Jobs;
use super::files::{IfExists, Reads, Target};
use crate::editor::{self as lsp, Parting};

#[derive(Args)]
#[command(after_help = "Example, as the command that an editor starts:\n  houserules lsp")]
pub struct Lsp {
    /// Changes nothing, as standard input and output are always used; some editors pass it
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        Jobs::default().start()?;
        match lsp::serve(BufReader::new(io::stdin()), io::stdout(), write_copy) {
            Ok(parting) => Ok(Verdict::good_if(parting != Parting::ExitWithoutShutdown)),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Verdict::Good),
            Err(error) => Err(error.into()),
        }
    }
}

/// The copy is read-only, because a change to it would be lost.
fn write_copy(path: &Path, text: &str) -> anyhow::Result<()> {
    std::fs::create_dir_all(path.with_file_name(""))?;
    Target::find(path, &Reads::of([]))?.write(text.as_bytes(), IfExists::replace_if(false))?;
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(true);
    Ok(std::fs::set_permissions(path, permissions)?)
}
