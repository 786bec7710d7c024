//! The verdicts of `check`, as text, JSON and JUnit.

mod coverage;
mod invalid;
mod junit;
mod programs;
mod shrunk;
mod wording;

use std::path::PathBuf;

pub use junit::is_junit;
use serde_json::{Value, json};
pub use shrunk::Shrinking;

use crate::JSON_FORMAT;
use crate::game::commands::Replay;
use crate::judge::check::{Failure, Judged, Mismatch, Program, Status, Totals, Tried};
use crate::lang::diagnostics::plural;

pub struct Report<'a> {
    /// The game, as the user named it.
    pub rules: &'a str,
    pub cases: &'a [Judged],
    pub totals: Totals,
    pub programs: &'a [Program],
    pub invalid_inputs: &'a [Tried],
    pub answers_without_input: &'a [PathBuf],
    /// The files that are part of no case.
    pub unused: &'a [PathBuf],
    pub replay: Replay,
    pub requires_answers: bool,
    pub is_strict: bool,
}

impl Report<'_> {
    pub fn is_good(&self) -> bool {
        let lacks_answers = self.requires_answers && self.totals.unanswered > 0;
        let accepts_invalid = self.is_strict && self.unrefused().next().is_some();
        self.totals.failed + self.totals.errors == 0 && !lacks_answers && !accepts_invalid
    }

    pub fn text(&self, hides_passes: bool) -> String {
        let mut text = String::new();
        for judged in self.cases {
            let label = match judged.status {
                Status::Pass | Status::Fail(_) if self.programs.len() > 1 && !judged.is_blessed => continue,
                Status::Pass if hides_passes => continue,
                Status::NoAnswer if judged.is_blessed => "blessed",
                _ => status_name(&judged.status),
            };
            let mut heading = wording::name(&judged.case.input);
            if judged.is_blessed {
                let verb = if judged.case.has_answer { "replaced" } else { "wrote" };
                heading += &format!(" ({verb} {})", wording::name(&judged.case.answer));
            }
            text += &wording::entry(label, &heading, &self.details(judged));
        }
        if self.programs.len() > 1 {
            text += &self.programs_text(hides_passes);
        }
        text += &self.invalid_inputs_text();
        let Totals { passed, failed, errors, blessed, unanswered, .. } = self.totals;
        let (cases, errors) = (plural(self.cases.len(), "case"), plural(errors, "error"));
        text += &format!("{cases}: {passed} passed, {failed} failed, {errors}, {unanswered} without an answer");
        if self.requires_answers && unanswered > 0 {
            text += " (answers are required)";
        }
        if blessed > 0 {
            text += &format!("; {} written", plural(blessed, "answer"));
        }
        if !self.unused.is_empty() {
            text += &format!("; {} not used", plural(self.unused.len(), "file"));
        }
        text + "\n"
    }

    /// All that there is to say of a case that went wrong.
    fn details(&self, judged: &Judged) -> String {
        match &judged.status {
            Status::Pass | Status::NoAnswer => String::new(),
            Status::Error(error) => error.rendered.clone(),
            Status::Fail(failure) => format!(
                "{}{}\n{}replay: {}",
                self.blame(judged),
                wording::headline(Some(&judged.case), failure),
                wording::evidence(failure),
                self.replay.of_case(&judged.case.input)
            ),
        }
    }

    /// Which of several programs a case's failure is that of.
    fn blame(&self, judged: &Judged) -> String {
        match judged.first_to_fail() {
            Some(index) if self.programs.len() > 1 => format!("program {}: ", index + 1),
            _ => String::new(),
        }
    }

    pub fn json(&self) -> Value {
        let Totals { passed, failed, errors, no_answer, blessed, .. } = self.totals;
        let cases: Vec<Value> = self.cases.iter().map(|judged| self.case_json(judged)).collect();
        let strays: Vec<_> = self.answers_without_input.iter().map(|path| path.to_string_lossy()).collect();
        let unused: Vec<_> = self.unused.iter().map(|path| path.to_string_lossy()).collect();
        let invalid: Vec<Value> = self.invalid_inputs.iter().map(invalid::as_json).collect();
        let mut json = json!({
            "format": JSON_FORMAT, "passed": passed, "failed": failed, "errors": errors, "no_answer": no_answer,
            "blessed": blessed, "cases": cases, "answers_without_input": strays, "invalid_inputs": invalid,
            "unused_files": unused,
        });
        if self.programs.len() > 1 {
            json["programs"] = self.programs_json();
        }
        json
    }

    fn case_json(&self, judged: &Judged) -> Value {
        let Judged { case, status, is_blessed, warnings, .. } = judged;
        let mut json = json!({ "input": case.input.to_string_lossy(), "status": status_name(status) });
        if case.has_answer || *is_blessed {
            json["answer"] = json!(case.answer.to_string_lossy());
        }
        if *is_blessed {
            json["blessed"] = json!(true);
        }
        if !warnings.is_empty() {
            json["warnings"] = json!(warnings);
        }
        match status {
            Status::Pass | Status::NoAnswer => return json,
            Status::Error(error) => (json["place"], json["message"]) = (json!(error.place), json!(error.message)),
            Status::Fail(failure) => {
                json["reason"] = json!(wording::reason(failure));
                json["message"] = json!(wording::headline(Some(&judged.case), failure));
                json["replay"] = json!(self.replay.of_case(&case.input));
                if let Failure::Differs(difference) = failure {
                    json["differences"] = difference.first.iter().map(mismatch_json).collect();
                }
            }
        }
        json["details"] = json!(self.details(judged));
        json
    }
}

fn mismatch_json(Mismatch { line, expected, found }: &Mismatch) -> Value {
    json!({ "line": line, "expected": expected, "found": found })
}

fn status_name(status: &Status) -> &'static str {
    match status {
        Status::Pass => "pass",
        Status::Fail(_) => "fail",
        Status::Error(_) => "error",
        Status::NoAnswer => "no-answer",
    }
}
