//! Hover, definitions, the outline and colours.

use serde_json::{Value, json};

use super::editor::{Editor, MINE, editor, text_in};
use crate::harness::{assert_has, folder};

fn in_rule(keys: &str) -> String {
    format!("extends = 'estates'\nhalf typed\n[rules.r]\non = 'land'\n{keys}")
}

#[test]
fn hover_gives_a_name_its_type_value_comment_and_file() {
    let base = "extends = 'pig'\n[params]\n# what luck is worth\nluck = { value = 1, min = 0 }\n[rules.l]\non = 'turn'\nsay = '{luck}'";
    let mut editor = Editor::in_folder(folder().file("base.toml", base));
    let card = "```toml\nluck: int\n# more\n# what luck is worth\nparams.luck = 7\n# set in mine.toml:2, and declared in base.toml:4\n```";
    assert_eq!(editor.hover("extends = 'base.toml'\nparams.lu‸ck = 7 # more"), card);
    assert_eq!(editor.hover("extends = 'base.toml'\nparams.luck = 7 # more\nendings.e.when = 'luck‸ > 9'"), card);

    let cases = [
        ("when = 'player.ca‸sh > 0'", "cash: int\n"),
        ("when = 'player.ca‸sh > 0'", "# set in rules/estates.toml:"),
        ("do = 'for ‸p in living { p.cash = 0 }'", "p: player\n"),
        ("do = 'p‸ay(player, nobody, 1)'", "pay(player, to: player, amount: int)"),
        ("when = \"square.tile == 'est‸ate'\"", "[tiles.estate]\ncode = \"E\""),
        ("say = '{peek(num‸ber)}'", "[dice.number]"),
    ];
    cases.iter().for_each(|(keys, part)| assert_has(&editor.hover(&in_rule(keys)), part));
    assert_has(&editor.hover("extends = 'p‸ig'"), "Pig, holding at 20");
}

#[test]
fn hover_says_what_a_key_or_a_built_in_means() {
    let mut editor = editor();
    let cases = [
        ("wh‸en = 'true'", "The rule applies only if this holds"),
        ("when = 'cou‸nt(living) > 1'", "how many items there are"),
        ("when = 'count(liv‸ing) > 1'", "those not eliminated"),
        ("when = 'player.al‸ive'", "`alive`: false once the player is eliminated"),
        ("when = 'count(play‸ers) > 1'", "players: list of player\n```\n\n`players`: all players"),
        ("when = 'player.square.num‸ber > 1'", "the square's number"),
        ("do = 'st‸op'", "ends this event"),
        ("say = '{p‸ad(1, 2)}'", "`pad(value, 3)`: the value, or each item of a list, padded"),
        ("[endings.e]\non = 'ent‸er'", "on each square of a walk"),
    ];
    cases.iter().for_each(|(keys, part)| assert_has(&editor.hover(&in_rule(keys)), part));
    for nothing in ["say = 'fi‸ne'", "when = 'b‸uy > 1'"] {
        assert_eq!(editor.hover(&in_rule(nothing)), "");
    }
    assert_has(&editor.hover("extends = 'missing'\n[bo‸ard]"), "The squares");
}

#[test]
fn an_authors_text_is_never_markdown_in_a_hover() {
    let hover = editor().hover("extends = 'pig'\nparams.‸x = \"a\\n```\\n<b>\" # ```` ![x](y)");
    let inside = hover.strip_prefix("`````toml\n").unwrap().strip_suffix("\n`````").unwrap();
    assert_has(inside, "# ```` ![x](y)");
}

