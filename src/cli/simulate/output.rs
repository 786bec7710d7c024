//! The forms in which `simulate` and `solve` give their report.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::files::{IfExists, Reads, Target};
use crate::cli::streams::Stream;
use crate::study::report::{self as balance, Report};

#[derive(Args)]
#[command(group = clap::ArgGroup::new("files").multiple(true))]
pub struct Output {
    /// Prints JSON
    #[arg(long)]
    json: bool,
    /// Prints CSV, with one figure on each line
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Also writes the report as one page that works offline
    #[arg(long, value_name = "FILE", group = "files")]
    html: Option<PathBuf>,
    /// Lets the flags that write a file replace it
    #[arg(long, requires = "files")]
    force: bool,
}

pub struct Files {
    page: Option<Target>,
    /// The command's own.
    pub table: Option<Target>,
}

impl Output {
    pub fn if_exists(&self) -> IfExists {
        IfExists::replace_if(self.force)
    }

    pub fn has_page(&self) -> bool {
        self.html.is_some()
    }

    /// Sees that the page can be written, and the `table` that the command's own `flag` asks for.
    pub fn ready(&self, flag: &str, table: Option<&Path>, reads: &Reads) -> anyhow::Result<Files> {
        let ready = |path: Option<&Path>| path.map(|path| Target::ready(path, reads, self.force)).transpose();
        let files = Files { page: ready(self.html.as_deref())?, table: ready(table)? };
        if let [Some(page), Some(table)] =
            [&files.page, &files.table].map(|file| file.as_ref().and_then(Target::real_path))
            && page == table
        {
            anyhow::bail!("`--html` and `{flag}` would both write {}", page.display());
        }
        Ok(files)
    }

    /// Neither a closed pipe nor a full disk may cost the other form of a long run's report.
    pub fn deliver(&self, report: &Report<'_>, files: &Files) -> anyhow::Result<()> {
        let written = files
            .page
            .iter()
            .try_for_each(|page| anyhow::Ok(page.write(balance::html(report)?.as_bytes(), self.if_exists())?));
        let on_output =
            files.page.iter().chain(&files.table).find(|file| Target::stream_for_report(Some(file)) == Stream::Error);
        written.and(self.print(report, Target::stream_for_report(on_output)))
    }

    fn print(&self, report: &Report<'_>, stream: Stream) -> anyhow::Result<()> {
        if self.json {
            return stream.print_json(&balance::json(report));
        }
        Ok(stream.write(&if self.csv { balance::csv(report)? } else { balance::text(report).into_bytes() })?)
    }
}
