//! What the name of a file or a folder says of it. Names are bytes, because they need not be UTF-8.

use std::ffi::{OsStr, OsString};
use std::ops::Range;

/// Each word for an input, with its opposite. The longer of two that start alike is first.
const INPUT_WORDS: [(&str, &str); 3] = [("inputs", "outputs"), ("input", "output"), ("in", "out")];
pub const ANSWER_WORDS: [&str; 11] = [
    "expected_output",
    "expected-output",
    "expected",
    "outputs",
    "output",
    "out",
    "answers",
    "answer",
    "ans",
    "results",
    "result",
];
pub const ANSWER_ENDINGS: [&str; 3] = ["ans", "out", "ok"];
/// Rules, programs, notes, pictures, archives and backups, which often share a case's stem and are no part of it.
const FOREIGN_ENDINGS: &str = "toml yaml yml xml c cc cpp cs go h hs java js kt pas py rb rs sh bat class exe o \
    md tex pdf html desc hint interaction log err gif jpeg jpg png svg zip rar 7z tar gz xz bz2 zst bak orig tmp";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `X.in`
    In,
    /// `inputX.txt`
    InputText,
    /// `01`
    Number,
    /// `X.ans`, `X.out`, `X.ok`, `outputX.txt` or `01.a`
    Answer,
    /// Any other `X.txt`
    Text,
    /// What else may be test data: `X`, `X.dat`, `X.input` or `X.in.1`
    Data,
    /// `X.cpp`, `X.png` and the like
    Foreign,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileRole {
    Input,
    Answer,
}

/// A word for an input or an answer, where it stands in a name.
struct RoleWord {
    range: Range<usize>,
    side: FileRole,
    opposite: &'static str,
    /// False if it may be a piece of another word, as in `main` or `about`.
    is_plain: bool,
}

pub struct Name {
    pub spelling: OsString,
    pub kind: Kind,
    /// As in `in_1.txt` and `X_expected.txt`.
    pub side: Option<FileRole>,
    marks: Vec<RoleWord>,
}

impl Name {
    pub fn new(spelling: &OsStr) -> Self {
        let marks = marks(spelling.as_encoded_bytes());
        // In `knock_out_input.txt` the long word tells more, and in `1.in.ans` the last.
        let telling = marks.iter().filter(|mark| mark.is_plain).max_by_key(|mark| mark.range.len() > "out".len());
        let side = telling.map(|mark| mark.side);
        Self { spelling: spelling.to_owned(), kind: kind(spelling.as_encoded_bytes(), side), side, marks }
    }

    pub fn bytes(&self) -> &[u8] {
        self.spelling.as_encoded_bytes()
    }

    /// Whether it is an input whatever else is in its folder.
    pub fn is_surely_input(&self) -> bool {
        matches!(self.kind, Kind::In | Kind::InputText | Kind::Number)
    }

    /// Of the files with one stem, the input is the one for which this is highest.
    pub fn likelihood_as_input(&self) -> u8 {
        match self.kind {
            _ if self.is_surely_input() => 4,
            Kind::Text | Kind::Data if self.side == Some(FileRole::Input) => 3,
            Kind::Text => 2,
            // Without an ending, it may be a compiled program.
            _ => u8::from(self.bytes().contains(&b'.')),
        }
    }

    pub fn is_plainly_answer(&self) -> bool {
        self.kind == Kind::Answer
            || (matches!(self.kind, Kind::Text | Kind::Data) && self.side == Some(FileRole::Answer))
    }

    pub fn is_one_of(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.spelling.eq_ignore_ascii_case(word))
    }

    /// Whether it is one of the files that any folder may have, such as a README.
    pub fn is_housekeeping(&self) -> bool {
        let stem = split_ending(self.bytes()).0;
        ["readme", "license", "makefile"].iter().any(|name| stem.eq_ignore_ascii_case(name.as_bytes()))
    }

    /// The same for `test1.dat` and `Test20.dat`.
    pub fn pattern(&self) -> Vec<u8> {
        self.bytes().iter().filter(|byte| !byte.is_ascii_digit()).map(u8::to_ascii_lowercase).collect()
    }

    pub fn with_ending(&self, ending: &str) -> Vec<u8> {
        [split_ending(self.bytes()).0, b".", ending.as_bytes()].concat()
    }

    /// The name with `word`, or else the opposite, in place of a word for an input. The likeliest is first.
    pub fn renamed(&self, word: Option<&str>) -> impl Iterator<Item = Vec<u8>> {
        let inputs =
            |is_plain| self.marks.iter().filter(move |mark| mark.side == FileRole::Input && mark.is_plain == is_plain);
        let rename = move |mut name: Vec<u8>, mark: &RoleWord| {
            let new = in_case_of(&name[mark.range.clone()], word.unwrap_or(mark.opposite));
            name.splice(mark.range.clone(), new);
            name
        };
        let each = inputs(true).rev().chain(inputs(false)).map(move |mark| rename(self.bytes().to_vec(), mark));
        // As `input1.in` and `output1.out`.
        let all = (inputs(true).count() > 1).then(|| inputs(true).rev().fold(self.bytes().to_vec(), rename));
        each.chain(all)
    }
}

