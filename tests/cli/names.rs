//! A name means what it meant to the file that wrote it.

use crate::harness::{assert_has, folder, with_rules};

#[test]
fn a_variants_parameter_does_not_capture_a_built_in_that_its_parent_reads() {
    let scratch = folder()
        .file("parent.toml", "params.players = 1\nendings.done.on = 'turn'\noutput.lines.n = '{turns}'")
        .file("idle.toml", "extends = 'parent.toml'\nparams.turns = 50")
        .file("own.toml", "extends = 'parent.toml'\nparams.turns = 50\noutput.lines.m = '{turns}'");
    let idle = scratch.run("run idle.toml").status(0);
    assert_eq!(idle.stdout, "1\n");
    assert_has(&idle.stderr, "warning: nothing reads the parameter `turns`");
    assert_eq!(scratch.run("run own.toml").ok(), "1\n50\n");
}

#[test]
fn nor_does_its_function_or_event() {
    let parent = "params.players = 2\nstate.game.l = []\nenums.suit = ['a', 'b']\nendings.done.on = 'turn'\n\
        rules.r = { on = 'setup', do = 'add(game.l, 7)' }\noutput.lines.n = '{count(living)} {round} {game.l} {suit}'";
    let variant = "extends = 'parent.toml'\nparams.suit = 3\nfunctions = { round = 9, count = { of = 'n: int', is = 'n + 1' } }\nevents.add = ''\n\
        rules.s = { on = 'turn', do = 'add()' }\nrules.t = { on = 'add', print = 'added' }\noutput.lines.m = '{count(4)} {round} {suit}'";
    assert_eq!(with_rules(variant).file("parent.toml", parent).run("run game.toml").ok(), "added\n2 1 7 a b\n5 9 3\n");
}

#[test]
fn a_variant_keeps_its_own_buy_or_hold() {
    for (game, name) in [("pig", "hold"), ("estates", "buy")] {
        let plain = folder().run(&format!("run {game} --random")).ok();
        for own in [
            "params.X = 4\nrules.mine = { on = 'setup', print = '{X}' }",
            "functions.X = { of = 'n: int', is = 'n + 1' }\nrules.mine = { on = 'setup', print = '{X(3)}' }",
            "events.X = 'n: int'\nrules.mine = { on = 'setup', do = 'X(4)' }\nrules.other = { on = 'X', print = '{n}' }",
        ] {
            let variant = format!("extends = '{game}'\n{}", own.replace('X', name));
            assert_eq!(with_rules(&variant).run("run game.toml --random").ok(), format!("4\n{plain}"), "{variant}");
        }
    }
}

#[test]
fn a_variant_that_declares_a_name_of_its_parent_changes_it() {
    let parent =
        "params = { players = 1, n = 1 }\nfunctions.f = 2\nendings.done.on = 'turn'\noutput.lines.a = '{n} {f}'";
    let variant = "extends = 'parent.toml'\nparams.n = 7\nfunctions.f = 8\noutput.lines.b = '{n} {f}'";
    assert_eq!(with_rules(variant).file("parent.toml", parent).run("run game.toml").ok(), "7 8\n7 8\n");
}
