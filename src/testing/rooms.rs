//! Holds the order of the rooms: each folder of src/ uses only those before it.

use std::fs;
use std::path::{Path, PathBuf};

/// Files that stand below all rooms, and may use each other in this order.
const BASE: [&str; 2] = ["limits", "threads"];
const ROOMS: [&str; 12] =
    ["lang", "vm", "game", "solve", "agents", "draw", "author", "study", "judge", "editor", "cli", "testing"];

fn rank(module: &str) -> Option<usize> {
    BASE.iter().chain(&ROOMS).position(|own| *own == module)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// The source without its comments and its items under `#[cfg(test)]`. It relies on rustfmt's indentation.
fn without_tests(source: &str) -> String {
    let (mut kept, mut lines) = (String::new(), source.lines());
    while let Some(line) = lines.next() {
        let text = line.trim_start();
        if text.starts_with("#[cfg(test)]") || text.starts_with("#[cfg(all(test") {
            let indent = line.len() - text.len();
            let is_last =
                |line: &&str| line.len() - line.trim_start().len() == indent && line.ends_with([';', '}', ',']);
            lines.find(is_last);
        } else if !text.starts_with("//") {
            kept += &format!("{line}\n");
        }
    }
    kept
}

/// The modules at the crate's root that the code names. `depth` times `super::` lead there from its file.
fn modules_used(code: &str, depth: usize) -> Vec<&str> {
    let mut used = Vec::new();
    for root in ["crate::".to_owned(), "super::".repeat(depth)] {
        for path in code.split(&root).skip(1) {
            let mut nesting = 0;
            for part in path.split_inclusive(['{', '}', ',']) {
                if nesting <= 1 {
                    used.extend(part.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next());
                }
                nesting += i32::from(part.ends_with('{')) - i32::from(part.ends_with('}'));
                if nesting == 0 || !path.starts_with('{') {
                    break;
                }
            }
        }
    }
    used.retain(|module| rank(module).is_some());
    used
}

/// Of the module in this file, and all that it declares outside tests.
fn add_uses_from_above(file: &Path, room: &str, depth: usize, found: &mut Vec<String>) {
    let code = without_tests(&fs::read_to_string(file).unwrap());
    let above = modules_used(&code, depth).into_iter().filter(|used| rank(used) > rank(room));
    found.extend(above.map(|used| format!("{} uses {used}", file.display())));
    let folder = if file.ends_with("mod.rs") { file.with_file_name("") } else { file.with_extension("") };
    for line in code.lines() {
        if let [.., "mod", name] = line.split(' ').collect::<Vec<_>>()[..]
            && let Some(name) = name.strip_suffix(';')
        {
            add_uses_from_above(&file_of(&folder, name), room, depth + 1, found);
        }
    }
}

fn file_of(folder: &Path, module: &str) -> PathBuf {
    if folder.join(module).join("mod.rs").exists() {
        folder.join(module).join("mod.rs")
    } else {
        folder.join(format!("{module}.rs"))
    }
}

#[test]
fn each_room_uses_only_those_before_it() {
    let (src, mut found) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    for entry in entries(&src) {
        let name = entry.file_stem().unwrap().to_str().unwrap();
        let is_source = entry.is_dir() || entry.extension().is_some_and(|extension| extension == "rs");
        assert!(
            !is_source || rank(name).is_some() || ["lib", "main"].contains(&name),
            "{name} is none of the twelve rooms"
        );
    }
    for room in BASE.iter().chain(&ROOMS) {
        add_uses_from_above(&file_of(&src, room), room, 1, &mut found);
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn every_way_to_name_a_room_is_seen_except_in_tests() {
    let source = "use crate::{cli::{a, game}, vm};\n// crate::draw\n#[cfg(test)]\nmod tests {\n    use crate::judge;\n}\n\
        fn f() { crate::study::g(1, editor); super::super::solve::h(); super::agents() }";
    assert_eq!(modules_used(&without_tests(source), 2), ["cli", "vm", "study", "solve"]);
}
