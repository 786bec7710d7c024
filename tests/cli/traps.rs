//! Mistakes that could change a game unnoticed, and what the tools must not get wrong about a file.

use crate::harness::{assert_has, folder, with_rules};

/// Each message of `lint`, after its line and column. The file has no error.
fn warnings(rules: &str) -> Vec<String> {
    let found = with_rules(rules).run("lint game.toml --json").status(0).json();
    let show = |found: &serde_json::Value| {
        format!("{}:{} {}", found["line"], found["column"], found["message"].as_str().unwrap())
    };
    found["diagnostics"].as_array().unwrap().iter().map(show).collect()
}

#[track_caller]
fn assert_warns(rules: &str, part: &str) {
    let found = warnings(rules);
    assert_eq!(found.len(), 1, "{found:?}");
    assert_has(&found[0], part);
}

#[track_caller]
fn assert_clean(rules: &str) {
    assert_eq!(warnings(rules), [""; 0], "{rules}");
}

#[test]
fn a_table_keeps_the_place_of_its_first_mention() {
    let rules = "params.players = 2\noutput.lines.r = '{result}'\n[camps.wolves.endings.win]\non = 'round_end'\n\
        [camps.town]\nseats = 1\n[camps.town.endings.win]\non = 'round_end'\n[camps.wolves]\nseats = 1";
    assert_eq!(with_rules(rules).run("run game.toml").ok(), "wolves\n");

    let fields = "params.players = 1\nendings.e.on = 'setup'\noutput.lines.r = '{a} {b} {c}'\n[input.fields.a.strict]\nmin = 0\n\
        [input.fields.b]\n[input.fields.c]\n[input.fields.a]\n[input]\nlayout = 'free'";
    assert_eq!(with_rules(fields).stdin("1 2 3").run("run game.toml").ok(), "1 2 3\n");
}

#[test]
fn the_checks_of_a_field_apply_to_its_parameter() {
    let chutes = |params: &str| format!("extends = 'chutes'\n[params]\n{params}");
    let refused = "an input with this `links` would be refused:";
    assert_warns(
        &chutes("links = [{ from = 3, to = 1 }, { from = 3, to = 50 }]"),
        &format!("3:32 {refused} it has `3` a second time"),
    );
    assert_warns(&chutes("links = [{ from = 3, to = 3 }]"), &format!("3:27 {refused} this link ends where it starts"));
    assert_warns(&chutes("links = [{ from = 100, to = 3 }]"), "`from` must be a whole number from 1 to 99, but is 100");
    assert_warns(
        &chutes("specials = [4]"),
        "3:13 an input with this `specials` would be refused: square 4 is the start of a ladder",
    );
    assert_warns(
        &chutes("specials = [5, -5]"),
        "3:16 an input with this `specials` would be refused: square 5 is both",
    );
    assert_warns(&chutes("players = 6"), "`players` must be a whole number from 2 to 5, but is 6");
    // Only `--strict` refuses a special square at a link's far end.
    assert_clean(&chutes("specials = [14, -5]\nplayers = 5"));
    assert_has(&folder().run("lint chutes --set specials=[4] --strict").status(1).stdout, "--> --set:1:11");
}

#[test]
fn a_check_applies_to_a_parameter_so_far_as_it_can() {
    let game = |xs: &str, field: &str| {
        format!(
            "params = {{ players = 2, xs = {xs} }}\nendings.e = {{ on = 'setup' }}\noutput.lines.r = '{{xs}}'\n\
             input.fields.n = {{}}\ninput.fields.xs = {{ {field} }}"
        )
    };
    assert_clean(&game("[1, 9]", "count = 'n', max = 'n', require = 'value < n', whole.require = 'sum(xs) == n'"));
    assert_clean(&game("[1, 9]", "count = 2, max = 3, when = 'n > 0'"));
    assert_clean(&game("[]", "count = 2, prefix = 'x', optional = true"));
    assert_warns(&game("[1, 9]", "count = 'n', min = 'n', max = 8"), "at most 8, but is 9");
    assert_warns(&game("[1, 9]", "count = 'n', among = [1, 2]"), "must be `1` or `2`, but is 9");
    assert_warns(&game("[1, 9]", "until = '0', max_count = 1"), "at most 1 item, but has 2");
    assert_warns(&game("[1]", "for = 'p in players'"), "it must have 2 items, but has 1");
    assert_warns(
        &game("[1, 1]", "for = 'p in players', require = 'value == p.seat', message = 'not {p}'"),
        "not Player 2",
    );
    assert_warns(
        &game("[1, 9]", "count = 2, whole = { require = 'sum(xs) == 5', message = 'not {n}' }"),
        "it breaks a `require`",
    );
}

