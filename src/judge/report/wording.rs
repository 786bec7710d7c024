//! Why a case failed, in words.

use std::path::Path;
use std::process::ExitStatus;

use crate::judge::check::{Case, Failure, Mishap, Mismatch, Stream};
use crate::lang::diagnostics::printable;

/// A path on one line.
pub fn name(path: &Path) -> String {
    printable(&path.to_string_lossy()).replace('\n', "\\n")
}

/// An input's lines in the text report.
pub fn entry(label: &str, heading: &str, details: &str) -> String {
    let indented: String = details.lines().map(|line| format!("    {line}\n")).collect();
    format!("{label:<9}  {heading}\n{indented}")
}

/// For scripts.
pub fn reason(failure: &Failure) -> &'static str {
    match failure {
        Failure::Differs(_) | Failure::NotText(_) => "wrong-answer",
        Failure::Program(Mishap::NotStarted { .. }) => "not-started",
        Failure::Program(Mishap::Crash { .. }) => "crash",
        Failure::Program(Mishap::Timeout(_)) => "timeout",
        Failure::Program(Mishap::Endless { .. }) => "output-limit",
        Failure::Program(Mishap::LeftRunning) => "left-running",
    }
}

/// Without a case, or without its answer, the output was compared with the engine's.
pub fn headline(case: Option<&Case>, failure: &Failure) -> String {
    match failure {
        Failure::Differs(_) => match case.filter(|case| case.has_answer) {
            Some(case) => format!("the output differs from {}", name(&case.answer)),
            None => "the output differs from the engine's".to_owned(),
        },
        Failure::NotText(line) => format!("line {line} of the output is not UTF-8 text"),
        Failure::Program(Mishap::NotStarted { .. }) => "the shell could not start the program".to_owned(),
        Failure::Program(Mishap::Crash { status, .. }) => format!("the program crashed with {}", ending(*status)),
        Failure::Program(Mishap::Timeout(limit)) => format!("the program timed out after {} s", limit.as_secs_f64()),
        Failure::Program(Mishap::Endless { stream, limit }) => {
            let stream = if *stream == Stream::Output { "output" } else { "error" };
            format!("the program passed the output limit of {} MiB on standard {stream}", limit >> 20)
        }
        Failure::Program(Mishap::LeftRunning) => "the program left a process running that holds its output".to_owned(),
    }
}

fn ending(status: ExitStatus) -> String {
    let worded = |status: ExitStatus| status.to_string().replace(':', "");
    #[cfg(unix)]
    if let Some(code @ 129..=159) = status.code() {
        let signal = std::os::unix::process::ExitStatusExt::from_raw(code - 128);
        return format!("{}, which a shell gives for {}", worded(status), worded(signal));
    }
    worded(status)
}

/// Whole lines: the difference, or the program's last words.
pub fn evidence(failure: &Failure) -> String {
    match failure {
        Failure::Differs(difference) => {
            let more = (difference.more > 0).then(|| format!("and {} more\n", difference.more));
            difference.first.iter().map(mismatch).chain(more).collect()
        }
        Failure::Program(Mishap::NotStarted { stderr } | Mishap::Crash { stderr, .. }) => {
            stderr.lines().map(|line| format!("| {}\n", printable(line))).collect()
        }
        _ => String::new(),
    }
}

fn mismatch(Mismatch { line, expected, found }: &Mismatch) -> String {
    let [expected, found] = [expected, found].map(|side| match side.as_deref() {
        None => "(nothing more)",
        Some("") => "(an empty line)",
        Some(text) => text,
    });
    let place = format!("line {line}");
    format!("{place}  expected: {expected}\n{:width$}     found: {found}\n", "", width = place.len())
}
