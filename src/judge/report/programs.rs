//! Several programs side by side.

use serde_json::{Value, json};

use super::{Report, wording};
use crate::judge::check::{Judged, Run, Status};
use crate::lang::diagnostics::printable;

/// `pass`, or why not.
fn verdict(run: &Run) -> &'static str {
    run.failure.as_ref().map_or("pass", wording::reason)
}

impl Report<'_> {
    /// With the case of each.
    fn runs_of(&self, program: usize) -> impl Iterator<Item = (&Judged, &Run)> {
        self.cases.iter().filter_map(move |judged| Some((judged, judged.runs.get(program)?)))
    }

    fn counts_of(&self, program: usize) -> (usize, usize) {
        let passed = self.runs_of(program).filter(|(_, run)| run.failure.is_none()).count();
        (passed, self.runs_of(program).count() - passed)
    }

    fn slowest_of(&self, program: usize) -> Option<(&Judged, &Run)> {
        self.runs_of(program).max_by_key(|(_, run)| run.time)
    }

    /// A row for each case that the programs were run on, and then a line for each program.
    pub(super) fn programs_text(&self, hides_passes: bool) -> String {
        let heading =
            ["case".to_owned()].into_iter().chain((1..=self.programs.len()).map(|number| format!("program {number}")));
        let mut rows = vec![Vec::from_iter(heading)];
        for judged in self.cases.iter().filter(|judged| !judged.runs.is_empty()) {
            if !(hides_passes && matches!(judged.status, Status::Pass)) {
                let cell = |run: &Run| format!("{:.2} s {}", run.time.as_secs_f64(), verdict(run));
                rows.push(
                    [wording::name(&judged.case.input)].into_iter().chain(judged.runs.iter().map(cell)).collect(),
                );
            }
        }
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
        let mut text = String::new();
        for row in if rows.len() > 1 { &rows[..] } else { &[] } {
            let line: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:<width$}  ")).collect();
            text += &format!("{}\n", line.trim_end());
        }
        for (index, program) in self.programs.iter().enumerate() {
            let ((passed, failed), command) = (self.counts_of(index), printable(&program.command).replace('\n', "\\n"));
            text += &format!("program {}, `{command}`: {passed} passed, {failed} failed", index + 1);
            if let Some((judged, run)) = self.slowest_of(index) {
                text += &format!("; slowest on {}, {:.2} s", wording::name(&judged.case.input), run.time.as_secs_f64());
            }
            text.push('\n');
        }
        text
    }

    pub(super) fn programs_json(&self) -> Value {
        let run_json = |(judged, run): (&Judged, &Run)| {
            let status = if run.failure.is_none() { "pass" } else { "fail" };
            let input = judged.case.input.to_string_lossy();
            let mut json = json!({ "input": input, "status": status, "seconds": run.time.as_secs_f64() });
            if let Some(failure) = &run.failure {
                json["reason"] = json!(wording::reason(failure));
            }
            json
        };
        let program_json = |(index, program): (usize, &crate::judge::check::Program)| {
            let ((passed, failed), slowest) = (self.counts_of(index), self.slowest_of(index).map(run_json));
            let cases: Vec<_> = self.runs_of(index).map(run_json).collect();
            json!({ "command": program.command, "passed": passed, "failed": failed, "slowest": slowest, "cases": cases })
        };
        self.programs.iter().enumerate().map(program_json).collect()
    }
}