fn kind(name: &[u8], side: Option<FileRole>) -> Kind {
    let name = name.to_ascii_lowercase();
    let (stem, ending) = split_ending(&name);
    let is_number = !stem.is_empty() && stem.iter().all(u8::is_ascii_digit);
    match str::from_utf8(ending) {
        Ok("in") => Kind::In,
        Ok(ending) if ANSWER_ENDINGS.contains(&ending) => Kind::Answer,
        Ok("a") if is_number => Kind::Answer,
        Ok("txt") if stem.starts_with(b"output") => Kind::Answer,
        Ok("txt") if stem.starts_with(b"input") && side == Some(FileRole::Input) => Kind::InputText,
        Ok("txt") => Kind::Text,
        Ok("") if is_number => Kind::Number,
        Ok("" | "dat" | "input") => Kind::Data,
        Ok(ending) if ANSWER_WORDS.contains(&ending) || ending.starts_with(|c: char| c.is_ascii_digit()) => Kind::Data,
        Ok(ending) if ending.ends_with('~') || FOREIGN_ENDINGS.split(' ').any(|foreign| foreign == ending) => {
            Kind::Foreign
        }
        _ => Kind::Other,
    }
}

fn marks(name: &[u8]) -> Vec<RoleWord> {
    let inputs = INPUT_WORDS.iter().map(|(word, opposite)| (*word, FileRole::Input, *opposite));
    let words = inputs.chain(ANSWER_WORDS.iter().map(|word| (*word, FileRole::Answer, "")));
    let is_boundary = |at: usize| match (at.checked_sub(1).map(|before| name[before]), name.get(at)) {
        (Some(a), Some(b)) if a.is_ascii_alphabetic() && b.is_ascii_alphabetic() => {
            a.is_ascii_lowercase() && b.is_ascii_uppercase()
        }
        _ => true,
    };
    let (mut marks, mut at) = (Vec::new(), 0);
    while at < name.len() {
        let is_here =
            |word: &str| name[at..].get(..word.len()).is_some_and(|part| part.eq_ignore_ascii_case(word.as_bytes()));
        let found = if name[at].is_ascii_alphabetic() { words.clone().find(|(word, ..)| is_here(word)) } else { None };
        let Some((word, side, opposite)) = found else {
            at += 1;
            continue;
        };
        let end = at + word.len();
        let is_plain = word.contains("input") || word.contains("output") || (is_boundary(at) && is_boundary(end));
        marks.push(RoleWord { range: at..end, side, opposite, is_plain });
        at = end;
    }
    marks
}

fn in_case_of(model: &[u8], word: &str) -> Vec<u8> {
    let capitals =
        if model.iter().all(u8::is_ascii_uppercase) { word.len() } else { usize::from(model[0].is_ascii_uppercase()) };
    let mut word = word.as_bytes().to_vec();
    word[..capitals].make_ascii_uppercase();
    word
}

/// What stands before and after the last dot.
pub fn split_ending(name: &[u8]) -> (&[u8], &[u8]) {
    match name.iter().rposition(|byte| *byte == b'.') {
        None | Some(0) => (name, b""),
        Some(dot) => (&name[..dot], &name[dot + 1..]),
    }
}

pub fn os_string(name: Vec<u8>) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(name);
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&name).into_owned().into();
}

pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// What macOS, Windows and Git leave in folders and zips.
pub fn is_litter(name: &OsStr) -> bool {
    ["._", ".git"].iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
        || ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"].iter().any(|litter| name.eq_ignore_ascii_case(litter))
}
