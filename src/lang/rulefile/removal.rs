//! What `remove = true` has taken out, so that a mistake which follows from that can say so.

use super::{At, Data, RuleSet};
use crate::lang::diagnostics::{Problem, Span};

#[derive(Clone, Debug)]
pub struct Removal {
    path: Vec<String>,
    /// Its key in the file that removed it.
    span: Span,
    /// Its own name, and those of the state and timers that went with it.
    names: Vec<String>,
}

impl Removal {
    pub(super) fn new(path: &[String], key: &At<String>, removed: &Data) -> Self {
        let declared = ["state", "timers"].into_iter().filter_map(|table| removed.get(table)?.as_table());
        let names = declared.flat_map(|table| table.keys()).chain([key]).map(|name| name.value.clone());
        Self { path: path.to_vec(), span: key.span, names: names.collect() }
    }

    fn is_named_by(&self, written: &str) -> bool {
        let is_inside = written.strip_prefix(&self.path.join(".")).is_some_and(|rest| rest.starts_with('.'));
        is_inside || self.names.iter().any(|name| written.rsplit('.').next() == Some(name))
    }

    fn help(&self) -> String {
        let path = self.path.join(".");
        match self.path.as_slice() {
            [group, _] if group == "roles" || group == "camps" => {
                format!("to deal it to nobody, give `{path}` the key `seats = 0` in place of `remove = true`")
            }
            _ => format!("keep `{path}`, or also override or remove what needs it"),
        }
    }
}

impl RuleSet {
    /// Inherited rules may go on naming what a variant has removed. That is no slip of the pen.
    pub fn blame_removal(&self, problem: &mut Problem) {
        if self.removals.is_empty() || !problem.is_error() {
            return;
        }
        let written = self.sources.text(problem.span);
        let is_cause = |removal: &&Removal| {
            self.is_merged_later(removal.span, problem.span) && removal.is_named_by(written.trim_matches(['"', '\'']))
        };
        if let Some(removal) = self.removals.iter().find(is_cause) {
            problem.related = Some((removal.span, "removed here"));
            (problem.help, problem.suggestion) = (Some(removal.help()), None);
        }
    }
}
