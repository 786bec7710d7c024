//! Diagnostics, and their quick fixes.

use serde_json::{Value, json};

use super::editor::{Editor, MINE, editor, path_of, position_after, with_edit};
use crate::harness::{assert_has, folder, project, read};

#[test]
fn places_are_right_with_wide_characters_escapes_and_any_line_end() {
    let lines = [
        "\u{feff}extends = \"estates\" # 地产",
        r#"rules."规则" = { on = "land", say = "😀 \"中\" \u4e2d\t{player.cahs} 😀" }"#,
        "[rules.b]\non = 'land'\ndo = \"\"\"\nlet 钱 = 1 # 🎲\nlet b = \\\n   钱 + fien\"\"\"",
    ];
    let mut editor = editor();
    for line_end in ["\n", "\r\n"] {
        let marks = editor.type_in(MINE, &lines.join("\n").replace('\n', line_end)).marks(MINE);
        assert_eq!(marks, ["cahs: a player has no `cahs`", "fien: `fien` is not known here"]);
    }
}

#[test]
fn the_editor_shows_what_lint_finds_in_each_mistake() {
    let mut editor = editor();
    let files = std::fs::read_dir(project("tests/mistakes")).unwrap().map(|entry| entry.unwrap().path());
    for path in files.filter(|path| path.is_file()) {
        let text = std::fs::read_to_string(&path).unwrap();
        std::fs::write(editor.folder.path(MINE), &text).unwrap();
        let linted = editor.folder.run_with(&["lint", editor.folder.path(MINE).to_str().unwrap(), "--json"]).json();
        // An editor plays no games.
        let is_from_reading = |found: &&Value| !found["message"].as_str().unwrap().contains(" random game");
        let linted = Vec::from_iter(linted["diagnostics"].as_array().unwrap().iter().filter(is_from_reading));
        let shown = editor.type_in(MINE, &text).diagnostics(MINE);
        assert_eq!(shown.len(), linted.len(), "{}", path.display());
        for (shown, linted) in shown.iter().zip(linted) {
            assert_has(shown["message"].as_str().unwrap(), linted["message"].as_str().unwrap());
            assert_eq!(shown["severity"] == 1, linted["severity"] == "error");
        }
    }
}

#[test]
fn a_variant_follows_the_unsaved_text_of_its_parent() {
    let parent = "extends = 'pig'\nstate.player.luck = 1\nrules.a = { on = 'turn', say = '{player.luck}' }";
    let mut editor = Editor::in_folder(folder().file("my games/父.toml", parent));
    editor.type_in(
        "mine/child.toml",
        "extends = '../my games/父.toml'\nrules.b = { on = 'turn', do = 'player.luck += 1' }",
    );
    std::fs::create_dir(editor.folder.path("mine")).unwrap();
    editor.type_in("my games/父.toml", parent);
    assert_eq!(editor.marks("mine/child.toml"), [""; 0]);
    editor.type_in("my games/父.toml", &parent.replace("luck", "fortune"));
    assert_eq!(editor.marks("mine/child.toml"), ["luck: a player has no `luck`"]);

    editor.type_in("my games/父.toml", "extends = 'pig'\nstate.player.luck = ");
    let marks = editor.marks("mine/child.toml");
    assert!(marks[0].starts_with("'../my games/父.toml': ") && marks[0].contains("父.toml:2:"), "{marks:?}");

    editor.close("my games/父.toml");
    assert_eq!(editor.marks("mine/child.toml"), [""; 0]);
    assert_eq!(editor.diagnostics("my games/父.toml"), [Value::Null; 0]);
}

#[test]
fn a_mistake_that_shows_in_a_bundled_file_is_marked_at_its_cause() {
    let mut editor = editor();
    let marks = editor.type_in(MINE, "extends = 'pig'\ndice.die.remove = true").marks(MINE);
    assert!(marks[0].starts_with("die: rules/library/pig.toml:"), "{marks:?}");
    let copy = path_of(&editor.diagnostics(MINE)[0]["relatedInformation"][0]["location"]["uri"]);
    assert_eq!(std::fs::read_to_string(&copy).unwrap(), read("rules/library/pig.toml"));
    assert!(std::fs::metadata(&copy).unwrap().permissions().readonly());
    editor.wire.hang_up();
    assert!(!std::fs::exists(&copy).unwrap());
}

#[test]
fn a_part_is_checked_in_its_game() {
    let game = "extends = ['pig', 'parts/bonus.toml']";
    let mut editor = Editor::in_folder(folder().file("game.toml", game).file("parts/bonus.toml", ""));
    let part = |step| format!("rules.bonus = {{ on = 'turn', do = '{step}' }}");
    assert_eq!(editor.type_in("parts/bonus.toml", &part("player.score += 1")).marks("parts/bonus.toml"), [""; 0]);
    assert_eq!(editor.type_in("parts/bonus.toml", &part("player.scor += 1")).marks("parts/bonus.toml").len(), 1);

    let (name, links) = ("rules/parts/links.toml", read("rules/parts/links.toml"));
    assert_eq!(editor.type_in(name, &links).marks(name), [""; 0]);
    assert_eq!(
        editor.type_in(name, &links.replace("= link.to", "= link.ot")).marks(name),
        ["ot: there is no field called `ot`"]
    );
}

