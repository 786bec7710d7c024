//! `--layout`, standard input as a case, and several programs at once.

use serde_json::json;

use crate::harness::{assert_has, folder, project, with_rules};

const ECHO: &str =
    "params.players = 1\ninput.fields.n = { min = 1, max = 99 }\nendings.over.on = 'setup'\noutput.lines.n = '{n}'";

#[test]
fn a_layout_names_the_cases_that_guessing_misses() {
    let zip = project("tests/zips/usaco-I1-O1-not-found.zip");
    let check = |flags: &[&str]| folder().run_with(&[&["check", "sugoroku", zip.to_str().unwrap()], flags].concat());
    assert_has(&check(&[]).refused(), "`--layout 'I.*=O.*'`");
    assert_has(&check(&["--layout", "I.*=O.*"]).ok(), "1 case: 1 passed, 0 failed, 0 errors, 0 without an answer\n");
    assert_has(&check(&["--layout", "Q.*=O.*"]).refused(), "no file there is called `Q.*`");
}

#[test]
fn a_layout_pairs_in_any_case_and_counts_what_is_left() {
    let files = [
        ("t/i.1", "1"),
        ("t/O.1", "1"),
        ("t/a/I.2", "2"),
        ("t/a/O.2", "3"),
        ("t/I.3", "3"),
        ("t/O.4", "4"),
        ("t/5.in", "5"),
    ];
    let folder = files.into_iter().fold(with_rules(ECHO), |folder, (name, text)| folder.file(name, text));
    let report = folder.run("check game.toml t t/i.1 --layout I.*=O.* --json").status(1).json();
    assert_eq!([&report["passed"], &report["failed"], &report["no_answer"]], [&json!(1); 3]);
    assert_eq!(
        (&report["unused_files"], &report["answers_without_input"]),
        (&json!(["t/5.in", "t/O.4"]), &json!(["t/O.4"]))
    );
    folder.run("check game.toml t/I.3 --layout I.*=O.* --bless").ok();
    assert_eq!(folder.read("t/O.3"), "3\n");
}

#[test]
fn generate_writes_what_check_finds_by_the_same_layout() {
    for (layout, answer) in [("q/*.txt=a/*.txt", "t/a/3.txt"), ("*.txt=*.out.txt", "t/3.out.txt"), ("*/q=*/a", "t/3/a")]
    {
        let folder = with_rules(ECHO);
        folder.run(&format!("generate game.toml t --count 3 --layout {layout}")).ok();
        assert!(folder.path(answer).is_file());
        let text = folder.run(&format!("check game.toml t --layout {layout}")).ok();
        assert!(text.ends_with("3 cases: 3 passed, 0 failed, 0 errors, 0 without an answer\n"), "{text}");
    }
}

#[test]
fn a_layout_that_is_unclear_or_leaves_the_folder_is_refused() {
    for layout in ["I.*", "I=O", "**=*.a", "*.a=*.A", "../*=*.a", "/tmp/*=*.a"] {
        assert_has(&with_rules(ECHO).run(&format!("generate game.toml t --layout {layout}")).refused(), "--layout");
    }
}

#[test]
fn a_dash_is_the_case_on_standard_input() {
    assert_has(&with_rules(ECHO).stdin("7\n").run("check game.toml - --strict").ok(), "no-answer  -\n");
    assert_has(&with_rules(ECHO).stdin("100\n").run("check game.toml -").status(1).stdout, "<stdin>:1:1");
    assert_has(&with_rules(ECHO).stdin("7\n").run("check game.toml - --bless").refused(), "nowhere to write");
}

#[test]
#[cfg(unix)]
fn several_programs_make_a_table_with_each_ones_slowest_case() {
    let folder = with_rules(ECHO).file("t/1.in", "1").file("t/2.in", "2").file("t/3.in", "x");
    let programs = ["check", "game.toml", "t", "--program", "cat", "--program", "echo 1", "--program", "exit 3"];
    let text = folder.run_with(&programs).status(1).stdout;
    let row = |start: &str| {
        let words = text.lines().find(|line| line.starts_with(start)).unwrap().split_whitespace();
        Vec::from_iter(words.skip(3).step_by(3))
    };
    assert_eq!([row("t/1.in"), row("t/2.in")], [["pass", "pass", "crash"], ["pass", "wrong-answer", "crash"]]);
    assert_has(&text, "error      t/3.in\n");
    assert_has(&text, "program 2, `echo 1`: 1 passed, 1 failed; slowest on t/");

    let report = folder.run_with(&[&programs[..], &["--json"]].concat()).json();
    for program in report["programs"].as_array().unwrap() {
        let times = program["cases"].as_array().unwrap().iter().map(|case| case["seconds"].as_f64().unwrap());
        assert_eq!(program["slowest"]["seconds"].as_f64(), times.reduce(f64::max));
    }
    assert_eq!(report["programs"][1]["cases"][1]["reason"], "wrong-answer");
    let unknown = folder.run_with(&[&programs[..5], &["--program", "./no-such-program"]].concat()).refused();
    assert_has(&unknown, "cannot start the program `./no-such-program`");
}
