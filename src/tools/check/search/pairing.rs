//! From the files that a search met to cases.

use std::cell::LazyCell;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR, Path};

use super::layout::{Form, Layout};
use super::names::{Kind, Name, Side};
use super::package::holds_invalid_inputs;
use super::roles::{File, Group, Origin, Role};
use super::tree::{FileId, FolderId};
use super::{Case, Found, SecondAnswer};

pub fn pair(mut groups: Vec<Group>) -> Found {
    mark_claimed(&mut groups);
    // `tests/*` names the answers too.
    let names_answers = groups.iter().any(|group| group.origin == Origin::Named && group.files[0].is_claimed);
    let (mut inputs, mut answers, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for group in &groups {
        for (file, role) in group.files.iter().zip(group.roles(names_answers)) {
            match role {
                Role::Input if seen.insert(id_of(&group.layout, file)) => inputs.push((&*group.layout, file)),
                Role::Answer => answers.push((&*group.layout, file)),
                _ => {}
            }
        }
    }

    let (mut found, customs) = (Found::default(), LazyCell::new(|| Customs::of(&inputs)));
    for (layout, file) in &inputs {
        let case = Case {
            input: layout.folder.path.join(&file.name.spelling),
            answer: match file.answers.first() {
                Some(answer) => answer.path.clone(),
                None => layout.place_for_answer(&file.name, customs.form_for(layout, &file.name)),
            },
            has_answer: !file.answers.is_empty(),
            obstacle: file.obstacle.clone(),
            archive: layout.folder.archive.clone(),
        };
        if holds_invalid_inputs(&layout.folder) {
            found.invalid_inputs.push(case);
            continue;
        }
        // An `X.out` beside an `X.ans` is commonly what a solution printed.
        let others = file.answers.iter().skip(1).filter(|other| other.path != case.answer.with_extension("out"));
        let second = |other: &Path| SecondAnswer { unused: other.to_owned(), used: case.answer.clone() };
        found.second_answers.extend(others.map(|other| second(&other.path)));
        found.cases.push(case);
    }

    seen.extend(inputs.iter().flat_map(|(_, file)| &file.answers).map(|answer| answer.id.clone()));
    for (layout, file) in answers {
        if seen.insert(id_of(layout, file)) && !holds_invalid_inputs(&layout.folder) {
            found.answers_without_input.push(layout.folder.path.join(&file.name.spelling));
        }
    }
    found
}

fn id_of(layout: &Layout, file: &File) -> FileId {
    layout.folder.file_id(&file.name.spelling)
}

fn mark_claimed(groups: &mut [Group]) {
    let claimants = groups.iter().flat_map(|group| &group.files).filter(|file| file.name.kind != Kind::Answer);
    let claimed: HashSet<FileId> = claimants.flat_map(|file| &file.answers).map(|answer| answer.id.clone()).collect();
    for Group { layout, files, .. } in groups {
        for file in files {
            file.is_claimed = claimed.contains(&id_of(layout, file));
        }
    }
}

/// The forms of the answers that are there, for the missing ones to follow.
#[derive(Default)]
struct Customs {
    in_folder: HashMap<(FolderId, Kind, Option<Side>), Form>,
    /// For a package with a folder for each case.
    of_name: HashMap<OsString, Form>,
}

impl Customs {
    fn of(inputs: &[(&Layout, &File)]) -> Self {
        let mut customs = Self::default();
        for (layout, File { name, answers, .. }) in inputs {
            let Some(answer) = answers.first() else { continue };
            customs.in_folder.entry((layout.folder.id, name.kind, name.side)).or_insert(answer.form);
            if matches!(answer.form, Form::Beside(_)) && name.kind != Kind::In && name.side == Some(Side::Input) {
                customs.of_name.entry(name.spelling.clone()).or_insert(answer.form);
            }
        }
        customs
    }

    fn form_for(&self, layout: &Layout, name: &Name) -> Option<Form> {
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
