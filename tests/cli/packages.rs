//! How `check` finds the cases in the layouts and packages of judges.

use serde_json::json;

use crate::check::{statuses, with_files};
use crate::harness::{Folder, assert_has};

/// An input and its answer, with `#` for the case's number.
pub const LAYOUTS: [(&str, &str); 32] = [
    ("#.in", "#.ans"),
    ("#.in", "#.out"),
    ("#.in", "#.ok"),
    ("#.in", "#.expected"),
    ("RACE#.INP", "RACE#.out"),
    ("in/#.in", "out/#.sol"),
    ("#.input", "#.output"),
    ("#.in.txt", "#.out.txt"),
    ("task.in.#", "task.out.#"),
    ("in/#.in", "out/#.out"),
    ("in/#.in", "out/#.ans"),
    ("in/#.in", "in/#.ans"),
    ("in/0#.txt", "out/0#.txt"),
    ("IN/a#", "OUT/a#"),
    ("in/#.dat", "expected/#.dat"),
    ("in/in#.txt", "out/out#.txt"),
    ("in/group/#.txt", "out/group/#.txt"),
    ("input/#.in", "output/#.out"),
    ("inputs/#.txt", "outputs/#.txt"),
    ("test_input/#.txt", "test_output/#.txt"),
    ("in_#.txt", "out_#.txt"),
    ("in#.txt", "out#.txt"),
    ("in#", "out#"),
    ("IN-#.TXT", "OUT-#.TXT"),
    ("#in.txt", "#out.txt"),
    ("testin#.txt", "testout#.txt"),
    ("SampleIn#.txt", "SampleOut#.txt"),
    ("main_input#.txt", "main_output#.txt"),
    ("knock_out_input#.txt", "knock_out_output#.txt"),
    ("input#.txt", "expected_output#.txt"),
    ("case#/input.txt", "case#/expected.txt"),
    ("case#/in", "case#/out"),
];

fn numbered(name: &str, number: u8) -> String {
    format!("t/{}", name.replace('#', &number.to_string()))
}

/// Case 1 is right, 2 is wrong, 3 has no answer and 4 no input.
pub fn four_cases((input, answer): (&str, &str)) -> Vec<(String, String)> {
    let inputs = [1, 2, 3].map(|number| (numbered(input, number), number.to_string()));
    let answers = [1, 2, 4].map(|number| (numbered(answer, number), "n is 1\n".to_owned()));
    inputs.into_iter().chain(answers).collect()
}

fn holding(files: &[(String, String)]) -> Folder {
    files.iter().fold(with_files(&[]), |folder, (name, content)| folder.file(name, content))
}

#[test]
fn every_layout_pairs_and_plays_no_answer() {
    for layout @ (input, answer) in LAYOUTS {
        let outcome = holding(&four_cases(layout)).run("check game.toml t --json");
        let wanted = [(1, "pass"), (2, "fail"), (3, "no-answer")]
            .map(|(number, status)| format!("{} {status}", numbered(input, number)));
        assert_eq!(statuses(&outcome.json()), wanted);
        assert_eq!(
            outcome.stderr.replace('\\', "/"),
            format!("warning: {} is an answer without an input\n", numbered(answer, 4))
        );
        outcome.status(1);
    }
}

#[test]
fn blessing_follows_the_answers_that_are_there() {
    for layout @ (_, answer) in LAYOUTS {
        let folder = holding(&four_cases(layout));
        folder.run("check game.toml t --bless").status(1);
        assert!(folder.path(&numbered(answer, 3)).exists(), "{layout:?}");
        assert_eq!(folder.run("check game.toml t --json").json()["passed"], 2, "{layout:?}");
    }
}

#[test]
fn blessing_a_folder_without_answers_follows_the_inputs_names() {
    for (input, answer) in [
        ("t/in/x.in", "t/out/x.out"),
        ("t/in/01.txt", "t/out/01.txt"),
        ("t/In/x", "t/Out/x"),
        ("t/input/x.in", "t/input/x.ans"),
        ("t/in_1.txt", "t/out_1.txt"),
        ("t/X_Input0.txt", "t/X_Output0.txt"),
        ("t/main.txt", "t/main.ans"),
    ] {
        let folder = with_files(&[(input, "1")]);
        folder.run("check game.toml t --bless").ok();
        assert_eq!(folder.read(answer), "n is 1\n");
        assert_has(&folder.run("check game.toml t").ok(), "1 case: 1 passed");
    }
}

