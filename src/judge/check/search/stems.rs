//! Pairs an input with the one other file of its stem, where no name says what its answer is.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::iter::once;

use super::layout::{Answer, Form, Layout, Naming};
use super::names::{Kind, Name, split_ending};
use super::tree::{EntryKind, Folder, FolderId};

/// The files that could be answers, by their stem in lower case. A folder is indexed when it is first needed.
#[derive(Default)]
pub struct Stems(HashMap<FolderId, HashMap<Vec<u8>, Vec<Name>>>);

impl Stems {
    /// For `1.in`, such as `1.sol` and `1.in.sol`, beside it or in a folder of its answers.
    pub fn mates(&mut self, layout: &Layout, input: &Name) -> Vec<Answer> {
        let mut stems = vec![split_ending(input.bytes()).0, input.bytes()];
        stems.dedup();
        let keeps_case = layout.folder.has_twins(input.bytes());
        let apart = layout.mirrors.iter().map(|mirror| (mirror, Form::Apart(Naming::Stem)));
        let mut mates = Vec::new();
        for (folder, form) in once((&layout.folder, Form::Beside(Naming::Stem))).chain(apart) {
            let index = self.0.entry(folder.id).or_insert_with(|| by_stem(folder));
            for stem in &stems {
                for name in index.get(&stem.to_ascii_lowercase()).into_iter().flatten() {
                    let (its_stem, ending) = split_ending(name.bytes());
                    // Without an ending, it is a compiled program.
                    let is_no_answer = form == Form::Beside(Naming::Stem)
                        && (ending.is_empty() || name.is_surely_input() || name.spelling == input.spelling);
                    if !is_no_answer && (!keeps_case || its_stem == *stem) {
                        let (path, id) = (folder.path.join(&name.spelling), folder.file_id(&name.spelling));
                        mates.push(Answer { form, path, id });
                    }
                }
            }
        }
        mates
    }
}

fn by_stem(folder: &Folder) -> HashMap<Vec<u8>, Vec<Name>> {
    let mut index = HashMap::<_, Vec<_>>::new();
    for (spelling, shape) in &folder.entries {
        let name = Name::new(spelling);
        if *shape != EntryKind::Folder && !matches!(name.kind, Kind::In | Kind::Foreign) && !is_numbered(spelling) {
            index.entry(split_ending(name.bytes()).0.to_ascii_lowercase()).or_default().push(name);
        }
    }
    index
}

/// `test.1` and `test.2` are two cases.
fn is_numbered(name: &OsStr) -> bool {
    split_ending(name.as_encoded_bytes()).1.first().is_some_and(u8::is_ascii_digit)
}
