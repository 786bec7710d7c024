//! Which of a folder's files are inputs, which are answers, and which are left alone.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::rc::Rc;

use super::layout::{Answer, Form, Holds, Layout, Naming};
use super::names::{FileRole, Kind, Name};
use super::tree::EntryKind;

pub struct File {
    pub name: Name,
    pub obstacle: Option<String>,
    /// Those that it has if it is an input.
    pub answers: Vec<Answer>,
    /// Whether it is among the answers of another file.
    pub is_claimed: bool,
    /// Whether its answer is also that of a likelier input, as `1.ans` is for `1.txt` beside `1.in`.
    pub is_outdone: bool,
}

/// The files that a search met in one folder, or one file that the user named.
pub struct Group {
    pub layout: Rc<Layout>,
    pub files: Vec<File>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Named,
    Folder,
    Package,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Answer,
    Bystander,
}

/// What a folder's clear cases show about its other files.
struct Evidence {
    has_sure_inputs: bool,
    /// Some pair is called as `in_1.txt` and `out_1.txt` are.
    has_renamed_pairs: bool,
    /// It has an `in` folder, which holds the tests.
    has_input_folder: bool,
    input_patterns: HashSet<Vec<u8>>,
    answer_patterns: HashSet<Vec<u8>>,
}

impl Group {
    /// One for each file. A named file that is called like an answer is one only if `names_answers`.
    pub fn roles(&self, names_answers: bool) -> Vec<Role> {
        let evidence = LazyCell::new(|| self.evidence());
        let role = |file: &File| match file.name.kind {
            _ if file.is_claimed => Role::Answer,
            _ if self.origin == Origin::Named => {
                if names_answers && self.looks_like_answer(file) {
                    Role::Answer
                } else {
                    Role::Input
                }
            }
            _ if self.looks_like_answer(file) => Role::Answer,
            _ if file.name.is_surely_input() => Role::Input,
            _ => self.role_by(&evidence, file),
        };
        self.files.iter().map(role).collect()
    }

    fn looks_like_answer(&self, File { name, answers, .. }: &File) -> bool {
        let by_folder = match self.layout.holds {
            Holds::OnlyAnswers => !name.is_housekeeping(),
            Holds::Answers => {
                matches!(name.kind, Kind::Text | Kind::Number) && name.side.is_none() && !name.is_housekeeping()
            }
            _ => false,
        };
        name.kind == Kind::Answer || (answers.is_empty() && (by_folder || name.is_plainly_answer()))
    }

    fn role_by(&self, evidence: &Evidence, File { name, answers, is_outdone, .. }: &File) -> Role {
        let holds = self.layout.holds;
        let is_input = match answers.first() {
            None if name.is_housekeeping() => false,
            _ if holds == Holds::OnlyInputs => true,
            Some(_) => !is_outdone,
            None if matches!(name.kind, Kind::Foreign | Kind::Other) => {
                evidence.input_patterns.contains(&name.pattern())
            }
            None if evidence.answer_patterns.contains(&name.pattern()) => return Role::Answer,
            None if evidence.input_patterns.contains(&name.pattern()) => true,
            None if evidence.has_renamed_pairs => name.side == Some(FileRole::Input),
            None if evidence.has_sure_inputs || evidence.has_input_folder => false,
            None if holds == Holds::Inputs || name.is_one_of(&["in", "input"]) => true,
            None => name.kind == Kind::Text && self.origin == Origin::Folder,
        };
        if is_input { Role::Input } else { Role::Bystander }
    }

    fn evidence(&self) -> Evidence {
        let inputs = || self.files.iter().filter(|file| !file.is_claimed);
        let paired = || inputs().filter(|file| !file.answers.is_empty() && !file.is_outdone);
        let is_renamed = |file: &File| matches!(file.answers[0].form, Form::Beside(Naming::Opposite | Naming::Word(_)));
        let mut folders = self.layout.folder.entries.iter().filter(|(_, shape)| *shape == EntryKind::Folder);
        Evidence {
            has_sure_inputs: inputs().any(|file| file.name.is_surely_input()),
            has_renamed_pairs: paired().any(is_renamed),
            has_input_folder: folders.any(|(name, _)| Name::new(name).is_one_of(&["in", "input"])),
            input_patterns: paired().map(|file| file.name.pattern()).collect(),
            answer_patterns: self.files.iter().filter(|file| file.is_claimed).map(|file| file.name.pattern()).collect(),
        }
    }
}
