//! Completion, mostly in text that is not valid yet.

use super::editor::{Editor, editor};
use crate::harness::folder;

/// Each case is a text, labels that must be offered, and labels that must not.
#[track_caller]
fn assert_offers(head: &str, cases: &[(&str, &str, &str)]) {
    let mut editor = editor();
    for (text, wanted, unwanted) in cases {
        let labels = editor.labels(&format!("{head}\n{text}"));
        let has = |label: &&str| labels.iter().any(|offered| offered == label);
        let wrong: Vec<&str> = wanted
            .split_whitespace()
            .filter(|label| !has(label))
            .chain(unwanted.split_whitespace().filter(has))
            .collect();
        assert_eq!(wrong, [""; 0], "{text}\n{labels:?}");
    }
}

#[test]
fn tables_and_keys_come_from_the_schema_and_the_parents() {
    assert_offers(
        "extends = 'estates'",
        &[
            ("‸", "params rules format", "extends on"),
            ("[‸", "params tiles", "format"),
            ("[sta‸]", "state", ""),
            ("[state.‸", "player pair", "rules"),
            ("[tiles.es‸]", "estate bonus", "es"),
            ("[tiles.estate.rules.‸]\noverride = true", "toll buy", "fine"),
            ("[rules.r]\non = 'land'\nwh‸\ndo = 'stop'", "when override", "on do title"),
            ("rules.r = { on = 'land', ‸ }", "when do", "on"),
            ("rules.r = { on = 'land', ‸\n[params]", "when do", ""),
            ("rules.r.‸", "on", ""),
            ("[params]\nfine = 1\nto‸", "toll_per_round", "fine"),
            ("[tests.t]\nparams = { ‸ }", "toll_per_round", ""),
            ("[tests.t]\ndice.‸", "number", ""),
            ("[output.lines.l]\ncases = [{ text = 'a' }, { ‸ }]", "when text", ""),
            ("# a comment‸", "", "params"),
        ],
    );
}

#[test]
fn values_are_the_names_that_the_checker_would_accept() {
    assert_offers(
        "extends = 'estates'",
        &[
            ("[rules.r]\non = \"‸\"", "land pay turn", "cash"),
            ("[rules.r]\non = \"la‸\ndo = 'stop'", "land", ""),
            ("[rules.r]\non = 'enter'\nbefore = '‸'", "tiles.estate.rules.toll", "rules.move"),
            ("[rules.r]\nsees_all = ‸", "true false", ""),
            ("[params]\ndelay_uses_number = ‸", "true false", ""),
            ("board.shape = '‸'", "ring graph", ""),
            ("board.tile = '‸'", "estate plain", ""),
            ("state.game.x = { type = 'list of ‸' }", "player tile", ""),
            ("[tests.t]\nfired = ['rules.move', '‸", "rules.pay", ""),
            ("game.title = 'The ‸'", "", "round"),
        ],
    );
}

#[test]
fn names_and_fields_follow_the_scope_and_the_types() {
    assert_offers(
        "extends = 'estates'\n[rules.r]\non = 'pay'",
        &[
            ("when = '‸'", "player amount fine round living count not", "square walk cash"),
            ("when = 'player.‸", "cash seat square", "owner round"),
            ("when = 'player.square.‸ > 1'", "owner tile number", "cash"),
            ("when = 'first(living).square.tile.‸'", "title code", "owner camp"),
            ("when = 'amount.‸'", "", "cash round"),
            ("when = 'any(s in squares if s.‸", "owner", "cash"),
            ("when = 'any(s in squares: true) and ‸'", "amount", "s"),
            ("when = \"player.square.tile == '‸\"", "estate bonus", "round"),
            ("when = 'player.square.tile == ‸'", "\"estate\" none", ""),
            ("when = 'nonsense > 1 and max(1, 2, player.‸'", "cash", ""),
            ("say = \"{player} can't pay {pla‸\"", "player pad", ""),
            ("say = '😀 {pad(to.‸'", "cash", ""),
            ("say = 'plain words ‸'", "", "player"),
            ("do = '‸'", "walk pay let say player", "and setup"),
            ("do = 'walk(player, roll(‸'", "number", "round"),
            ("do = 'pay(to.‸'", "cash", ""),
            ("do = \"let n = 1\\nif n‸\"", "n", ""),
            ("do = \"let s = player.square; say 'on {s.‸\"", "owner", ""),
            ("do = 'let n = if player.‸'", "alive", ""),
            ("do = '''\nfor p in living {\n  if p.‸\n}\n'''", "cash", ""),
            ("do = '''\nplayer. +=\nplayer.‸\n'''", "cash", ""),
            (
                "do = '''\nplayer.‸\n[rules.b]\non = 'land'\ndo = '''\nstop\n'''\n[state.player]\nluck = 0",
                "cash luck",
                "",
            ),
        ],
    );
}

#[test]
fn code_is_completed_wherever_it_stands_and_whatever_else_is_broken() {
    assert_offers(
        "extends = 'chutes'",
        &[
            ("[rules.r]\ndo = 'player.‸'", "seat", ""),
            ("rules.r = { when = \"square.‸\", on = \"land\" }", "leads_to", ""),
            ("rules.r = { on = \"land\", when = \"first(links).‸ }", "from to", "seat"),
            ("functions.f = { of = 'p: player', is = 'p.‸' }", "seat", ""),
            ("[tests.t]\nexpect = ['true', 'players[1].‸']", "square", ""),
            ("[input.fields.x]\nrequire = 'va‸'", "value", ""),
            (
                "oops\nlist = [1,\n[state.game\n[state.game]\n金币 = 1\n\"金币\" = 1\n\"金币\" = 2\r\n[endings.e]\r\nwhen = 'game.‸",
                "金币",
                "",
            ),
        ],
    );
}

#[test]
fn a_choice_is_offered_no_secret_of_another_player() {
    let rule = |code| format!("[rules.r]\non = 'turn'\npick = 'p in living if {code}‸'");
    assert_offers("extends = 'eggy'", &[(&rule("p."), "alive", "role"), (&rule("player."), "role suspicion", "")]);
}

#[test]
fn values_of_the_wanted_type_come_first() {
    let labels = editor().labels("extends = 'estates'\n[rules.r]\non = 'land'\ndo = 'pay(player, ‸'");
    assert_eq!(labels[..3], ["player", "nobody", "none"]);
}

#[test]
fn a_completion_replaces_what_has_been_typed_of_it() {
    let mut editor = Editor::in_folder(folder().file("base.toml", "extends = 'pig'\nparams.\"金币\" = 1"));
    let cases = [
        ("extends = \"parts/li‸\"", "parts/links", "extends = \"parts/links\""),
        ("extends = ['pig', 'ba‸']", "base.toml", "extends = ['pig', 'base.toml']"),
        ("extends = '''\npi‸'''", "pig", "extends = '''\npig'''"),
        ("extends = ‸", "estates-salary", "extends = \"estates-salary\""),
        ("extends = 'base.toml'\n[params]\n金‸", "金币", "\n\"金币\""),
        ("extends = 'pig'\nrules.r.on = tu‸", "turn", "rules.r.on = \"turn\""),
        ("extends = 'estates'\ntests.t.fired = 'rules.mo‸'", "rules.move", "fired = 'rules.move'"),
        ("extends = 'pig'\r\nrules.r = { on = 'turn', say = '😀{player.sc‸}' }", "score", "'😀{player.score}' }"),
    ];
    for (text, label, end) in cases {
        let completed = editor.complete(text, label);
        assert!(completed.ends_with(end), "{completed}");
    }
}