#[test]
fn letter_case_matters_only_where_it_tells_inputs_apart() {
    let folder = with_files(&[("t/Test_IN_1.txt", "1"), ("t/test_out_1.TXT", "n is 1")]);
    assert_has(&folder.run("check game.toml t").ok(), "1 case: 1 passed");
    if cfg!(target_os = "linux") {
        let folder = with_files(&[("t/A.in", "2"), ("t/a.in", "1"), ("t/a.ans", "n is 1")]);
        assert_eq!(statuses(&folder.run("check game.toml t --json").json()), ["t/A.in no-answer", "t/a.in pass"]);
    }
}

#[test]
fn a_word_that_only_holds_in_or_out_says_nothing() {
    let answered = ["t/all-in", "t/knock-out", "t/login", "t/logout"];
    let folder = answered.iter().fold(with_files(&[("t/about.txt", "1"), ("t/main.txt", "1")]), |folder, name| {
        folder.file(&format!("{name}.txt"), "1").file(&format!("{name}.ans"), "n is 1")
    });
    assert_has(&folder.run("check game.toml t").ok(), "6 cases: 4 passed, 0 failed, 0 errors, 2 without");
}

#[test]
fn folders_that_each_have_their_own_answers_are_no_pair() {
    let files = [
        ("t/in/01", "1"),
        ("t/in/01.a", "n is 1"),
        ("t/out/01", "2"),
        ("t/out/01.ans", "n is 2"),
        ("t/in/Makefile", "?"),
    ];
    assert_has(&with_files(&files).run("check game.toml t").ok(), "2 cases: 2 passed");
}

#[test]
fn notes_and_programs_beside_the_tests_are_left_alone() {
    let others = [
        "t/README.txt",
        "t/a/notes.txt",
        "t/a/in.py",
        "t/a/out.py",
        "t/a/Makefile",
        "t/b/notes.txt",
        "t/b/in/gen.py",
        "t/b/in/1.png",
        "t/b/in/1.txt",
        "t/b/out/Thumbs.db",
        "t/c/1.txt",
        "t/c/in.txt.bak",
    ];
    let pairs = [("t/a/in1.txt", "t/a/out1.txt"), ("t/b/in/1.in", "t/b/out/1.out"), ("t/c/1.in", "t/c/1.ans")];
    let folder = pairs.iter().fold(with_files(&others.map(|name| (name, "?"))), |folder, (input, answer)| {
        folder.file(input, "1").file(answer, "n is 1")
    });
    assert_has(&folder.run("check game.toml t").ok(), "3 cases: 3 passed");
}

#[test]
fn answers_are_not_played_when_a_shell_pattern_names_them() {
    let folder =
        with_files(&[("in1.txt", "1"), ("out1.txt", "n is 1"), ("2.in", "2"), ("2.ans", "n is 2"), ("3.ans", "3")]);
    let outcome = folder.run("check game.toml 2.ans 2.in 3.ans in1.txt out1.txt --json").status(0);
    assert_eq!(statuses(&outcome.json()), ["2.in pass", "in1.txt pass"]);
    assert_eq!(outcome.json()["answers_without_input"], json!(["3.ans"]));
}

