//! Inputs and rule files as people save them, and inputs that must be refused.

use crate::harness::{assert_has, folder, read, with_rules};

fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("\n{}\n", text.replace('\n', " \n")).into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ]
}

#[test]
fn an_input_gives_the_same_answer_however_it_was_saved_but_is_not_exact() {
    for (game, sample) in
        [("estates", "town"), ("chutes", "sample"), ("eggy", "good-1"), ("war", "sample-2"), ("lcr", "sample-1")]
    {
        let (text, answer) =
            (read(&format!("inputs/{game}/{sample}.in")), read(&format!("inputs/{game}/{sample}.ans")));
        let typed =
            [text.replace('\n', "\n\n"), text.to_lowercase(), text.replace(' ', "\u{a0}\t"), text.clone() + "\u{1a}"];
        for form in
            saved_forms(&text).into_iter().chain(typed.map(String::into_bytes)).filter(|form| form != text.as_bytes())
        {
            let scratch = folder().stdin(form);
            assert_eq!(scratch.run(&format!("run {game}")).stdout, answer);
            assert_has(&scratch.run(&format!("run {game} --strict")).refused(), "<stdin>:");
        }
    }
}

#[test]
fn a_rule_file_plays_the_same_however_it_was_saved() {
    for form in saved_forms(&read("rules/estates.toml")) {
        let scratch = folder().file("Saved.TOML", form).stdin(read("inputs/estates/town.in"));
        assert_eq!(scratch.run("run Saved.TOML").ok(), read("inputs/estates/town.ans"));
    }
}

#[test]
fn another_encoding_is_refused_with_its_place() {
    assert_has(
        &folder().file("game.toml", b"extends = 'estates'\n# caf\xe9\n").run("run game.toml").refused(),
        "game.toml:2:6",
    );
    assert_has(&folder().stdin(b"1\0 \x002\0").run("run chutes").refused(), "not UTF-8");
}

#[test]
fn a_bad_input_is_refused_with_place_and_cause() {
    let [estates, chutes, eggy] =
        ["estates/town", "chutes/sample", "eggy/good-1"].map(|sample| read(&format!("inputs/{sample}.in")));
    for (game, input, place, cause) in [
        ("estates", String::new(), "1:1", "is empty"),
        ("estates", estates.replace("NPNENBNN", "NPNENBN"), "3:1", "has 7 items"),
        ("estates", estates.replace("NPNENBNN", "NPNENBNNN"), "3:1", "has 9 items"),
        ("estates", estates.replace("DNBNEPNN", "DNBNEPNNN"), "8:9", "one too many"),
        ("estates", estates.replace("NPNENBNN", "NPNQNBNN"), "3:4", "but is `Q`"),
        ("estates", estates.replace("1 1 1 1", "1 3 1 1"), "9:3", "must be an N"),
        ("estates", estates.replace("1 1 1 1", "1 1 65 1"), "9:5", "from 1 to 64"),
        ("estates", estates.replace("1 1 1 1\n5\n3 1 6 4 2", "1 1 1\n2\n1 4"), "9:6", "unclear which value is which"),
        ("estates", estates.replace("6 4 2", "6"), "11:6", "ends before item 4"),
        ("estates", estates.replace("6 4 2", "6 4 2.0"), "11:9", "whole number"),
        ("estates", estates.clone() + "7", "12:1", "should end here"),
        ("chutes", chutes.replace("6 95", "6 6"), "3:3", "ends where it starts"),
        ("chutes", chutes.replace("99 1", "6 1"), "4:1", "a second time"),
        ("chutes", chutes.replace("-3", "-6"), "6:1", "the start of a ladder"),
        ("chutes", chutes.replace("98", "3"), "7:1", "both an extra and a missed turn"),
        ("chutes", chutes.replace("98", "100"), "7:1", "from -99 to 99"),
        ("chutes", "1 2 3".into(), "1:6", "the `0` that closes `throws`"),
        ("eggy", eggy.replace("X XC", "X QX"), "2:3", "but is `QX`"),
        ("eggy", eggy.replace("XC WY", "XC DL"), "2:6", "but is `DL`"),
        ("eggy", eggy.replace("9 4", "4 4"), "12:3", "a second time"),
        ("war", "1\n10\n1\nAS\n".into(), "2:3", "is missing"),
    ] {
        let message = folder().file("bad.in", input).run(&format!("run {game} bad.in")).refused();
        assert_has(&message, &format!("--> bad.in:{place}\n"));
        assert_has(&message, cause);
    }
}

#[test]
fn the_closing_zero_of_the_games_may_be_missing() {
    let input = read("inputs/chutes/sample.in");
    assert_eq!(folder().stdin(input.strip_suffix("0\n").unwrap()).run("run chutes").ok(), "2\n2\n");
}

#[test]
fn strict_keeps_the_bounds_of_the_statement() {
    let scratch = |throws| folder().stdin(format!("{}0\n0\n", "1 ".repeat(throws)));
    scratch(999).run("run chutes --strict").ok();
    scratch(1000).run("run chutes").ok();
    assert_has(&scratch(1000).run("run chutes --strict").refused(), "at most 999");
}

#[test]
fn an_empty_line_is_an_empty_list_where_a_list_is_a_line() {
    let rules = "params.players = 1\nendings.now.on = 'setup'\noutput.lines.all = '[{a}] [{b}]'\n\
        [input.fields]\na.until = 'end of line'\nb.until = 'end of line'";
    for (input, output) in [("\n1 2\n", "[] [1 2]\n"), ("1 2\n\n", "[1 2] []\n"), ("1\n2\n", "[1] [2]\n")] {
        assert_eq!(with_rules(rules).stdin(input).run("run game.toml --strict").ok(), output);
    }
    assert_has(&with_rules(rules).stdin("1\n\n2\n").run("run game.toml").refused(), "read as a list without items");
}

#[test]
fn a_strict_condition_binds_only_strict_reading() {
    let input = read("tests/inputs/special-at-far-end.in");
    for game in ["chutes", "chutes-handover", "chutes-tabletop"] {
        let scratch = folder().stdin(input.clone());
        assert_eq!(scratch.run(&format!("run {game}")).ok(), read("tests/inputs/special-at-far-end.ans"));
        let refusal = scratch.run(&format!("run {game} --strict")).refused();
        assert_has(&refusal, "square 99 is the far end");
        assert_has(&refusal, "<stdin>:5:1");
    }
    assert_has(&folder().stdin(input.replace("-99", "-3")).run("run chutes").refused(), "square 3 is the start");
}
