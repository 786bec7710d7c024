//! `check --shrink`

use crate::harness::{Folder, assert_has, folder, read, with_rules};

/// Games of `n` numbers, whose answer is their sum.
const SUMS: &str = "params.players = 1\nendings.now.on = 'setup'\noutput.lines.sum = '{sum(all)}'\n\
    [input]\nfields.count.min = 1\ngames.count = 'count'\n\
    [input.games.fields]\nn.min = 1\nall = { count = 'n', min = 0, strict.min = 1 }";
const INPUT: &str = "3\n2\n4 5\n5\n3 9 7200 8 1\n1\n6\n";
/// Wrong for a sum of 100 or more.
const WRONG: &str = "awk 'NR > 1 && NR % 2 { s = 0; for (i = 1; i <= NF; i++) s += $i; print s % 100 }'";

fn sums() -> Folder {
    with_rules(SUMS).file("tests/1.in", "1\n1\n5\n").file("tests/2.in", INPUT).file("tests/3.in", "1\n1\n777\n")
}

fn shrink(scratch: &Folder, program: &str, more: &str) -> crate::harness::Outcome {
    let arguments = ["check", "game.toml", "tests", "--program", program].into_iter().chain(more.split(' '));
    scratch.run_with(&arguments.collect::<Vec<_>>())
}

#[test]
fn games_items_and_numbers_go_until_the_boundary_is_left() {
    let scratch = sums();
    let report = shrink(&scratch, WRONG, "--shrink small.in").status(1).stdout;
    assert_eq!(scratch.read("small.in"), "1\n1\n100\n");
    assert_has(&report, "shrunk     small.in\n    from tests/2.in, in ");
    assert!(report.ends_with(
        "    input:\n    | 1\n    | 1\n    | 100\n    expected:\n    | 100\n    found:\n    | 0\n    \
         replay: houserules run game.toml small.in --trace\n"
    ));
    let json = shrink(&scratch, WRONG, "--shrink small.in --force --json").status(1).json();
    for (key, value) in [("text", "1\n1\n100\n"), ("expected", "100\n"), ("found", "0\n"), ("reason", "wrong-answer")] {
        assert_eq!(json["shrunk"][key], value);
    }
    assert_eq!(json["shrunk"]["complete"], true);
}

#[test]
fn the_manuals_wrong_program_is_caught_with_a_nearly_empty_board() {
    let page = read("docs/checking.md");
    let program = page.split("title=\"wrong.awk\"\n").nth(1).unwrap().split("```").next().unwrap();
    let scratch = folder().file("wrong.awk", program);
    scratch.run("generate estates stress --count 1 --seed 5").ok();
    scratch
        .run_with(&["check", "estates", "stress", "--program", "awk -f wrong.awk", "--shrink", "small.in"])
        .status(1);
    let small = scratch.read("small.in");
    assert!(small.matches(['E', 'B', 'P', 'D']).count() <= 4, "{small}");
    assert!(small.lines().last().unwrap().split(' ').count() <= 3, "{small}");
    let again =
        scratch.run_with(&["check", "estates", "small.in", "--strict", "--program", "awk -f wrong.awk", "--json"]);
    assert_eq!(again.status(1).json()["cases"][0]["reason"], "wrong-answer");
}

#[test]
fn a_crash_is_not_traded_for_another_failure() {
    let scratch = with_rules(SUMS).file("tests/1.in", INPUT);
    let program = "if grep -q 7200; then echo 'IndexError: 7' >&2; else echo 'KeyError: 7' >&2; fi; exit 1";
    let report = shrink(&scratch, program, "--shrink small.in").status(1).stdout;
    assert_eq!(scratch.read("small.in"), "1\n1\n7200\n");
    assert_has(report.split("shrunk").nth(1).unwrap(), "| IndexError: 7");
}

#[test]
fn the_result_keeps_the_statements_promises_unless_the_failure_needs_them_broken() {
    let scratch = with_rules(SUMS).file("tests/1.in", "1\n3\n7  0 9");
    shrink(&scratch, "echo wrong", "--shrink kept.in").status(1);
    assert_eq!(scratch.read("kept.in"), "1\n1\n1\n");
    shrink(&scratch, "! grep -qw 0", "--shrink broken.in").status(1);
    assert_eq!(scratch.read("broken.in"), "1\n1\n0\n");
}