#[test]
fn the_folder_of_inputs_alone_finds_its_answers_and_that_of_answers_is_not_played() {
    let folder = with_files(&[("in/1.txt", "1"), ("out/1.txt", "n is 1")]);
    for path in ["in", "in/1.txt", "."] {
        assert_has(&folder.run(&format!("check game.toml {path}")).ok(), "1 case: 1 passed");
    }
    assert_has(&folder.run("check game.toml out").refused(), "1.txt is an answer without an input");
    #[cfg(unix)]
    for path in [".", "1.txt"] {
        assert_has(
            &folder.shell(&format!(r#"cd in; "$HOUSERULES" check ../game.toml {path}"#)).ok(),
            "1 case: 1 passed",
        );
    }
}

#[test]
fn the_one_other_file_of_a_stem_is_the_answer_or_the_input() {
    for (input, answer) in [
        ("t/a.g1-1.in", "t/a.g1-1.sol"),
        ("t/1.in", "t/1.txt"),
        ("t/1.in", "t/1.in.res"),
        ("t/X.IN", "t/x.diff"),
        ("t/01", "t/01.sol"),
        ("t/x.txt", "t/x.res"),
        ("t/input/1.in", "t/input/1.sol"),
        ("t/in/1.txt", "t/out/1.res"),
        ("t/in/1.in", "t/out/1"),
        ("t/in/1.inp", "t/out/1.ans"),
        ("t/1.dat", "t/1.ans"),
        ("t/one", "t/one.ok"),
        ("t/x.txt", "t/x.out"),
    ] {
        let folder = with_files(&[(input, "1"), (answer, "n is 2")]);
        for paths in ["t", input, &format!("{answer} {input}")] {
            let report = folder.run(&format!("check game.toml {paths} --json")).status(1).json();
            assert_eq!(statuses(&report), [format!("{input} fail")], "{paths}");
            assert_eq!(report["unused_files"], json!([]));
        }
    }
}

#[test]
fn a_stem_pairs_beside_cases_of_another_form() {
    let inputs = ["t/1.in", "t/2.in", "t/3.txt", "t/4.inp"].map(|name| (name, "1"));
    let answers = ["t/1.ans", "t/2.sol", "t/3.ans", "t/4.out"].map(|name| (name, "n is 1"));
    let text = with_files(&[inputs, answers].concat()).run("check game.toml t -q").ok();
    assert_eq!(text, "4 cases: 4 passed, 0 failed, 0 errors, 0 without an answer\n");
}

#[test]
fn programs_notes_and_other_cases_of_a_stem_are_no_answers() {
    let others = ["t/x", "t/x.cpp", "t/x.toml", "t/x.desc", "t/x.in~", "t/x.2", "t/a.cpp", "t/a.out"];
    let folder = with_files(&others.map(|name| (name, "?"))).file("t/x.in", "1");
    assert_has(&folder.run("check game.toml t --bless=all").status(0).stdout, "1 answer written; 8 files not used");
    assert_eq!(folder.read("t/x.ans"), "n is 1\n");
    assert_eq!(others.map(|name| folder.read(name)), ["?"; 8]);
}

#[test]
fn blessing_follows_an_answer_that_its_stem_gave_but_never_replaces_it() {
    let folder = with_files(&[("t/1.in", "1"), ("t/1.sol", "my notes"), ("t/2.in", "2")]);
    assert_has(&folder.run("check game.toml t --bless=all").status(1).stdout, "only its stem says");
    assert_eq!([folder.read("t/1.sol"), folder.read("t/2.sol")], ["my notes", "n is 2\n"]);
}

#[test]
fn several_answers_to_one_input_must_agree() {
    for [input, first, second] in [["t/input.txt", "t/output.txt", "t/expected.txt"], ["t/1.in", "t/1.res", "t/1.sol"]]
    {
        let folder = with_files(&[(input, "1"), (first, "n is 1"), (second, "n is 1\r\n")]);
        assert_has(&folder.run("check game.toml t").ok(), "1 case: 1 passed");
        let report = folder.file(second, "n is 2").run("check game.toml t --json").status(1).json();
        let message = report["cases"][0]["message"].as_str().unwrap().replace('\\', "/");
        assert_eq!(message, format!("both {first} and {second} may be its answer, and they differ"));
    }
}

#[test]
fn each_file_that_may_be_an_answers_input_is_played() {
    let folder = with_files(&[("t/1.dat", "1"), ("t/1.inp", "2"), ("t/1.out", "n is 1")]);
    assert_eq!(statuses(&folder.run("check game.toml t --json").status(1).json()), ["t/1.dat pass", "t/1.inp fail"]);
}

#[test]
fn the_files_that_are_not_used_are_counted_and_named() {
    let unused = ["t/.2.in", "t/1.out", "t/1.txt", "t/3.ans", "t/more/I.1", "t/more.zip", "t/README.md"];
    let litter = ["t/.DS_Store", "t/._1.in", "t/.git/config", "t/__MACOSX/1.in"];
    let others: Vec<_> = unused.iter().chain(&litter).map(|name| (*name, "?")).collect();
    let folder = with_files(&others).file("t/1.in", "1").file("t/1.ans", "n is 1");
    assert_has(&folder.run("check game.toml t ./t").status(0).stdout, "0 without an answer; 7 files not used\n");
    assert_eq!(folder.run("check game.toml t --json").json()["unused_files"], json!(unused));
    assert_has(&folder.run("check game.toml t/more").refused(), "1 file not used, such as t/more");
    // Of a package's 17 files, 4 are cases and 2 are invalid inputs.
    assert_has(&with_files(&KATTIS).run("check game.toml p").ok(), "; 11 files not used");
}

pub const KATTIS: [(&str, &str); 17] = [
    ("p/problem.yaml", "name: Echo"),
    ("p/notes.txt", "?"),
    ("p/attachments/1.in", "?"),
    ("p/input_validators/input.txt", "?"),
    ("p/submissions/accepted/a.out", "?"),
    ("p/data/sample/1.in", "1\n"),
    ("p/data/sample/1.ans", "n is 1\n"),
    ("p/data/sample/1.desc", "?"),
    ("p/data/secret/groups.txt", "?"),
    ("p/data/secret/small/testdata.yaml", "?"),
    ("p/data/secret/small/2.in", "2\n"),
    ("p/data/secret/small/2.ans", "n is 2\n"),
    ("p/data/secret/small/2.files/extra.in", "?"),
    ("p/data/invalid_output/1.in", "1\n"),
    ("p/data/invalid_output/1.out", "?"),
    ("p/data/invalid_input/large.in", "100\n"),
    ("p/data/invalid_inputs/group/spaced.in", " 1\n"),
];

#[test]
fn a_kattis_package_gives_its_tests_and_nothing_else() {
    let folder = with_files(&KATTIS);
    for arguments in ["p", "p/data", "p --strict", "p --bless --require-answers"] {
        let outcome = folder.run(&format!("check game.toml {arguments} --json")).status(0);
        assert_eq!(statuses(&outcome.json()), ["p/data/sample/1.in pass", "p/data/secret/small/2.in pass"]);
        assert_eq!(outcome.stderr, "");
    }
    assert!(!folder.path("p/data/invalid_input/large.ans").exists());
    assert_has(
        &folder.run("check game.toml . -q").ok(),
        "2 invalid inputs: 2 refused, 0 not refused\n2 cases: 2 passed",
    );
    assert_has(&folder.run("check game.toml p/attachments").status(1).stdout, "1 error");
}

#[test]
fn a_polygon_package_gives_its_tests_and_nothing_else() {
    let others = [
        "p/problem.xml",
        "p/tags",
        "p/files/tests/validator-tests/01",
        "p/files/tests/checker-tests/01.a",
        "p/statements/english/example.01",
        "p/statement-sections/english/input.tex",
        "p/stresses/001",
        "p/scripts/log.txt",
    ];
    let folder = with_files(&others.map(|name| (name, "?"))).file("p/tests/01", "1").file("p/tests/01.a", "n is 1");
    let outcome = folder.file("p/tests/02", "2").run("check game.toml p --json").status(0);
    assert_eq!(statuses(&outcome.json()), ["p/tests/01 pass", "p/tests/02 no-answer"]);
    assert_eq!(outcome.stderr, "");
}

#[test]
fn an_invalid_input_that_is_accepted_is_reported_and_fails_a_strict_check() {
    let folder =
        with_files(&KATTIS).file("p/data/invalid_input/fine.in", "5\n").file("p/data/invalid_input/binary.in", b"\xff");
    assert_has(&folder.run("check game.toml p").status(0).stderr, "fine.in: this input is meant to be invalid");
    let text = folder.run("check game.toml p --strict --junit report.xml").status(1).stdout;
    assert_has(&text.replace('\\', "/"), "accepted   p/data/invalid_input/fine.in\n");
    assert_has(&text, "4 invalid inputs: 3 refused, 1 not refused\n2 cases: 2 passed");
    assert_has(&folder.read("report.xml"), r#"tests="6" failures="1" errors="0""#);
    let report = folder.run("check game.toml p/data/invalid_input --strict --json").status(1).json();
    let listed: Vec<_> = report["invalid_inputs"].as_array().unwrap().iter().map(|tried| &tried["status"]).collect();
    assert_eq!(listed, ["refused", "accepted", "refused"]);
    assert_eq!(report["cases"], json!([]));
}

#[test]
fn a_game_that_never_ends_is_no_refusal_of_its_input() {
    let folder = with_files(&[("invalid_input/1.in", "99\n")]);
    let report = folder.run("check game.toml invalid_input --strict --max-steps 1000 --json").status(1).json();
    assert_eq!(report["invalid_inputs"][0]["status"], "error");
}
