//! What holds for every file that a command writes.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

use crate::check::with_files;
use crate::harness::{Folder, assert_has};

/// Each command, the file that it writes, and a part of what it writes there.
const WRITERS: [(&str, &str, &str); 5] = [
    ("run mine.toml t/1.in --html out/game --force", "out/game", "<!doctype html>"),
    ("check mine.toml t --junit out/report --force", "out/report", "<testsuites>"),
    ("simulate mine.toml t/1.in --games 2 --html out/page --force", "out/page", "<!doctype html>"),
    ("generate mine.toml out --count 1 --max-steps 1000 --force", "out/1.ans", "n is "),
    ("new mine.toml out/new.toml --force", "out/new.toml", "extends"),
];
const BLESSING: (&str, &str, &str) = ("check mine.toml t --bless=all", "t/1.ans", "n is 1");

fn prepared() -> Folder {
    with_files(&[("mine.toml", "extends = 'game.toml'"), ("t/1.in", "1"), ("out/.keep", "")])
}

fn mode(folder: &Folder, name: &str) -> u32 {
    folder.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn a_link_stays_and_its_file_keeps_its_mode() {
    for (command, output, part) in WRITERS.into_iter().chain([BLESSING]) {
        let folder = prepared().file("private", "old");
        fs::set_permissions(folder.path("private"), Permissions::from_mode(0o600)).unwrap();
        symlink("../private", folder.path(output)).unwrap();
        folder.run(command).status(0);
        assert!(folder.path(output).is_symlink(), "{command}");
        assert_has(&folder.read("private"), part);
        assert_eq!(mode(&folder, "private"), 0o600, "{command}");
    }
}

#[test]
fn a_link_to_a_file_that_is_yet_to_be_made_is_followed() {
    for (command, output, part) in WRITERS {
        let folder = prepared();
        symlink("../later", folder.path(output)).unwrap();
        folder.run(command).status(0);
        assert_has(&folder.read("later"), part);
        assert_eq!(mode(&folder, "later"), mode(&folder, "mine.toml"), "{command}");
    }
}

#[test]
fn a_named_pipe_is_written_to() {
    for (command, output, part) in WRITERS {
        let folder = prepared();
        let script = format!(r#"mkfifo {output}; timeout 60 cat {output} & "$HOUSERULES" {command} > /dev/null"#);
        assert_has(&folder.shell(&script).status(0).stdout, part);
        assert!(folder.path(output).metadata().unwrap().file_type().is_fifo(), "{command}");
    }
}

#[test]
fn no_output_may_be_a_rule_file_under_any_name() {
    for (command, output, _) in WRITERS.into_iter().chain([BLESSING]) {
        for link in [symlink, fs::hard_link] {
            for rules in ["mine.toml", "game.toml"] {
                let folder = prepared();
                let before = folder.read(rules);
                link(folder.path(rules), folder.path(output)).unwrap();
                let outcome = folder.run(command);
                let said = outcome.stdout + &outcome.stderr;
                assert!(said.contains("this command reads") || said.contains("would extend"), "{command}: {said}");
                assert_ne!(outcome.status, Some(0), "{command}");
                assert_eq!(folder.read(rules), before, "{command}");
            }
        }
    }
}

#[test]
fn no_report_may_be_a_file_that_is_read_even_with_force() {
    let folder = prepared().file("t/1.ans", "n is 1").file("other.toml", "extends = 'game.toml'");
    for (command, file) in [
        ("simulate mine.toml t/1.in --html", "mine.toml"),
        ("simulate mine.toml t/1.in --html", "./t/../t/1.in"),
        ("simulate mine.toml - < t/1.in --html", "t/1.in"),
        ("simulate mine.toml t/1.in --vs other.toml --html", "other.toml"),
        ("run mine.toml t/1.in --html", "game.toml"),
        ("run mine.toml < t/1.in --html", "t/1.in"),
        ("play mine.toml t/1.in --html", "t/1.in"),
        ("check mine.toml t --junit", "t/1.in"),
        ("check mine.toml t --junit", "t/1.ans"),
    ] {
        let before = folder.read(file);
        assert_has(
            &folder.shell(&format!(r#""$HOUSERULES" {command} {file} --force"#)).refused(),
            "this command reads",
        );
        assert_eq!(folder.read(file), before);
    }
}

#[test]
fn a_file_on_standard_output_is_alone_there() {
    for (command, start, end, report) in [
        ("check mine.toml t --junit /dev/stdout", "<?xml", "</testsuites>", "1 case"),
        ("check mine.toml t --junit all", "<?xml", "</testsuites>", "1 case"),
        ("simulate mine.toml t/1.in --games 2 --html /dev/stdout", "<!doctype html>", "</html>", "2 games"),
        ("run mine.toml t/1.in --html /dev/stdout", "<!doctype html>", "</html>", "n is 1"),
    ] {
        let folder = prepared().file("all", "before\n");
        assert_has(&folder.shell(&format!(r#""$HOUSERULES" {command} >> all"#)).status(0).stderr, report);
        let all = folder.read("all");
        assert!(all.starts_with(&format!("before\n{start}")) && all.trim_end().ends_with(end), "{all}");
    }
    assert_eq!(prepared().shell(r#""$HOUSERULES" check mine.toml t --junit /dev/null > /dev/null"#).ok(), "");
}

#[test]
fn a_bad_target_is_found_before_the_work() {
    let folder = prepared();
    symlink("loop", folder.path("loop")).unwrap();
    for target in ["out", "new/", "t/1.in/x", "loop", "/proc/x", &"x".repeat(300)] {
        let check = folder.run_with(&["check", "mine.toml", "t", "--program", "touch ran", "--junit", target]);
        assert_has(&check.refused(), "cannot write");
        assert!(!folder.path("ran").exists(), "{target}");
        let endless = format!("simulate mine.toml t/1.in --games 1000000000000 --html {target}");
        assert_has(&folder.run(&endless).refused(), "cannot write");
    }
    // There are not that many inputs, which is what the work would have found.
    assert_has(&folder.run("generate mine.toml /proc/x --count 1000").refused(), "cannot write");
}

#[test]
fn a_report_that_cannot_be_written_costs_no_other() {
    let outcome = prepared().run("check mine.toml t --junit /dev/full").status(2);
    assert_has(&outcome.stdout, "1 case");
    assert_has(&outcome.stderr, "cannot write /dev/full");
}

#[test]
fn an_answer_that_two_inputs_share_is_not_written() {
    let folder = prepared().file("t/1.ans", "n is 1").file("t/2.in", "2");
    symlink("1.ans", folder.path("t/2.ans")).unwrap();
    assert_has(&folder.run("check mine.toml t --bless=all").status(1).stdout, "it is also the answer of t/1.in");
    assert_has(&folder.run("generate mine.toml t --count 2 --force").refused(), "t/1.ans and t/2.ans are one file");
    assert_eq!(folder.read("t/1.ans"), "n is 1");
}

#[test]
fn an_input_is_never_beside_another_inputs_answer() {
    let folder = prepared().file("t/1.out", "n is 1");
    // The answer cannot be written, which stops the command between the two files of a pair.
    symlink("/dev/full", folder.path("t/1.ans")).unwrap();
    folder.run("generate mine.toml t --count 1 --max-steps 1000 --force").refused();
    assert!(!folder.path("t/1.in").exists());
}