#[test]
fn players_go_with_all_that_is_listed_for_them() {
    let rules = "endings.now.on = 'setup'\noutput.lines.n = 'ok'\n[input.fields]\nplayers.min = 1\n\
        names = { for = 'p in players', type = 'word' }\ndice = { count = '2 * players', min = 1 }";
    let scratch = with_rules(rules).file("tests/1.in", "3\nAnn Zed Cy\n2 3 44 55 6 7\n");
    shrink(&scratch, "tr '\\n' ' ' | grep -q 'Z.* 44 55' || echo ok", "--shrink small.in").status(1);
    assert_eq!(scratch.read("small.in"), "1\nZ\n44 55\n");
}

#[test]
fn nothing_is_written_without_a_failure_that_the_engine_confirms() {
    let scratch = sums();
    let right = WRONG.replace(" % 100", "");
    assert!(shrink(&scratch, &right, "--shrink small.in --json").status(0).json()["shrunk"].is_null());
    let scratch = scratch.file("tests/1.ans", "6\n");
    assert_has(&shrink(&scratch, &right, "--shrink small.in").status(1).stderr, "cannot shrink tests/1.in");
    assert!(!scratch.path("small.in").exists());
}

#[test]
fn no_file_is_lost() {
    let scratch = sums().file("mine.py", "mine");
    for (more, cause) in [
        ("--shrink mine.py", "`--force` replaces it"),
        ("--shrink tests/2.in --force", "this command reads it"),
        ("--shrink game.toml --force", "this command reads it"),
        ("--shrink out --junit ./out", "write out twice"),
        ("--shrink tests/1.ans --bless", "twice"),
    ] {
        assert_has(&shrink(&scratch, WRONG, more).refused(), cause);
    }
    assert_eq!([scratch.read("mine.py"), scratch.read("tests/2.in")], ["mine", INPUT]);
    assert_has(&scratch.run("check game.toml tests --shrink small.in").refused(), "--program");
    assert_eq!(shrink(&scratch, WRONG, "--shrink /dev/stdout").status(1).stdout, "1\n1\n100\n");
}

#[test]
fn the_search_ends_at_each_limit_with_the_best_so_far() {
    let list = |rules: &str, length: usize| {
        let numbers: String = (1..=length).map(|number| format!("{} ", number * 1000)).collect();
        let rules = format!(
            "params.players = 1\nendings.now.on = 'setup'\noutput.lines.n = 'ok'\n[input.fields.all]\nuntil = 'end of file'\n{rules}"
        );
        with_rules(&rules).file("tests/1.in", numbers.trim_end().to_owned() + "\n")
    };
    let shrunk = |scratch: Folder, program: &str, more: &str| {
        let json =
            shrink(&scratch, program, &format!("--shrink small.in --json{more}")).status(1).json()["shrunk"].clone();
        assert_eq!(json["text"], scratch.read("small.in"));
        (json["complete"] == true, json["runs"].as_u64().unwrap())
    };
    let only_the_first = "cmp -s tests/1.in || echo ok";
    assert!(shrunk(list("", 3), only_the_first, "").0);
    assert_eq!(shrunk(list("", 150), only_the_first, ""), (false, 2000));
    assert_eq!(shrunk(list("whole.require = 'sum(all) == 1275000'", 50), "false", ""), (true, 1));
    assert!(shrunk(list("min_count = 100", 100), "sleep 5", " --timeout 0.01").0);
    assert_eq!(shrunk(list("min_count = 100\ndistinct = 'value'", 100), "sleep 5", " --timeout 0.01"), (false, 30));

    let padded = |bytes: usize| list("", 1).file("tests/1.in", format!("1{}", " ".repeat(bytes - 1)));
    assert_has(&shrink(&padded(16 << 20), "false", "--shrink small.in").status(1).stdout, "shrunk");
    assert_has(&shrink(&padded((16 << 20) + 1), "false", "--shrink small.in").status(1).stderr, "limit of 16 MiB");
}

#[test]
fn edits_that_are_all_invalid_end_at_their_limit() {
    let rules = "params.players = 1\nendings.now.on = 'setup'\n[input.fields]\n\
        all = { count = 360, require = 'value == 1000000000000000000 + count(all)' }";
    let numbers: Vec<String> = (0..360).map(|index| (10_i64.pow(18) + index).to_string()).collect();
    let scratch = with_rules(rules).file("tests/1.in", numbers.join(" ") + "\n");
    let json = shrink(&scratch, "false", "--shrink small.in --json").status(1).json();
    assert_eq!((&json["shrunk"]["complete"], &json["shrunk"]["runs"]), (&false.into(), &1.into()));
}