#[test]
fn two_tiles_on_one_square_get_a_warning() {
    let race = |tiles: &str| format!("extends = 'parts/race'\n{tiles}");
    assert_warns(
        &race("tiles.a.at = [3, 5]\ntiles.b.at = 'n in 4..6'"),
        "3:14 square 5 gets the tile `b`, and so loses the tile `a`",
    );
    assert_clean(&race(
        "board.tile = 'c'\ntiles.c = {}\ntiles.a.at = [3, 3]\ntiles.b.at = \"s in squares if s.tile != 'a'\"",
    ));
    let map = "params.players = 1\nendings.e.on = 'setup'\ntiles = { a = {}, b = {} }\n\
        [board.maps.m]\nsquares = ['x', 'y']\ntiles = { a = 'x y', b = 'y' }";
    assert_warns(map, "square y gets the tile `b`");
}

const ONE_PLAYER: &str = "params.players = 1\nendings.e.on = 'round_end'\n";

#[test]
fn a_number_among_named_faces_gets_a_warning() {
    let die = |faces: &str| format!("{ONE_PLAYER}dice.d.faces = {faces}");
    assert_warns(&die("['miss', 5]"), "3:25 this face is the name `5`, and not the number");
    assert_warns(&die("{ 1 = 3, 6 = 1 }"), "3:18 this face is the name `1`");
    for faces in ["[0, 5, 5]", "['miss', '5']", "{ miss = 3, '5' = 1 }"] {
        assert_clean(&die(faces));
    }
    let added = die("['miss', 5]\nrules.r = { on = 'turn', print = '{peek(d) + 1}' }");
    let report = with_rules(&added).run("lint game.toml").status(1).stdout;
    assert_has(&report, "`faces = [0, 5, 5]`");
    assert!(!report.contains(".number"), "{report}");
}

#[test]
fn repeat_on_a_die_without_a_script_gets_a_warning() {
    let die = format!("{ONE_PLAYER}dice.d = {{ sides = 6, repeat = true }}\n");
    assert_warns(&die, "3:23 `repeat` has no effect");
    assert_warns("extends = 'pig'\ndice.die.repeat = true", "2:10 `repeat` has no effect");
    assert_clean(&format!("{die}input.fields.f = {{ count = 2, into = 'dice.d' }}"));
    assert_clean(&format!("{die}input.fields.f = {{ count = 2, fields.g.into = 'dice.d' }}"));
    assert_clean(&format!("{die}tests.t = {{ dice.d = [1], ending = 'e' }}"));
}

#[test]
fn a_peek_in_a_template_gets_a_warning_unless_the_roll_is_settled() {
    let game =
        |text: &str| format!("{ONE_PLAYER}dice = {{ a.sides = 6, b.sides = 6 }}\nfunctions.next_a = 'peek(a)'\n{text}");
    let rule = |keys: &str| game(&format!("rules.r = {{ on = 'turn', {keys} }}"));
    let open = [
        rule("print = '{peek(a)}'"),
        rule("say = '{next_a}'"),
        rule("when = 'peek(b) > 1', say = '{peek(a)}'"),
        rule("when = 'round > 1 or peek(a) > 1', say = '{peek(a)}'"),
        rule("when = 'peek(a) > 1', do = \"roll(a); say '{peek(a)}'\""),
        rule("when = 'peek(a) > 1', do = \"repeat 2 { say '{peek(a)}'; roll(a) }\""),
        rule("do = \"if round > 1 { let n = peek(a) }; say '{peek(a)}'\""),
        game("endings.f = { when = 'round > 1', say = '{peek(a)}' }"),
    ];
    open.iter().for_each(|rules| assert_warns(rules, "`peek(a)` in a template settles nothing"));
    let settled = [
        rule("when = 'round > 1 and next_a > 1', say = '{peek(a)}'"),
        rule("when = 'peek(a) > 1 or round > 1', do = \"roll(b); say '{peek(a)}'\""),
        rule("do = \"let n = peek(a); say '{n} {peek(a)}'\""),
        rule("do = \"while peek(a) > 1 { say '{peek(a)}'; roll(a) }\""),
        game("endings.f = { when = 'any(p in living: p.seat > 1 and peek(a) > 1)', say = '{peek(a)}' }"),
    ];
    settled.iter().for_each(|rules| assert_clean(rules));
}

#[test]
fn test_warns_of_an_overridden_value_only_if_no_scenario_uses_it() {
    let variant = "extends = 'chutes'\nparams.links = [{ from = 3, to = 50 }]\n\
        tests.climb = { play = 'walk(players[1], 3)', expect = 'players[1].square == 50' }\n\
        tests.read = { input = '1 0  2  1 100  0 0  0  0', output = '1' }";
    let scratch = with_rules(variant);
    assert_has(&scratch.run("test game.toml").ok(), "2 passed");
    assert_has(&scratch.run("test game.toml --only climb --set players=3").ok(), "1 passed");
    assert_has(&scratch.run("test game.toml --only read").status(0).stderr, "has no effect, because the input gives");
    assert_has(&scratch.run("test game.toml --set players=3").refused(), "has no effect, because the input gives");
}

