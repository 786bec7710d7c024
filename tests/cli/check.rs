//! `houserules check`

use serde_json::{Value, json};

use crate::harness::{Folder, assert_has, with_rules};

/// Prints `n is N`, and never ends for 99.
pub const ECHO: &str = "format = 1
params = { players = 1, extra = 0 }
input.fields.n = { min = 0, max = 99 }
endings.over = { on = 'round_end', when = 'n < 99' }
output.lines.n = 'n is {n + extra}'
";

pub fn with_files(files: &[(&str, &str)]) -> Folder {
    files.iter().fold(with_rules(ECHO), |folder, (name, content)| folder.file(name, content))
}

/// "INPUT STATUS" for each case.
pub fn statuses(report: &Value) -> Vec<String> {
    let line = |case: &Value| format!("{} {}", case["input"].as_str().unwrap(), case["status"].as_str().unwrap());
    report["cases"].as_array().unwrap().iter().map(|case| line(case).replace('\\', "/")).collect()
}

fn one_of_each_status() -> Folder {
    with_files(&[
        ("t/1.in", "1"),
        ("t/1.ans", "n is 1\n"),
        ("t/2.in", "2"),
        ("t/2.ans", "n is 3\n"),
        ("t/3.in", "\n x"),
        ("t/10.in", "10"),
    ])
}

#[test]
fn each_status_is_reported_in_natural_order() {
    let folder = one_of_each_status();
    let report = folder.run("check game.toml t --json").status(1).json();
    assert_eq!(statuses(&report), ["t/1.in pass", "t/2.in fail", "t/3.in error", "t/10.in no-answer"]);
    assert!(["format", "passed", "failed", "errors", "no_answer"].iter().all(|key| report[key] == 1));
    assert_eq!(report["cases"][1]["differences"], json!([{ "line": 1, "expected": "n is 3", "found": "n is 2" }]));
    assert_has(report["cases"][2]["place"].as_str().unwrap(), "3.in:2:2");
    assert_has(report["cases"][2]["message"].as_str().unwrap(), "but is `x`");
    assert_eq!(folder.run("check game.toml t --jobs 1"), folder.run("check game.toml t --jobs 4"));
}

#[test]
fn a_missing_answer_fails_only_when_answers_are_required() {
    let folder = with_files(&[("1.in", "1")]);
    assert_has(&folder.run("check game.toml 1.in").ok(), "0 passed, 0 failed, 0 errors, 1 without an answer");
    folder.run("check game.toml 1.in --require-answers").status(1);
}

#[test]
fn a_game_past_its_limit_is_an_error_that_stops_no_other() {
    let folder = with_files(&[("1.in", "99"), ("2.in", "2"), ("2.ans", "n is 2")]);
    let report = folder.run("check game.toml 1.in 2.in --max-steps 1000 --json").status(1).json();
    assert_eq!(statuses(&report), ["1.in error", "2.in pass"]);
}

#[test]
fn every_layout_finds_its_answer_in_any_letter_case() {
    let pairs = [
        ("t/a/x.in", "t/a/x.ans"),
        ("t/a/y.1.in", "t/a/y.1.out"),
        ("t/a/z.IN", "t/a/z.Ans"),
        ("t/b/input.txt", "t/b/output.txt"),
        ("t/b/Input7.TXT", "t/b/output7.txt"),
        ("t/c/input/input00.txt", "t/c/output/output00.txt"),
        ("t/c/input/one", "t/c/output/one"),
        ("t/c/input/two.txt", "t/c/output/two.txt"),
        ("t/d/01", "t/d/01.a"),
        ("t/e/game.txt", "t/e/game.out"),
    ];
    let ignored =
        ["t/a/notes.txt", "t/c/notes.txt", "t/a/x.out", "t/.git/1.in", "t/a/._x.in", "t/__MACOSX/x.in", "t/e/a.md"];
    let folder = pairs.iter().fold(with_files(&ignored.map(|name| (name, "?"))), |folder, (input, answer)| {
        folder.file(input, "1").file(answer, "n is 1")
    });
    let outcome = folder.run("check game.toml t --json").status(0);
    assert_eq!(statuses(&outcome.json()), pairs.map(|(input, _)| format!("{input} pass")));
    assert_eq!(outcome.stderr, "");
    assert_has(&folder.run("check game.toml t/c/input").ok(), "3 passed");
}

