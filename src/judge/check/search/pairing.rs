//! From the files that a search met to cases.

use std::cell::LazyCell;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::layout::{Answer, Form, Holds, Layout};
use super::names::{FileRole, Kind};
use super::package::holds_invalid_inputs;
use super::roles::{File, Group, Origin, Role};
use super::stems::Stems;
use super::tree::{FileId, FolderId};
use super::{Case, Found};

/// A file that is played, with its answers, the one to use first.
struct Input<'a> {
    layout: &'a Layout,
    file: &'a File,
    answers: Vec<Answer>,
}

pub fn pair(mut groups: Vec<Group>, left_alone: Vec<(FileId, PathBuf)>) -> Found {
    mark_claims(&mut groups);
    // `tests/*` names the answers too.
    let names_answers = groups.iter().any(|group| group.origin == Origin::Named && group.files[0].is_claimed);
    let (mut inputs, mut others, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for group in &groups {
        for (file, role) in group.files.iter().zip(group.roles(names_answers)) {
            if role != Role::Input {
                others.push((&*group.layout, file, role));
            } else if seen.insert(id_of(&group.layout, file)) {
                inputs.push(Input { layout: &group.layout, file, answers: file.answers.clone() });
            }
        }
    }
    pair_by_stem(&mut inputs);

    let (mut found, customs) = (Found::default(), LazyCell::new(|| Customs::of(&inputs)));
    for input @ Input { layout, file, answers } in &inputs {
        // An `X.out` beside an `X.ans` is commonly what a solution printed.
        let is_compared = |other: &&Answer| !has_ending(&answers[0].path, "ans") || !has_ending(&other.path, "out");
        let compared: Vec<_> = answers.iter().filter(is_compared).collect();
        seen.extend(compared.iter().map(|answer| answer.id.clone()));
        let case = Case {
            input: layout.folder.path.join(&file.name.spelling),
            answer: match answers.first() {
                Some(answer) => answer.path.clone(),
                None => layout.place_for_answer(&file.name, customs.model_for(input)),
            },
            has_answer: !answers.is_empty(),
            piped: None,
            is_paired_by_stem: answers.first().is_some_and(Answer::is_by_stem),
            other_answers: compared.iter().skip(1).map(|answer| answer.path.clone()).collect(),
            obstacle: file.obstacle.clone(),
            archive: layout.folder.archive.clone(),
        };
        if holds_invalid_inputs(&layout.folder) { &mut found.invalid_inputs } else { &mut found.cases }.push(case);
    }

    for (layout, file, role) in others {
        if seen.insert(id_of(layout, file)) {
            let path = layout.folder.path.join(&file.name.spelling);
            if role == Role::Answer && !file.is_claimed && !holds_invalid_inputs(&layout.folder) {
                found.answers_without_input.push(path.clone());
            }
            found.unused.push(path);
        }
    }
    found.unused.extend(left_alone.into_iter().filter(|(id, _)| !seen.contains(id)).map(|(_, path)| path));
    found
}

fn id_of(layout: &Layout, file: &File) -> FileId {
    layout.folder.file_id(&file.name.spelling)
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|its| its.eq_ignore_ascii_case(ending))
}

fn mark_claims(groups: &mut [Group]) {
    // For each answer, how likely an input its likeliest claimant is.
    let mut claims = HashMap::<FileId, u8>::new();
    for file in groups.iter().flat_map(|group| &group.files).filter(|file| file.name.kind != Kind::Answer) {
        for answer in &file.answers {
            let best = claims.entry(answer.id.clone()).or_default();
            *best = file.name.likelihood_as_input().max(*best);
        }
    }
    for Group { layout, files, .. } in groups {
        for file in files {
            file.is_claimed = claims.contains_key(&id_of(layout, file));
            let best = file.answers.first().and_then(|answer| claims.get(&answer.id));
            file.is_outdone = best.is_some_and(|best| *best > file.name.likelihood_as_input());
        }
    }
}

/// Gives each input without an answer the spare files of its stem. Those are not played, even if they were named.
fn pair_by_stem(inputs: &mut Vec<Input<'_>>) {
    if inputs.iter().all(|input| !input.answers.is_empty()) {
        return;
    }
    // A file is spare for an input that is likelier than this.
    let mut holds = HashMap::new();
    for Input { layout, file, answers } in inputs.iter() {
        if !answers.is_empty() {
            holds.insert(id_of(layout, file), u8::MAX);
        } else if layout.holds != Holds::OnlyAnswers {
            holds.insert(id_of(layout, file), file.name.likelihood_as_input());
        }
        holds.extend(answers.iter().map(|answer| (answer.id.clone(), u8::MAX)));
    }
    let (mut stems, mut taken) = (Stems::default(), HashSet::new());
    for Input { layout, file, answers } in inputs.iter_mut() {
        if answers.is_empty() && file.name.kind != Kind::Answer && !holds_invalid_inputs(&layout.folder) {
            let is_spare =
                |mate: &Answer| holds.get(&mate.id).is_none_or(|hold| *hold < file.name.likelihood_as_input());
            *answers = stems.mates(layout, &file.name).into_iter().filter(is_spare).collect();
            taken.extend(answers.iter().map(|answer| answer.id.clone()));
        }
    }
    inputs.retain(|input| !taken.contains(&id_of(input.layout, input.file)));
}

/// The answers that are there, for the missing ones to follow.
#[derive(Default)]
struct Customs<'a> {
    in_folder: HashMap<(FolderId, Kind, Option<FileRole>), &'a Answer>,
    /// For a package with a folder for each case.
    of_name: HashMap<OsString, &'a Answer>,
}

impl<'a> Customs<'a> {
    fn of(inputs: &'a [Input<'_>]) -> Self {
        let mut customs = Self::default();
        for Input { layout, file: File { name, .. }, answers } in inputs {
            let Some(answer) = answers.first() else { continue };
            let model = customs.in_folder.entry((layout.folder.id, name.kind, name.side)).or_insert(answer);
            if model.is_by_stem() {
                *model = answer;
            }
            let is_named_beside = matches!(answer.form, Form::Beside(_)) && !answer.is_by_stem();
            if is_named_beside && name.kind != Kind::In && name.side == Some(FileRole::Input) {
                customs.of_name.entry(name.spelling.clone()).or_insert(answer);
            }
        }
        customs
    }

    fn model_for(&self, Input { layout, file: File { name, .. }, .. }: &Input<'_>) -> Option<&'a Answer> {
        self.in_folder.get(&(layout.folder.id, name.kind, name.side)).or(self.of_name.get(&name.spelling)).copied()
    }
}

pub fn natural_order(a: &Path, b: &Path) -> Ordering {
    // Taking paths apart is slow, and most are in one folder.
    if let (Some(a), Some(b)) = (a.to_str(), b.to_str())
        && let (Some((folder, a)), Some((other, b))) = (a.rsplit_once(MAIN_SEPARATOR), b.rsplit_once(MAIN_SEPARATOR))
        && folder == other
    {
        return natord::compare_ignore_case(a, b).then_with(|| a.cmp(b));
    }
    let mut by_part =
        a.iter().zip(b).filter(|(a, b)| a != b).map(|(a, b)| {
            natord::compare_ignore_case(&a.to_string_lossy(), &b.to_string_lossy()).then_with(|| a.cmp(b))
        });
    by_part.next().unwrap_or_else(|| a.cmp(b))
}