#[test]
fn definitions_are_found_across_extends() {
    let mut editor =
        Editor::in_folder(folder().file("base.toml", "extends = 'estates'\r\nfunctions.\"富\" = 'fine > 1'"));
    let cases = [
        (in_rule("when = 'player.ca‸sh > 0'"), "estates.toml: cash = "),
        (in_rule("do = 'p‸ay(player, nobody, 1)'"), "estates.toml: pay = "),
        (in_rule("when = \"square.tile == 'est‸ate'\""), "estates.toml: estate]"),
        (in_rule("do = 'let n = 1; player.cash = ‸n'"), "mine.toml: n = 1;"),
        (in_rule("when = 'any(p in living: ‸p.alive)'"), "mine.toml: p in living"),
        (in_rule("before = 'penalty.rules.f‸ine'"), "estates.toml: fine]"),
        ("extends = 'estates'\n[tiles.estate.rules.to‸ll]\nremove = true".into(), "estates.toml: toll]"),
        ("extends = 'estates'\n[tiles.estate.params]\nfi‸ne = 1".into(), "estates.toml: fine = "),
        ("extends = 'chutes'\nendings.e.when = 'round > go‸al'".into(), "race.toml: goal = "),
        ("extends = 'base.toml'\nendings.e.when = '‸富'".into(), "base.toml: \"富\" = "),
        ("extends = 'pig'\nenums.suit = ['a']\nstate.game.s.type = 'list of su‸it'".into(), "mine.toml: suit = "),
        ("extends = ['ba‸se.toml']".into(), "base.toml: extends"),
        ("extends = 'parts/li‸nks'".into(), "links.toml: # Ladders"),
    ];
    cases.iter().for_each(|(text, part)| assert_has(&editor.definition(text), part));
    assert_eq!(editor.ask_at("definition", MINE, &in_rule("when = 'rou‸nd > 1'")), Value::Null);
}

#[test]
fn the_outline_has_the_headings_and_the_names() {
    let text = "extends = 'pig'\nrules.a.on = 'turn'\nrules.a.do = 'stop'\n\n[params]\n\"金\" = 1 # c\nbroken\nb = { value = 2 }\n\n[rules.c]\non = 'turn'\n";
    let outline = editor().type_in(MINE, text).ask("documentSymbol", MINE, json!({}));
    let names = |symbols: &Value| {
        symbols
            .as_array()
            .into_iter()
            .flatten()
            .map(|symbol| text_in(text, &symbol["selectionRange"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(names(&outline), ["rules.a", "params", "rules.c"]);
    assert_eq!(names(&outline[1]["children"]), ["\"金\"", "b"]);
    assert_eq!(text_in(text, &outline[2]["range"]), "[rules.c]\non = 'turn'");
}

#[test]
fn code_inside_strings_is_coloured() {
    let text = in_rule(
        "say = \"😀 {{x}} \\\"{fine}\"\r\ndo = '''\r\nif square.tile == 'bonus' { # 中\r\n  say 'a {abs(1)}'; pay(\r\n'''",
    );
    let mut editor = editor();
    let mut server = super::wire::Wire::start();
    server.send(Some(1), "initialize", json!({}));
    let legend = server.receive()["result"]["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"].clone();
    let mut coloured = |text: &str| {
        let tokens = editor.type_in(MINE, text).ask("semanticTokens/full", MINE, json!({}));
        let numbers: Vec<usize> = serde_json::from_value(tokens["data"].clone()).unwrap();
        let (mut line, mut column) = (0, 0);
        let show = |token: &[usize]| {
            (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
            let range = json!({ "start": { "line": line, "character": column }, "end": { "line": line, "character": column + token[2] } });
            format!("{}:{}", text_in(text, &range), legend[token[3]].as_str().unwrap())
        };
        numbers.chunks(5).map(show).filter(|token| !token.ends_with(":operator")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        coloured(&text.replace("pay(", "pay(player, nobody, 1) }")),
        "'land':event fine:parameter if:keyword square:variable tile:property 'bonus':enumMember # 中:comment \
         say:keyword abs:function 1:number pay:event player:variable nobody:variable 1:number"
    );
    assert_has(&coloured(&text), "if:keyword square:variable");
}

#[test]
fn a_mistake_hides_no_other_name_in_its_string() {
    let variant = |steps: &str| format!("extends = 'estates'\nrules.new = {{ on = 'turn', do = '{steps}' }}");
    let mut editor = editor();
    for steps in
        ["player.cahs += NAME", "pya(player, bank, NAME)", "for p in livin { p.cash += NAME }", "let n = NAME +"]
    {
        let marked = variant(&steps.replace("NAME", "toll_per‸_round"));
        assert_has(&editor.hover(&marked), "toll_per_round: int\n");
        assert_has(&editor.definition(&marked), "estates.toml: toll_per_round = ");
    }
    assert_has(&editor.definition(&variant("player.cahs = player.ca‸sh")), "estates.toml: cash = ");
    // In a sound string, a record's field is not the parameter of its name.
    assert_eq!(editor.hover(&variant("let r = { fi‸ne = 1 }; player.cash = r.fine")), "");
}
