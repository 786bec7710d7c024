//! The files that `check` writes: blessed answers and the JUnit report.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use crate::cli::files::{self, IfExists, Reads, Target};
use crate::judge::check::{Case, Store};
use crate::judge::report::is_junit;
use crate::lang::diagnostics::Diagnostic;

pub struct JunitFile<'a> {
    pub path: &'a Path,
    pub force: bool,
    pub reads: Reads,
}

impl JunitFile<'_> {
    /// Asked before the work and again after it, because the work may have written there.
    pub fn target(&self) -> Result<Target, Diagnostic> {
        let name = self.path.display();
        let is_report = || File::open(self.path).is_ok_and(is_junit);
        let target = Target::find(self.path, &self.reads)?;
        // `--junit tests/*.in` is an easy slip, and would replace the first input.
        if target.is_taken() && !self.force && !is_report() {
            return Err(Diagnostic::error(format!("`--junit` would replace {name}, which is no report"))
                .help("name another file, as in `--junit report.xml`, or replace this one with `--force`"));
        }
        Ok(target)
    }

    pub fn save(&self, xml: &[u8]) -> Result<(), Diagnostic> {
        self.target()?.write(xml, IfExists::Replace)
    }
}

pub struct AnswerFiles {
    reads: Reads,
    /// The inputs that each answer belongs to, by its real path. Links can give it several.
    owners: HashMap<PathBuf, Vec<PathBuf>>,
}

impl AnswerFiles {
    pub fn new(cases: &[Case], reads: Reads) -> Self {
        let mut owners = HashMap::<_, Vec<_>>::new();
        for case in cases {
            owners.entry(files::real_path(&case.answer)).or_default().push(case.input.clone());
        }
        Self { reads, owners }
    }
}

impl Store for AnswerFiles {
    fn store(&self, case: &Case, answer: &[u8]) -> Result<(), Diagnostic> {
        if case.is_paired_by_stem {
            let message = format!("cannot replace {}: only its stem says that it is an answer", case.answer.display());
            return Err(Diagnostic::error(message).help("if it is one, delete it and bless again"));
        }
        let target = Target::find(&case.answer, &self.reads)?;
        let mut owners = target.real_path().and_then(|path| self.owners.get(path)).into_iter().flatten();
        let is_another = |input: &&PathBuf| **input != case.input && !is_same_file(input, &case.input);
        if let Some(other) = owners.find(is_another) {
            let [answer, other] = [&case.answer, other].map(|path| path.display());
            return Err(Diagnostic::error(format!("cannot write {answer}: it is also the answer of {other}")));
        }
        target.write(answer, IfExists::replace_if(case.has_answer))
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    files::real_path(a) == files::real_path(b)
}
