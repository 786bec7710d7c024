//! Whole problem packages, which hold statements, solutions and tools beside their tests.

use std::ffi::OsStr;
use std::path::Path;

use super::names::split_ending;
use super::tree::Folder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Package {
    /// Also DOMjudge's and the ICPC's.
    Kattis,
    Polygon,
}

impl Package {
    /// The package whose top this folder is.
    pub fn at(folder: &Folder) -> Option<Self> {
        let has_any = |names: &[&str]| names.iter().any(|name| folder.has(name));
        if folder.has("data") && has_any(&["problem.yaml", "domjudge-problem.ini", "problem_statement"]) {
            Some(Self::Kattis)
        } else if folder.has("problem.xml") && has_any(&["tests", "files", "statements"]) {
            Some(Self::Polygon)
        } else {
            None
        }
    }

    /// Whether this entry at its top holds tests.
    pub fn keeps_tests_in(self, name: &OsStr) -> bool {
        let folders: &[&str] = if self == Self::Kattis { &["data"] } else { &["tests", "pretests"] };
        folders.iter().any(|folder| name.eq_ignore_ascii_case(folder))
    }
}

/// Among a package's tests, these folders test its output validator, or go with one case.
pub fn holds_no_cases(folder: &OsStr) -> bool {
    let names =
        ["invalid_output", "invalid_outputs", "invalid_answer", "invalid_answers", "valid_output", "valid_outputs"];
    names.iter().any(|name| folder == *name) || split_ending(folder.as_encoded_bytes()).1 == b"files"
}

pub fn holds_invalid_inputs(folder: &Folder) -> bool {
    let mut names = folder.path.ancestors().map_while(Path::file_name).chain([&*folder.name]);
    names.any(|name| ["invalid_input", "invalid_inputs"].iter().any(|invalid| name.eq_ignore_ascii_case(invalid)))
}