#[test]
fn the_scenarios_of_a_large_game_are_checked_in_later_steps_and_their_marks_stay() {
    let padding = format!("# {}\n", "-".repeat(200_000));
    let scenarios: String =
        (1..=6).map(|goal| format!("tests.t{goal} = {{ params.goal = {goal}, ending = 'none' }}\n")).collect();
    let text = format!("extends = 'pig'\n{padding}{scenarios}tests.last.expect = 'players[1].scor == 0'\n");
    let mut editor = editor();
    editor.type_in(MINE, &text);
    let counts = [(); 2].map(|()| editor.receive()["params"]["diagnostics"].as_array().unwrap().len());
    assert_eq!(counts, [0, 1]);
    editor.type_in(MINE, &format!("{text}# more"));
    assert_has(&editor.receive()["params"]["diagnostics"].to_string(), "scor");
}

#[test]
fn each_did_you_mean_has_a_quick_fix() {
    let rule = |keys: &str| format!("extends = 'estates'\nrules.r = {{ on = 'land', {keys} }}");
    let top = |lines: &str| format!("extends = 'estates'\n{lines}");
    let cases = [
        (rule("say = '😀 {player.WORD}'"), "cahs", "cash"),
        (rule("do = 'player.cash += WORD'"), "fien", "fine"),
        (rule("do = 'WORD += 1'"), "cash", "player.cash"),
        (rule("when = \"1 > 0 and\\nWORD == nobody\""), "players[1 + 1].owner", "square.owner"),
        (rule("when = \"square.tile == \\\"WORD\\\"\""), "estat", "estate"),
        (rule("do = 'WORD(player, 1)'"), "wlak", "walk"),
        (rule("WORD = 'round > 1'"), "whn", "when"),
        (top("rules.r.on = \"WORD\""), "lnad", "land"),
        (top("board.shape = 'WORD'"), "rign", "ring"),
        (top("[params]\nWORD = 5"), "toll_per_rond", "toll_per_round"),
        (top("[WORD.a]\non = 'land'\n[WORD.b]\non = 'land'"), "rule", "rules"),
        (top("[WORD]\nremove = true"), "rules.toll", "tiles.estate.rules.toll"),
        (top("[tiles]\nWORD.remove = true"), "bonus.rules.toll", "estate.rules.toll"),
        ("extends = ['WORD']".to_owned(), "estats", "estates"),
    ];
    let mut editor = editor();
    for (pattern, wrong, right) in cases {
        let text = pattern.replace("WORD", wrong);
        let everywhere = json!({ "range": { "start": position_after(""), "end": position_after(&text) }, "context": { "diagnostics": [] } });
        let actions = editor.type_in(MINE, &text).ask("codeAction", MINE, everywhere);
        let edits =
            actions[0]["edit"]["changes"][editor.uri(MINE)].as_array().unwrap_or_else(|| panic!("no fix for {text}"));
        let fixed = edits.iter().rfold(text, |text, edit| with_edit(&text, edit));
        assert_eq!(fixed, pattern.replace("WORD", right));
        assert_eq!(editor.type_in(MINE, &fixed).diagnostics(MINE).iter().find(|found| found["severity"] == 1), None);
    }
}

#[test]
fn an_editor_is_shown_at_most_200_mistakes() {
    let mut editor = editor();
    for (made, shown) in [(200, 200), (201, 200)] {
        let rules: String = (0..made).map(|index| format!("rules.r{index}.on = 'never'\n")).collect();
        assert_eq!(editor.type_in(MINE, &format!("extends = 'pig'\n{rules}")).diagnostics(MINE).len(), shown);
    }
}

#[test]
fn a_mistake_in_a_spreadsheet_is_marked_at_from() {
    let rules = "params.players = 1\nendings.done.on = 'turn'\npacks.pack.from = 'cards.csv'";
    let mut editor = Editor::in_folder(folder().file("cards.csv", "name,copies\ncoin,1\ncoin,2"));
    let marks = editor.type_in(MINE, rules).marks(MINE);
    assert!(marks[0].starts_with("'cards.csv': ") && marks[0].contains("cards.csv:3:1"), "{marks:?}");
    std::fs::write(editor.folder.path("cards.csv"), "name,copies\ncoin,1").unwrap();
    assert_eq!(editor.type_in(MINE, &format!("{rules}\n")).marks(MINE), [""; 0]);
}