#[test]
fn a_named_file_is_an_input_whatever_its_name_and_counts_once() {
    let folder = with_files(&[(".odd.dat", "1"), (".odd.ans", "n is 1"), ("t/1.in", "1"), ("5.ans", "5")]);
    let report = folder.run("check game.toml .odd.dat t t/1.in ./t/../t 5.ans --json").status(0).json();
    assert_eq!(statuses(&report), [".odd.dat pass", "5.ans no-answer", "t/1.in no-answer"]);
}

#[test]
fn a_missing_path_or_no_input_is_refused() {
    let folder = with_files(&[("t/1.in", "1"), ("u/1.ans", "")]);
    assert_has(&folder.run("check game.toml t nowhere").refused(), "cannot read nowhere");
    assert_has(&folder.run("check game.toml u").refused(), "found no input in u");
    assert_has(&folder.run("check game.toml t u").status(0).stderr, "1.ans is an answer without an input");
}

#[test]
fn the_comparisons_go_from_strict_to_loose() {
    let utf16: Vec<u8> = "\u{feff}n is 1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let answers: [(&[u8], [i32; 3]); 8] = [
        (b"n is 1\n", [0, 0, 0]),
        (b"n is 1", [1, 0, 0]),
        (b"\xef\xbb\xbfn is 1 \t\r\n\r\n", [1, 0, 0]),
        (&utf16, [1, 0, 0]),
        (b"\nn  is\n1", [1, 1, 0]),
        (b" n is 1\n", [1, 1, 0]),
        (b"n is 1\n1\n", [1, 1, 1]),
        (b"", [1, 1, 1]),
    ];
    for (answer, exits) in answers {
        let folder = with_files(&[("1.in", "1")]).file("1.ans", answer);
        let exit = |how| folder.run(&format!("check game.toml 1.in {how}")).status.unwrap();
        assert_eq!(["--compare exact", "", "--compare tokens"].map(exit), exits, "{}", answer.escape_ascii());
    }
}

#[test]
fn a_difference_is_short_and_shows_what_cannot_be_seen() {
    let long = format!("n is 1\r\n{}", format!("{}\n", "é".repeat(5000)).repeat(100));
    let text =
        with_files(&[("1.in", "1"), ("1.ans", &long)]).run("check game.toml 1.in --compare exact").status(1).stdout;
    assert_has(&text, r"expected: n is 1\r\n");
    assert_has(&text, "and 97 more");
    assert!(text.len() < 1000, "{text}");
}

#[test]
fn the_replay_command_is_quoted_and_keeps_the_options() {
    let folder = with_files(&[("it's 1.in", "1\n"), ("it's 1.ans", "n is 1")]);
    let outcome = folder.run_with(&["check", "game.toml", "it's 1.in", "--set", "extra= 2", "--seed", "4", "--strict"]);
    let replay = r"houserules run game.toml 'it'\''s 1.in' --set 'extra= 2' --seed 4 --strict --trace";
    assert_has(&outcome.status(1).stdout, replay);
}

#[test]
fn blessing_writes_missing_answers_and_only_all_replaces_one() {
    let folder = one_of_each_status().file("t/1.ans", "n is 1\r\n");
    folder.run("check game.toml --bless t").status(1);
    assert_eq!([folder.read("t/2.ans"), folder.read("t/10.ans")], ["n is 3\n", "n is 10\n"]);
    assert_eq!(folder.run("check game.toml t --bless=all --json").status(1).json()["blessed"], 1);
    assert_eq!([folder.read("t/1.ans"), folder.read("t/2.ans")], ["n is 1\r\n", "n is 2\n"]);
    assert!(!folder.path("t/3.ans").exists());
}

#[test]
fn blessing_writes_the_name_that_the_layout_expects() {
    let pairs = [
        ("t/a/input1.txt", "t/a/output1.txt"),
        ("t/b/input/x", "t/b/output/x"),
        ("t/c/input/input2.txt", "t/c/output/output2.txt"),
        ("t/d/07", "t/d/07.a"),
        ("t/e/x.txt", "t/e/x.ans"),
    ];
    let folder = with_files(&pairs.map(|(input, _)| (input, "1")));
    assert_has(&folder.run("check game.toml t --bless --require-answers").ok(), "0 passed");
    assert_eq!(pairs.map(|(_, answer)| folder.read(answer)), ["n is 1\n"; 5]);
    assert_has(&folder.run("check game.toml t").ok(), "5 cases: 5 passed");
}

