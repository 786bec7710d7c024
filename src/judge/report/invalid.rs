//! What became of the inputs that `--strict` should refuse.

use serde_json::{Value, json};

use super::{Report, wording};
use crate::judge::check::{Reception, Tried};
use crate::lang::diagnostics::{Diagnostic, plural};

const ACCEPTED: &str = "this input is meant to be invalid, but `--strict` accepts it";

impl Report<'_> {
    pub(super) fn unrefused(&self) -> impl Iterator<Item = &Tried> {
        self.invalid_inputs.iter().filter(|tried| !matches!(tried.reception, Reception::Refused(_)))
    }

    /// Without `--strict` they are no part of the verdict, so they are told as warnings.
    pub fn invalid_input_warnings(&self) -> Vec<Diagnostic> {
        let warning =
            |tried: &Tried| Diagnostic::warning(format!("{}: {}", wording::name(&tried.input), message(tried)));
        if self.is_strict { Vec::new() } else { self.unrefused().map(warning).collect() }
    }

    pub(super) fn invalid_inputs_text(&self) -> String {
        if self.invalid_inputs.is_empty() {
            return String::new();
        }

        let entry = |tried: &Tried| wording::entry(status_name(tried), &wording::name(&tried.input), &details(tried));
        let (all, unrefused) = (self.invalid_inputs.len(), self.unrefused().count());
        let totals =
            format!("{}: {} refused, {unrefused} not refused\n", plural(all, "invalid input"), all - unrefused);
        if self.is_strict { self.unrefused().map(entry).chain([totals]).collect() } else { totals }
    }
}

pub fn as_json(tried: &Tried) -> Value {
    json!({ "input": tried.input.to_string_lossy(), "status": status_name(tried), "message": message(tried) })
}

fn status_name(tried: &Tried) -> &'static str {
    match tried.reception {
        Reception::Refused(_) => "refused",
        Reception::Accepted => "accepted",
        Reception::Error(_) => "error",
    }
}

pub fn message(tried: &Tried) -> &str {
    match &tried.reception {
        Reception::Accepted => ACCEPTED,
        Reception::Refused(error) | Reception::Error(error) => &error.summary,
    }
}

pub fn details(tried: &Tried) -> String {
    match &tried.reception {
        Reception::Accepted => ACCEPTED.to_owned(),
        Reception::Refused(error) | Reception::Error(error) => error.rendered.clone(),
    }
}
