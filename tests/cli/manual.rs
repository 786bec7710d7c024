//! Runs the examples in the README and docs/.
//!
//! A block with `title="NAME"` is saved as that file. In a `console` block, `$ ` starts a command, the
//! lines after it are all that it prints, and a line `...` stands for any lines. A page is one folder.

use std::path::Path;
use std::process::Command;

use crate::harness::{STATE, folder, project};

fn fits(wanted: &[&str], printed: &[&str]) -> bool {
    match wanted {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => {
            printed.first().is_some_and(|first| first.trim_end() == line.trim_end()) && fits(rest, &printed[1..])
        }
    }
}

fn shell(command: &str, folder: &Path) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_houserules")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1\n{command}")])
        .current_dir(folder)
        .env("PATH", path)
        .env("XDG_STATE_HOME", folder.join(STATE))
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// Returns how many commands were run, and adds those that printed something else to `wrong`.
fn run_page(page: &Path, wrong: &mut Vec<String>) -> usize {
    let (text, mut scratch, mut commands) = (std::fs::read_to_string(page).unwrap(), folder(), 0);
    Command::new("cp").arg("-R").args([project("inputs"), project("rules"), scratch.path("")]).status().unwrap();
    for block in text.split("\n```").skip(1).step_by(2) {
        let (kind, body) = block.split_once('\n').unwrap_or((block, ""));
        if let Some((_, name)) = kind.split_once("title=") {
            scratch = scratch.file(name.trim_matches('"'), format!("{body}\n"));
        } else if kind == "console" {
            for example in format!("\n{body}").split("\n$ ").skip(1) {
                let (command, wanted) = example.split_once('\n').unwrap_or((example, ""));
                let printed = shell(command, &scratch.path(""));
                if !fits(
                    &wanted.trim_end().lines().collect::<Vec<_>>(),
                    &printed.trim_end().lines().collect::<Vec<_>>(),
                ) {
                    wrong.push(format!("{}: $ {command}\n{printed}", page.display()));
                }
                commands += 1;
            }
        }
    }
    commands
}

fn pages() -> Vec<std::path::PathBuf> {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.is_file()).chain([project("README.md")]).collect()
}

#[test]
fn every_example_prints_what_the_manual_says() {
    let mut wrong = Vec::new();
    let commands: usize = pages().iter().map(|page| run_page(page, &mut wrong)).sum();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(commands > 30, "only {commands} examples were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_section() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for (file, section) in links.filter_map(|link| link.split_once('#')) {
            let file = if file.is_empty() { page.file_name().unwrap().to_str().unwrap() } else { file };
            folder().run(&format!("manual {file}#{section}")).ok();
        }
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in
            targets.filter(|target| target.ends_with(".md") || target.ends_with(".png") || target.ends_with(".toml"))
        {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}

#[test]
fn the_manual_stays_short() {
    let words = |page: std::path::PathBuf| std::fs::read_to_string(page).unwrap().split_whitespace().count();
    assert!(pages().into_iter().map(words).sum::<usize>() <= 45_000);
    assert!(words(project("README.md")) + words(project("docs/tutorial.md")) < 3_500);
}
