//! Where the answers to a folder's inputs may be, and what they may be called.

use std::ffi::OsStr;
use std::iter::once;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::names::{ANSWER_ENDINGS, ANSWER_WORDS, FileRole, Kind, Name, os_string};
use super::tree::{EntryKind, FileId, Folder, Tree};

/// How an answer's name comes from its input's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Naming {
    Same,
    /// In place of the input's own.
    Ending(&'static str),
    /// `out` for `in`, and `output` for `input`.
    Opposite,
    /// In place of `in` or `input`.
    Word(&'static str),
    /// Any ending in place of the input's own.
    Stem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// In the input's folder.
    Beside(Naming),
    /// In a folder such as `out`, for an input in `in`.
    Apart(Naming),
}

#[derive(Clone)]
pub struct Answer {
    pub form: Form,
    pub path: PathBuf,
    pub id: FileId,
}

impl Answer {
    pub fn is_by_stem(&self) -> bool {
        matches!(self.form, Form::Beside(Naming::Stem) | Form::Apart(Naming::Stem))
    }
}

/// What the names of a folder and of those around it say of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// It is called `input`.
    OnlyInputs,
    /// It is called `in`, or there is a folder for its answers.
    Inputs,
    /// It is called `out` or the like, or lies in such a folder that has an `in` beside it.
    Answers,
    /// It is the `out` beside an `in`.
    OnlyAnswers,
    Anything,
}

pub struct Layout {
    pub folder: Rc<Folder>,
    pub holds: Holds,
    /// The folders that hold answers to its inputs.
    pub mirrors: Vec<Rc<Folder>>,
    /// Where such a folder belongs, if there is none yet.
    missing_mirror: Option<PathBuf>,
    /// The words for an answer that occur in these folders. Looking for the others would slow a large batch down.
    answer_words: Vec<&'static str>,
}

impl Layout {
    pub fn of(folder: Rc<Folder>, tree: &mut Tree) -> Self {
        let name = Name::new(&folder.name);
        let (mut mirrors, mut depth_in_answers) = (Vec::new(), None);
        let is_telling = |path: &Path| path.file_name().is_none_or(|name| Name::new(name).side.is_some());
        let above =
            folder.path.ancestors().enumerate().filter(|(depth, path)| *depth == 0 || path.file_name().is_some());
        for (depth, path) in above.filter(|(_, path)| is_telling(path)) {
            let (top, below) = (tree.folder(path), folder.path.strip_prefix(path).unwrap_or(path));
            let (top_name, is_outside_zip) = (Name::new(&top.name), top.archive.is_some() != folder.archive.is_some());
            let (Some(side), false) = (top_name.side, is_outside_zip) else { continue };
            let Some(parent) = tree.parent(&top) else { continue };
            if side == FileRole::Input {
                let paths = answer_folders(&parent, &top_name).map(|name| parent.path.join(name).join(below));
                mirrors.extend(
                    paths.map(|path| tree.folder(&path)).filter(|mirror| depth == 0 || mirror.obstacle.is_none()),
                );
            } else if is_answer_folder(&parent, &top.name) {
                depth_in_answers.get_or_insert(depth);
            }
        }
        let is_called_in = name.is_one_of(&["in", "input"]);
        let holds = match depth_in_answers {
            _ if name.is_one_of(&["input"]) => Holds::OnlyInputs,
            _ if is_called_in || !mirrors.is_empty() => Holds::Inputs,
            Some(0) if name.is_one_of(&ANSWER_WORDS) => Holds::OnlyAnswers,
            Some(_) => Holds::Answers,
            None if name.is_one_of(&ANSWER_WORDS) => Holds::Answers,
            None => Holds::Anything,
        };
        let parent = if is_called_in && mirrors.is_empty() { tree.parent(&folder) } else { None };
        let missing_mirror =
            parent.zip(name.renamed(None).next()).map(|(parent, out)| parent.path.join(os_string(out)));
        let entries = once(&folder).chain(&mirrors).flat_map(|folder| &folder.entries);
        let all_names = entries.map(|(name, _)| name.to_string_lossy()).collect::<String>().to_ascii_lowercase();
        let answer_words = ANSWER_WORDS.into_iter().filter(|word| all_names.contains(word)).collect();
        Self { folder, holds, mirrors, missing_mirror, answer_words }
    }

    /// All that are there, the one to use first.
    pub fn answers(&self, input: &Name, is_named: bool) -> Vec<Answer> {
        let keeps_case = self.folder.has_twins(input.bytes());
        let mut answers = Vec::<Answer>::new();
        let mirrors: Vec<_> = self.mirrors.iter().filter(|mirror| !self.has_own_case(mirror, input)).cloned().collect();
        for form in self.forms(input, is_named) {
            let (folders, naming) = match form {
                Form::Beside(naming) => (std::slice::from_ref(&self.folder), naming),
                Form::Apart(naming) => (&mirrors[..], naming),
            };
            for name in naming.names(input) {
                for folder in folders {
                    let Some((name, shape)) = folder.find(&name, keeps_case) else { continue };
                    let id = folder.file_id(name);
                    let is_something_else = match form {
                        _ if folder.id == self.folder.id && *name == input.spelling => true,
                        Form::Beside(Naming::Ending(_)) => false,
                        Form::Beside(_) => *shape == EntryKind::Folder || has_own_answer(folder, &Name::new(name)),
                        Form::Apart(_) => *shape == EntryKind::Folder,
                    };
                    if !is_something_else && answers.iter().all(|answer| answer.id != id) {
                        answers.push(Answer { form, path: folder.path.join(name), id });
                    }
                }
            }
        }
        answers
    }