#[test]
fn junit_has_every_status_and_only_legal_characters() {
    let folder = one_of_each_status().file("t/3.in", "<&\u{1b}\u{ffff}").file("t/2.ans", "]]>\u{7}");
    folder.run("check game.toml t --junit out/report.xml").status(1);
    let xml = folder.read("out/report.xml");
    assert_has(&xml, r#"tests="4" failures="1" errors="1" skipped="1""#);
    for part in ["3.in:1:1: ", "&lt;&amp;", "]]&gt;", r#"type="wrong-answer""#] {
        assert_has(&xml, part);
    }
    assert!(!xml.contains(|c: char| c == '\u{ffff}' || (c.is_control() && c != '\n')), "{xml:?}");
    folder.run("check game.toml t --junit out/report.xml --require-answers").status(1);
    assert_has(&folder.read("out/report.xml"), r#"failures="2" errors="1" skipped="0""#);
}

#[test]
fn junit_replaces_no_file_but_a_report() {
    let folder = one_of_each_status();
    assert_has(&folder.run("check game.toml --junit t/1.in t/2.in").refused(), "which is no report");
    assert_eq!(folder.read("t/1.in"), "1");
    for (name, old) in [
        ("pom.xml", "<?xml version='1.0'?>\n<project><testsuites/></project>"),
        ("index.html", "<!doctype html><html></html>"),
        ("notes.xml", "<!-- <testsuites> -->"),
        ("todo.xml", "milk <testsuites/>"),
    ] {
        let folder = one_of_each_status().file(name, old);
        assert_has(&folder.run(&format!("check game.toml t --junit {name}")).refused(), "`--force`");
        assert_eq!(folder.read(name), old);
        folder.run(&format!("check game.toml t --junit {name} --force")).status(1);
        assert_has(&folder.read(name), "<testcase");
    }
    for old in ["", "\u{feff}<?xml version='1.0'?>\r\n<!-- old -->\r\n<testsuite name='x'/>"] {
        let folder = one_of_each_status().file("old", old);
        folder.run("check game.toml t --junit old").status(1);
        assert_has(&folder.read("old"), "<testcase");
    }
}

#[test]
fn junits_class_has_no_dot() {
    let folder = with_files(&[("1.in", "1"), ("my.games/echo.v2.toml", ECHO)]);
    for (rules, class) in [("game.toml", "game"), ("./my.games/echo.v2.toml", "echo_v2")] {
        folder.run(&format!("check {rules} 1.in --junit report.xml")).ok();
        assert_has(&folder.read("report.xml"), &format!(r#"classname="{class}""#));
    }
}

#[cfg(target_os = "linux")]
mod on_linux {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;
    use std::path::Path;
    use std::process::Command;

    use super::*;
    use crate::harness::Outcome;

    fn judge(folder: &Folder, program: &str, options: &[&str]) -> Outcome {
        folder.run_with(&[&["check", "game.toml", "t", "--json", "--program", program], options].concat())
    }

    fn assert_ended(folder: &Folder) {
        for id in folder.read("ids").lines() {
            assert!(!Path::new("/proc").join(id).exists(), "process {id} is left");
        }
    }

    #[test]
    fn odd_entries_neither_hang_nor_stop_the_run() {
        let folder = with_files(&[("t/1.in", "1"), ("t/1.ans", "n is 1"), ("t/4.in", "1")]);
        symlink(".", folder.path("t/loop")).unwrap();
        symlink("gone", folder.path("t/2.in")).unwrap();
        symlink("self", folder.path("t/self")).unwrap();
        assert!(
            Command::new("mkfifo")
                .args(["t/3.in", "t/4.ans"].map(|name| folder.path(name)))
                .status()
                .unwrap()
                .success()
        );
        for (name, content) in [(&b"input\xff\x1b.txt"[..], "1"), (b"output\xff\x1b.txt", "n is 2")] {
            std::fs::write(folder.path("t").join(OsStr::from_bytes(name)), content).unwrap();
        }
        let report = folder.run("check game.toml t --json").status(1).json();
        let last = "t/input\u{fffd}\u{1b}.txt fail";
        assert_eq!(statuses(&report), ["t/1.in pass", "t/2.in error", "t/3.in error", "t/4.in error", last]);
        assert_eq!(report["cases"][4]["replay"], r"houserules run game.toml $'t/input\xff\x1b.txt' --trace");
        assert!(!folder.run("check game.toml t").stdout.contains('\u{1b}'));
    }

    #[test]
    fn a_program_gets_clean_text_and_is_held_to_the_answer_or_the_engine() {
        let files = [("t/1.in", "\u{feff}1\r\n"), ("t/2.in", "2\n"), ("t/2.ans", "n is 5"), ("t/3.in", "x")];
        let report = judge(&with_files(&files), r#"read n; printf 'n is %d\r\n' "$n""#, &[]).status(1).json();
        assert_eq!(statuses(&report), ["t/1.in pass", "t/2.in fail", "t/3.in error"]);
    }

    #[test]
    fn a_program_need_not_read_its_input() {
        judge(&with_files(&[("t/1.in", &format!("1{}", " ".repeat(1 << 20)))]), "echo n is 1", &[]).ok();
    }

    #[test]
    fn each_mishap_fails_its_case_with_its_own_reason() {
        let folder = with_files(&[("t/1.in", "1\n")]);
        for (program, timeout, reason, detail) in [
            ("echo n is 1; echo oops >&2; exit 3", "60", "crash", "exit status 3\n| oops"),
            ("kill -SEGV $$", "60", "crash", "SIGSEGV"),
            ("sleep 600", "0.1", "timeout", "0.1 s"),
            ("exec >&- 2>&-; sleep 600", "0.1", "timeout", "0.1 s"),
            ("yes", "60", "output-limit", "standard output"),
            ("yes >&2", "60", "output-limit", "standard error"),
            (r"printf '\377'", "60", "wrong-answer", "not UTF-8"),
        ] {
            let case = &judge(&folder, program, &["--timeout", timeout]).status(1).json()["cases"][0];
            assert_eq!([&case["status"], &case["reason"]], ["fail", reason], "{program}");
            assert_has(case["details"].as_str().unwrap(), detail);
        }
    }

    #[test]
    fn a_command_that_cannot_start_is_refused() {
        assert_has(&judge(&with_files(&[("t/1.in", "1")]), "./absent", &[]).refused(), "cannot start the program");
    }

    #[test]
    fn blessing_never_stores_a_programs_output() {
        let folder = with_files(&[("t/1.in", "1"), ("t/2.in", "2"), ("t/2.ans", "old")]);
        assert_eq!(judge(&folder, "echo wrong", &["--bless=all"]).status(1).json()["failed"], 2);
        assert_eq!([folder.read("t/1.ans"), folder.read("t/2.ans")], ["n is 1\n", "n is 2\n"]);
    }

    #[test]
    fn a_child_in_the_background_is_ended() {
        let folder = with_files(&[("t/1.in", "1")]);
        judge(&folder, "sleep 600 & echo $! >> ids; echo n is 1", &[]).ok();
        judge(&folder, "sleep 600 & echo $! >> ids; wait", &["--timeout", "0.2"]).status(1);
        assert_ended(&folder);
    }

    #[test]
    fn a_child_that_the_command_inherited_is_left_alone() {
        let folder = with_files(&[("t/1.in", "1")]);
        // As with `> >(tee log)`, the reader of the report is a child of the process that becomes houserules.
        let script = r#"mkfifo pipe; cat pipe & exec "$HOUSERULES" check game.toml t --program 'echo n is 1' > pipe"#;
        assert_has(&folder.shell(script).ok(), "1 passed");
    }

    #[test]
    fn a_program_keeps_its_quotes() {
        let folder = with_files(&[("t/1.in", "1"), ("my solution", r#"echo "$1""#)]);
        judge(&folder, r#""sh" "my solution" "n is 1""#, &[]).ok();
    }

    #[test]
    fn an_interrupt_ends_the_programs() {
        let folder = with_files(&[("t/1.in", "1")]);
        let program = "sleep 600 & echo $! >> ids; echo $$ >> ids; kill -INT $PPID; wait";
        assert_eq!(judge(&folder, program, &["--timeout", "60"]).status(130).stdout, "");
        assert_ended(&folder);
    }
}
