//! A name means what it meant to the file that wrote it.

use crate::harness::{Folder, assert_has, folder, with_rules};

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

fn with_additions(variant: &str) -> Folder {
    let parent = "added = ['params.n', 'functions.f', 'events.e', 'state.game.x', 'rules.last']\n\
        params = { players = 1, n = 1 }\nfunctions.f = 2\nevents.e = ''\nstate.game.x = 3\nendings.done.on = 'turn'\noutput.lines = {}\n\
        rules.first = { on = 'turn', do = 'e()', before = 'last' }\nrules.tell = { on = 'e', print = '{n} {f} {game.x}' }\n\
        rules.last = { on = 'turn', print = 'last' }";
    with_rules(&format!("extends = 'parent.toml'\n{variant}")).file("parent.toml", parent)
}

#[test]
fn a_name_that_a_parent_has_added_makes_way_for_a_variants_own() {
    let variant = "events.n = ''\nfunctions.e = 6\nparams.f = 5\nstate.game.x = \"'text'\"\nrules.last = { on = 'turn', print = '{f} {e} {game.x}', do = 'n()' }";
    assert_eq!(with_additions(variant).run("run game.toml").ok(), "1 2 3\nlast\n5 6 text\n");
    let own_parameter =
        with_additions("params.n = 7\nrules.mine = { on = 'turn', print = '{n}' }").run("run game.toml").status(0);
    assert_eq!(own_parameter.stdout, "1 2 3\nlast\n7\n");
    assert_has(&own_parameter.stderr, "this `n` is a new parameter, apart from the inherited one");
}

#[test]
fn a_variant_can_still_use_and_change_such_a_name() {
    let variant = "params.n = { value = 4, override = true }\nfunctions.f = { is = 'n + 1', override = true }\n\
        state.game.x = { value = 6, override = true }\nrules.last.remove = true\nrules.first = { override = true, on = 'turn', do = 'e()' }";
    assert_eq!(with_additions(variant).run("run game.toml").ok(), "4 5 6\n");
    assert_eq!(with_additions("params.n = 9").run("run game.toml").ok(), "9 2 3\nlast\n");
    assert_has(&with_rules("added = ['functions.f']").run("run game.toml").refused(), "there is no `functions.f`");
}

#[test]
fn a_variant_of_eggy_keeps_the_names_that_eggy_has_gained() {
    let variant = "extends = 'eggy'\nfunctions.faces_near = 1\nevents.run_from_firework = 'n: int'\nstate.player.firework_planter = 0\n\
        rules.hear_newcomer = { on = 'end', do = 'run_from_firework(faces_near + players[1].firework_planter)' }";
    let seats = |rules: &str| {
        with_rules(variant).run(&format!("simulate {rules} --games 40 --json")).status(0).json()["seats"].take()
    };
    assert_eq!(seats("game.toml"), seats("eggy"));
}