    /// With `01` and `01.a` of its own, `out` is just another folder of cases. `output` beside `input` never is.
    fn has_own_case(&self, mirror: &Folder, input: &Name) -> bool {
        let is_output = self.holds == Holds::OnlyInputs && mirror.name.eq_ignore_ascii_case("output");
        !is_output && mirror.find(input.bytes(), false).is_some() && has_own_answer(mirror, input)
    }

    fn forms(&self, input: &Name, is_named: bool) -> Vec<Form> {
        let endings = ANSWER_ENDINGS.map(Naming::Ending).into_iter();
        let words = self.answer_words.iter().copied().map(Naming::Word);
        let numbered = (input.kind == Kind::Number).then_some(Naming::Ending("a"));
        // `a.out` is no answer to `a.cpp`.
        let is_taken_as_input = is_named || self.holds == Holds::OnlyInputs;
        let beside: Vec<Naming> = match input.kind {
            Kind::In => endings.clone().chain(once(Naming::Opposite)).chain(words.clone()).collect(),
            Kind::Foreign if !is_taken_as_input => Vec::new(),
            Kind::Other if !is_taken_as_input => endings.clone().collect(),
            _ => once(Naming::Opposite).chain(numbered).chain(endings.clone()).chain(words.clone()).collect(),
        };
        let beside = beside.into_iter().map(Form::Beside);
        if self.mirrors.is_empty() {
            return beside.collect();
        }
        if input.kind == Kind::Foreign && !is_taken_as_input {
            return [Naming::Opposite, Naming::Same].map(Form::Apart).into();
        }
        let first = if input.kind == Kind::In {
            [Naming::Same, Naming::Ending("ans")]
        } else {
            [Naming::Opposite, Naming::Same]
        };
        let others = endings.chain(numbered).chain([Naming::Opposite, Naming::Ending("txt")]).chain(words);
        let apart = first.into_iter().chain(others).map(Form::Apart);
        let is_apart_first = self.holds == Holds::OnlyInputs && input.kind != Kind::In;
        if is_apart_first { apart.chain(beside).collect() } else { beside.chain(apart).collect() }
    }

    /// Where a missing answer belongs: in the form that like inputs have, if there is one.
    pub fn place_for_answer(&self, input: &Name, custom: Option<&Answer>) -> PathBuf {
        if let Some(Answer { path, .. }) = custom.filter(|custom| custom.is_by_stem()) {
            return path.with_file_name(&input.spelling).with_extension(path.extension().unwrap_or_default());
        }
        let mirror = self.mirrors.first().map(|mirror| &mirror.path).or(self.missing_mirror.as_ref());
        let is_marked = input.side == Some(FileRole::Input);
        let usual = match input.kind {
            Kind::In if self.holds == Holds::OnlyInputs && self.mirrors.is_empty() => {
                Form::Beside(Naming::Ending("ans"))
            }
            Kind::In if mirror.is_some() => Form::Apart(Naming::Ending("out")),
            _ if mirror.is_some() => Form::Apart(if is_marked { Naming::Opposite } else { Naming::Same }),
            Kind::InputText | Kind::Text | Kind::Data if is_marked => Form::Beside(Naming::Opposite),
            Kind::Number => Form::Beside(Naming::Ending("a")),
            _ => Form::Beside(Naming::Ending("ans")),
        };
        let place = |form| match form {
            Form::Apart(naming) => Some(mirror?.join(os_string(naming.names(input).into_iter().next()?))),
            // A file that is named on the command line may itself be called like an answer.
            Form::Beside(naming) => {
                let name = naming.names(input).into_iter().find(|name| !name.eq_ignore_ascii_case(input.bytes()))?;
                Some(self.folder.path.join(os_string(name)))
            }
        };
        let last_resort = || self.folder.path.join(os_string(input.with_ending("out")));
        custom.map(|custom| custom.form).into_iter().chain([usual]).find_map(place).unwrap_or_else(last_resort)
    }
}

impl Naming {
    fn names(self, input: &Name) -> Vec<Vec<u8>> {
        match self {
            Self::Same => vec![input.bytes().to_vec()],
            Self::Ending(ending) => vec![input.with_ending(ending)],
            Self::Opposite => input.renamed(None).collect(),
            Self::Word(word) => input.renamed(Some(word)).collect(),
            Self::Stem => Vec::new(),
        }
    }
}

/// `logout.txt` is no answer to `login.txt` if there is a `logout.ans`.
fn has_own_answer(folder: &Folder, name: &Name) -> bool {
    let has = |ending: &str| folder.find(&name.with_ending(ending), false).is_some();
    match name.kind {
        Kind::Answer | Kind::Data | Kind::Foreign | Kind::Other => false,
        Kind::Number if has("a") => true,
        Kind::InputText if name.renamed(None).any(|output| folder.find(&output, false).is_some()) => true,
        _ => ANSWER_ENDINGS.into_iter().any(has),
    }
}

/// The folders in `parent` that are to `inputs` as `out` is to `in`.
fn answer_folders<'a>(parent: &'a Folder, inputs: &Name) -> impl Iterator<Item = &'a OsStr> {
    let names = once(None).chain(ANSWER_WORDS.map(Some)).flat_map(|word| inputs.renamed(word));
    let found = names.filter_map(|name| parent.find(&name, false));
    found.filter(|(_, shape)| *shape == EntryKind::Folder).map(|(name, _)| name.as_os_str())
}

fn is_answer_folder(parent: &Folder, name: &OsStr) -> bool {
    let folders = parent.entries.iter().filter(|(_, shape)| *shape == EntryKind::Folder);
    let mut inputs = folders.map(|(other, _)| Name::new(other)).filter(|other| other.side == Some(FileRole::Input));
    inputs.any(|inputs| answer_folders(parent, &inputs).any(|answers| answers == name))
}
