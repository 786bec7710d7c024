//! `houserules lint`

use clap::Args;
use serde_json::json;

use super::arguments::{Jobs, Params};
use super::{Verdict, streams};
use crate::JSON_FORMAT;
use crate::author::lint::lint;
use crate::lang::diagnostics::json::as_json;
use crate::lang::diagnostics::{Diagnostic, Diagnostics, plural};

#[derive(Args)]
#[command(after_help = "Example:\n  houserules lint mine.toml")]
pub struct Lint {
    /// Bundled games, or paths of rule files
    #[arg(required = true)]
    rules: Vec<String>,
    /// Fails on warnings too
    #[arg(long)]
    strict: bool,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params: Params,
}

impl Lint {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        Jobs::default().start()?;
        let mut found: Vec<Diagnostic> = Vec::new();
        for rules in &self.rules {
            match self.params.load_with_scenarios(rules) {
                Ok(set) => found.extend(lint(&set)),
                // A mistake has a place. Without one, there was no file to look at.
                Err(Diagnostics(mistakes)) if mistakes.iter().all(|mistake| mistake.place.is_some()) => {
                    found.extend(mistakes)
                }
                Err(unreadable) => return Err(unreadable.into()),
            }
        }
        let errors = found.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let warnings = found.len() - errors;
        if self.json {
            let diagnostics: Vec<_> = found.iter().map(as_json).collect();
            streams::print_json(
                &json!({ "format": JSON_FORMAT, "errors": errors, "warnings": warnings, "diagnostics": diagnostics }),
            )?;
        } else if found.is_empty() {
            streams::print("No mistakes found.\n")?;
        } else {
            let colour = streams::prints_in_colour();
            let shown: String = found.iter().map(|diagnostic| diagnostic.render(colour) + "\n\n").collect();
            let counts = [(errors, "error"), (warnings, "warning")].into_iter().filter(|(count, _)| *count > 0);
            streams::print(&format!(
                "{shown}Found {}.\n",
                counts.map(|(count, noun)| plural(count, noun)).collect::<Vec<_>>().join(" and ")
            ))?;
        }
        Ok(Verdict::good_if(errors == 0 && !(self.strict && warnings > 0)))
    }
}