const AWKWARD_TEXTS: &str = r##"#:schema ./houserules.schema.json
params.first = 1
extends = "pig"
params.a = 'Player #1'  # the label
params.b = "say \"hi"  # greeting
params.c = 'a "quote'  # with quote
params.d = """
line "one" # not a comment
# nor this
x\\y "end""""  # several lines
params.e = [   # the list
  "two\nlines", 'C:\dir']
# above
params."金币" = { value = { "名" = "a\nb" } }
[rules.x]
on = "setup"
print = "{first} {a} {b} {c} {d} {e} {金币.名}"
"##;

#[test]
fn explain_reads_comments_as_toml_does() {
    let explained = with_rules(AWKWARD_TEXTS).run("explain game.toml --json").json();
    let about: Vec<_> =
        explained["params"].as_array().unwrap()[3..].iter().map(|param| param["about"].as_str()).collect();
    let comments = ["the label", "greeting", "with quote", "several lines", "the list", "above"];
    assert_eq!((about[0], &about[1..]), (None, comments.map(Some).as_slice()));
}

#[test]
fn every_parameter_that_new_lists_keeps_its_value_when_it_is_switched_on() {
    let scratch = with_rules(AWKWARD_TEXTS);
    scratch.run("new game.toml mine.toml").status(0);
    let written = scratch.read("mine.toml");
    let (head, rest) = written.split_once("[params]").unwrap();
    let params = rest.split("\n\n").next().unwrap().replace("\n# ", "\n");
    assert_eq!(params.trim().lines().count(), 10);
    let scratch = scratch.file("mine.toml", format!("{head}[params]{params}"));
    assert_eq!(scratch.run("run mine.toml").ok(), scratch.run("run game.toml").ok());
}

#[test]
fn removing_what_inherited_rules_name_says_what_to_do() {
    let report = |rules: &str| with_rules(rules).run("lint game.toml").status(1).stdout;
    let role = report("extends = 'eggy'\nroles.coward.remove = true");
    assert_has(&role, "game.toml:2:7");
    assert_has(&role, "give `roles.coward` the key `seats = 0` in place of `remove = true`");
    assert_has(&report("extends = 'pig'\ndice.die.remove = true"), "keep `dice.die`, or also override or remove");
}

#[test]
fn a_role_with_no_seats_is_never_dealt() {
    let watched = "extends = 'eggy'\nroles.coward.seats = SEATS\nendings.done.on = 'setup'\n\
        rules.watch = { on = 'setup', when = \"any(p in players: p.role == 'coward')\", do = \"fail 'dealt'\" }";
    let simulate = |seats| with_rules(&watched.replace("SEATS", seats)).run("simulate game.toml --games 50");
    assert!(!format!("{:?}", simulate("0").status(0)).contains("dealt"));
    assert_has(&format!("{:?}", simulate("1")), "dealt");
}

#[test]
fn a_turn_is_missed_whatever_the_phase_for_players_is_called() {
    let game = |more: &str| {
        format!(
            "params.players = 2\nphases.move.for = 'player in living'\n{more}\noutput.lines = {{}}\n\
            rules.act = {{ on = 'move', print = '{{player.seat}}', do = 'if player.seat == 1 {{ player.turns_to_miss += 1 }}' }}\n\
            endings.done = {{ on = 'round_end', when = 'round == 3' }}"
        )
    };
    let seats = |more: &str| with_rules(&game(more)).run("run game.toml").ok().replace('\n', "");
    assert_eq!(seats(""), "12212");
    assert_eq!(seats("phases.move.turns = false"), "121212");
    // These rules count the missed turns themselves.
    assert_eq!(seats("phases.move.when = 'player.turns_to_miss == 0'"), "1222");
    let several = warnings(&game("phases.trade.for = 'player in living'"));
    assert_has(&several.join("\n"), "will be a fault, because no phase is one of turns");
    let failed = with_rules(&game("phases.trade.for = 'player in living'")).run("run game.toml").status(2);
    assert_has(&format!("{failed:?}"), "a player is given `turns_to_miss`, but no phase is one of turns");
    assert_eq!(seats("phases.trade.for = 'player in living'\nphases.move.turns = true"), "12212");
    assert_eq!(
        seats("phases.trade = { for = 'player in living', turns = false }\nphases.move.turns = false"),
        "121212"
    );
    let spelt_out = game("").replace("+= 1", "= player.turns_to_miss + 1");
    assert_eq!(with_rules(&spelt_out).run("run game.toml").ok().replace('\n', ""), "12212");
}
