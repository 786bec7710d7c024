//! What helps with writing a variant of a game whose files one has never read.

use crate::harness::{Folder, assert_has, folder, project, read, with_rules};

fn school(tiles: &str) -> Folder {
    with_rules(&format!(
        "extends = 'eggy'\nparams = {{ players = 12, bad = 3, map = 'school' }}\n[board.maps.school]\ntitle = 'School'\n\
         squares = ['hall', 'gym', 'lab', 'yard', 'office']\npaths.corridor = ['hall gym lab yard office hall']\n\
         paths.pipe = ['gym office']\ntiles = {{ {tiles} }}"
    ))
}

#[test]
fn eggy_names_the_tile_that_a_new_map_lacks() {
    let tiles = ["task = 'gym'", "lights = 'lab'", "fire = 'yard'", "buns = 'office'"];
    for missing in tiles {
        let given = Vec::from_iter(tiles.into_iter().filter(|tile| *tile != missing)).join(", ");
        let said = school(&given).run("lint game.toml --strict").status(1).stdout;
        assert_has(
            &said,
            &format!("the map School has no room with the tile `{}`", missing.split(' ').next().unwrap()),
        );
        assert_has(&said, "there is no such fault without `params.map`");
    }
    let lacking = school("task = 'gym lab'");
    assert_has(
        &lacking.run("run game.toml --random").refused(),
        "error: the map School has no room with the tile `lights`",
    );
}

#[test]
fn eggy_needs_no_room_of_a_fixed_name() {
    let whole = school("task = 'gym', lights = 'lab', fire = 'yard', buns = 'office'");
    let rules = whole.read("game.toml")
        + "\n[board.maps.factory]\nremove = true\n[board.maps.courtyard]\nremove = true\n\
        [tests.meeting]\nplay = 'verdict()'\nexpect = \"all(p in living: p.square == 'hall')\"";
    let whole = whole.file("game.toml", rules);
    assert_eq!(whole.run("lint game.toml --strict").ok(), "No mistakes found.\n");
    assert_has(&whole.run("test game.toml").ok(), "1 passed");
    assert_eq!(whole.run("simulate game.toml --games 300 --json").status(0).json()["unfinished"], 0);
}

#[test]
fn lint_plays_and_warns_of_a_fault_with_its_cause() {
    let game = |rule: &str| {
        with_rules(&format!(
            "params.players = 2\nstate.game.n = 0\nendings.e.when = 'game.n > 9'\nrules.r = {{ on = 'turn', {rule} }}"
        ))
    };
    let always = game("do = 'game.n += 1 / (2 - round)'").run("lint game.toml").status(0).stdout;
    assert_has(&always, "warning: 100 of 100 random games fail: division by zero");
    let seldom = game("do = 'game.n += 10 + 1 / random(0..30)'");
    let said = seldom.run("lint game.toml --strict").status(1).stdout;
    let number = said.split("--game ").nth(1).unwrap().split(' ').next().unwrap();
    assert_has(&seldom.run(&format!("run game.toml --random --game {number}")).refused(), "division by zero");
    let endless = game("do = 'game.n = game.n % 2 + 1'").run("lint game.toml").status(0).stdout;
    assert_has(&endless, "the first random game fails: the game did not end");
}

#[test]
fn lint_plays_no_more_than_its_limits_allow() {
    let failing = |work: u32| {
        let rules = format!(
            "params.players = 1\nstate.game.n = 0\nendings.e = {{ on = 'turn', when = 'game.n >= 0' }}\n\
             rules.r = {{ on = 'turn', do = 'repeat {work} {{ game.n += 1 }}; fail \"no\"' }}"
        );
        with_rules(&rules).run("lint game.toml").status(0).stdout
    };
    assert_has(&failing(9_000), "100 of 100 random games fail");
    assert_has(&failing(999_000), "2 of 2 random games fail");
    assert_has(&failing(1_000_000), "the first random game fails");
}

const PARENT: &str = "params = { players = 2, shares = 2, pot = 8 }\nstate.game.n = 0\nendings.e.when = 'game.n > 99'\n\
    rules.split = { on = 'turn', do = 'game.n += 1 + pot / (shares - game.taken)' }\nstate.game.taken = 0";

#[test]
fn a_fault_in_a_parent_names_the_entry_that_led_to_it() {
    let innocent = "extends = 'parent.toml'\nparams.pot = 9\nrules.a = { on = 'turn', do = 'game.n += 1' }\n";
    let guilty = [
        ("params.shares = 0", "", "params.shares"),
        ("rules.take = { on = 'round_end', do = 'game.taken = 2' }", "", "rules.take"),
        ("state.game.taken = 2", "", "state.game.taken"),
        ("", "--set shares=0", "shares"),
    ];
    for (entry, flag, name) in guilty {
        let folder = with_rules(&format!("{innocent}{entry}")).file("parent.toml", PARENT);
        let linted = folder.run(&format!("lint game.toml {flag}")).status(0).stdout;
        for said in [linted, folder.run(&format!("run game.toml {flag}")).refused()] {
            assert_has(&said, "--> parent.toml:4:");
            assert_has(&said, &format!("there is no such fault without `{name}`"));
            assert_eq!(said.matches("no such fault").count(), 1, "{said}");
        }
    }
    let at_set_up = with_rules("extends = 'chutes'\nparams.specials = [3, 200]").run("lint game.toml").status(1).stdout;
    assert_has(&at_set_up, "there is no such fault without `params.specials`");
}

#[test]
fn only_so_many_entries_are_tried() {
    let is_named = |innocent: usize| {
        let rules =
            String::from_iter((0..innocent).map(|n| format!("rules.r{n} = {{ on = 'setup', do = 'game.n += 1' }}\n")));
        let rules = format!("extends = 'parent.toml'\n{rules}rules.take = {{ on = 'setup', do = 'game.taken = 2' }}");
        with_rules(&rules).file("parent.toml", PARENT).run("run game.toml").refused().contains("without `rules.take`")
    };
    // The table of rules as a whole is the first try.
    assert!(is_named(22) && !is_named(23));
}

fn angel(order: &str) -> Folder {
    with_rules(&format!(
        "extends = 'eggy'\n[roles.angel]\ncamp = 'good'\nseats = 1\n[roles.angel.rules.raise]\non = 'turn'\n{order}\n\
         pick = 'p in game.bodies if is_in_view(player, p)'\ndo = 'revive(p); remove(game.bodies, p)'\n"
    ))
}

const REVIVES: &str = "[tests.revives]\nroles = ['angel', 'hunter', 'hunter', 'hunter', 'inker']\npicks = [1]\n\
    play = 'attack(players[5], players[2]); turn(players[1])'\nexpect = 'players[2].alive'";

#[test]
fn a_rule_that_applied_and_was_always_outranked_gets_a_warning() {
    let folder = angel("");
    let said = folder.run("lint game.toml --strict").status(1).stdout;
    assert_has(&said, "`roles.angel.rules.raise` applied ");
    assert_has(&said, "but was always outranked");
    assert_has(&said, r#"add `before = "camps.good.rules.report"`"#);

    // This one does fire after a meeting, so only its scenario shows the slip.
    let later =
        folder.read("game.toml").replace("game.bodies if is_in_view(player, p)", "players if not p.alive") + REVIVES;
    let folder = folder.file("game.toml", later);
    let warning = "`roles.angel.rules.raise` applied 1 time in the scenario `revives`, but was always outranked";
    assert_has(&folder.run("lint game.toml --strict").status(1).stdout, warning);
    assert_has(&folder.run("test game.toml").status(1).stderr, warning);
}

fn firing_order(folder: &Folder, rules: &str, event: &str) -> Vec<String> {
    let explained = folder.run(&format!("explain {rules} --json")).status(0).json();
    let event = explained["events"].as_array().unwrap().iter().find(|own| own["name"] == event).unwrap();
    event["rules"].as_array().unwrap().iter().map(|rule| rule["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_rules_own_place_wins_over_that_of_its_group() {
    for (order, distance) in
        [("before = 'camps.good.rules.report'", 1), ("after = 'report'", -1), ("before = 'camps.good'", 1)]
    {
        let folder = angel(order);
        let mut rules = firing_order(&folder, "game.toml", "turn");
        let place = |name: &str| rules.iter().position(|rule| rule == name).unwrap();
        let own = place("roles.angel.rules.raise");
        assert_eq!(place("camps.good.rules.report") as isize - own as isize, distance, "{order}");
        rules.remove(own);
        assert_eq!(rules, firing_order(&folder, "eggy", "turn"));
    }
    let folder = angel("before = 'camps.good.rules.report'");
    let folder = with_rules(&(folder.read("game.toml") + REVIVES));
    assert_has(&folder.run("test game.toml").ok(), "1 passed");
    assert_eq!(folder.run("lint game.toml --strict").ok(), "No mistakes found.\n");
}

#[test]
fn lint_warns_of_what_looks_as_if_it_did_more() {
    let slips = [
        ("rules.hush = { on = 'vote', before = 'roles', when = 'player.uses > 5' }", "write `before = \"camps\"`"),
        ("roles.fool.about = 'Wait for {time_limit} seconds.'", "`about` is no template"),
    ];
    for (entry, warning) in slips {
        assert_has(
            &with_rules(&format!("extends = 'eggy'\n{entry}")).run("lint game.toml --strict").status(1).stdout,
            warning,
        );
    }
}

#[test]
fn each_point_of_extension_is_there() {
    for game in ["estates", "chutes", "eggy"] {
        let page = read(&format!("docs/{game}.md"));
        let section = page.split("## Points of extension").nth(1).unwrap().split("\n## ").next().unwrap();
        let cells = section.lines().filter_map(|row| row.strip_prefix("| `")?.split(" |").next());
        let names = Vec::from_iter(cells.flat_map(|cell| cell.split('`').step_by(2)).filter(|name| !name.is_empty()));
        assert!(names.len() > 5);
        for name in names {
            folder().run(&format!("explain {game} --only {}", name.split('(').next().unwrap())).ok();
        }
    }
}

#[test]
fn a_real_circle_is_shown_whole() {
    let rules = "extends = 'pig'\n[rules]\nwaits = { on = 'setup', after = 'a' }\na = { on = 'setup', before = 'b' }\n\
        b = { on = 'setup', before = 'c' }\nc = { on = 'setup', before = 'a' }";
    assert_has(
        &with_rules(rules).run("run game.toml").refused(),
        "in a circle: `rules.a` is before `rules.b`, and `rules.b` is before `rules.c`, and `rules.c` is before `rules.a`\n",
    );
}

#[test]
fn a_throw_that_moves_nobody_is_an_event_too() {
    let rules = "extends = 'chutes'\nstate.player.sixes = 0\n\
        rules.six = { on = 'dice.throw', when = 'face == 6', do = 'player.sixes += 1' }\n\
        measures.six = { on = 'dice.throw', is = 'face == 6' }\n\
        [tests.too_high]\ngiven = 'players[1].square = 97'\ndice.throw = [6]\nplay = 'turn(players[1])'\n\
        expect = ['players[1].sixes == 1', 'players[1].square == 97']";
    let folder = with_rules(rules);
    assert_has(&folder.run("test game.toml").ok(), "1 passed");
    let [own, plain] =
        ["game.toml", "chutes"].map(|rules| folder.run(&format!("simulate {rules} --games 2000 --json")).json());
    assert!(own["seats"].is_array() && own["seats"] == plain["seats"]);
    assert_has(&folder.run("simulate game.toml --games 20000").status(0).stdout, "16.7%");
    let with = |from: &str, to: &str| with_rules(&rules.replace(from, to)).run("run game.toml --random").refused();
    assert_has(&with("player.sixes += 1", "face = 1"), "`face` cannot be changed");
    assert_has(&with("dice.throw'", "dice.trow'"), "did you mean `dice.throw`?");
}

#[test]
fn a_wanted_type_reaches_through_so_many_variables() {
    let chain = |variables: usize| {
        let lets = String::from_iter((1..variables).map(|n| format!("let v{n} = v{}; ", n - 1)));
        let rules = format!(
            "params.players = 1\nenums.colour = ['red']\nstate.game.c.type = 'colour'\nendings.e.when = \"game.c == 'red'\"\n\
             rules.r = {{ on = 'turn', do = \"let v0 = 'red'; {lets}game.c = v{}\" }}",
            variables - 1
        );
        with_rules(&rules).run("run game.toml")
    };
    chain(8).ok();
    assert_has(&chain(9).refused(), "`let corners: list of square");
}

#[test]
fn explain_prints_any_bundled_file() {
    for (name, path) in
        [("eggy", "eggy"), ("chutes-bump", "variants/chutes-bump"), ("parts/eggy/maps", "parts/eggy/maps")]
    {
        let path = format!("rules/{path}.toml");
        for name in [name, &path] {
            assert_eq!(folder().run(&format!("explain {name} --source")).ok(), read(&path));
        }
    }
    assert_has(&folder().run("explain parts/eggy/map --source").refused(), "did you mean `parts/eggy/maps`?");
    assert_has(&folder().run("explain parts/race").refused(), "`houserules explain parts/race --source` prints it");
    assert_eq!(with_rules("not toml \u{1b}[2J").run("explain game.toml --source").ok(), "not toml \\u{1b}[2J");
}

#[test]
fn explain_shows_only_what_concerns_one_name() {
    let cases = [
        ("eggy --only sheriff", ["roles.sheriff.rules.backfire", "sheriff (ZF"], "roles.hunter"),
        ("eggy --only ZF", ["roles.sheriff.rules.backfire", "  roles.sheriff  ("], "roles.hunter"),
        ("estates --only estate", ["tiles.estate.rules.toll", "estate_price = 100"], "tiles.bonus"),
        ("estates --only pay", ["On pay(player, to, amount)", "tiles.penalty.rules.fine"], "tiles.bonus"),
        ("estates --only player.cash", ["tiles.bonus.rules.collect", "start_cash = 300"], "tiles.delay"),
        ("eggy --only player.suspicion", ["pair.suspicion", "rules.tell"], "rules.tally"),
        ("estates --only eliminated", ["On eliminated(player) there is no rule", "Estates"], "tiles."),
        ("market-town --only watchdog", ["cards.watchdog.rules.", "packs."], "cards.scribe"),
    ];
    for (arguments, shown, left_out) in cases {
        let text = folder().run(&format!("explain {arguments}")).ok();
        shown.into_iter().for_each(|part| assert_has(&text, part));
        assert!(!text.contains(left_out) && text.lines().count() < 120, "{text}");
    }
    assert_has(&folder().run("explain eggy --only sherif").refused(), "did you mean `sheriff`?");
    assert_eq!(folder().run("explain eggy --only sheriff --json").json()["roles"].as_array().unwrap().len(), 1);
}

#[test]
fn explain_gives_the_formats_in_words() {
    let of = |game: &str| {
        ["input", "output"].map(|part| folder().run(&format!("explain {game} --only {part}")).ok()).concat()
    };
    insta::assert_snapshot!(["estates", "chutes", "eggy"].map(of).concat());
    let explained = folder().run("explain chutes --json").json();
    assert_eq!(explained["input"]["layout"], "free");
    assert_eq!(explained["input"]["fields"][1]["fields"][0]["text"], "One whole number, from 2 to 5.");
    assert_eq!(explained["output"]["lines"][0]["name"], "winner");
    assert!(folder().run("explain pig --json").json()["input"].is_null());
}

#[test]
fn a_game_in_place_of_a_command_suggests_run() {
    for (word, rules) in [("estates", "estates"), ("mine.toml", "mine.toml"), ("chuts", "chutes")] {
        let said = folder().run(word).refused();
        assert_has(&said, &format!("`houserules run {rules}`"));
        assert!(!said.contains("similar subcommand"), "{said}");
    }
    assert_has(&folder().run("simulat").refused(), "'simulate'");
}

#[test]
fn unseen_characters_are_named_or_do_no_harm() {
    let folder = folder().stdin("b2\n");
    folder.run("play tic-tac-toe --seed 1 --agent random --save saved.toml").status(0);
    let saved = folder.read("saved.toml");
    for spoilt in [saved.replace("seed = ", "seed\u{a0}= "), saved.replace("\"b2\"", "\"b2\u{a0}\"")] {
        let said = crate::harness::folder()
            .file("saved.toml", spoilt)
            .run("play tic-tac-toe --resume saved.toml")
            .status(2)
            .stderr;
        assert_has(&said, "this line holds a no-break space (U+00A0)");
    }

    let [input, answer] = ["in", "ans"].map(|ending| read(&format!("inputs/estates/sample-2.{ending}")));
    let said = folder.file("1.in", input.replacen('\n', "\0\n", 2)).run("run estates 1.in").refused();
    assert_has(&said, "this file holds a NUL character");
    assert_has(&said, "1.in:1:9");

    for end in ["\u{1a}", "\u{1a}\r\n"] {
        let rules = format!("extends = 'estates'\n{end}");
        let case = with_rules(&rules).file("1.in", format!("{input}{end}")).file("1.ans", format!("{answer}{end}"));
        assert_has(&case.run("check game.toml 1.in").ok(), "1 passed");
        case.run("check game.toml 1.in --compare exact").status(1);
    }
}

#[test]
fn the_manual_is_inside_the_program() {
    let contents = folder().run("manual").ok();
    for page in
        std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
    {
        let name = page.file_stem().unwrap().to_str().unwrap();
        assert_has(&contents, &format!("\n  {name} "));
        assert_eq!(folder().run(&format!("manual {name}")).ok(), std::fs::read_to_string(&page).unwrap());
    }
    let section = folder().run("manual docs/commands.md#exit-status").ok();
    assert!(section.starts_with("## Exit status\n") && section.matches("\n#").count() == 0, "{section}");
    assert_has(&folder().run("manual tutoral").refused(), "did you mean `tutorial`?");
    assert_has(&folder().run("--help").ok(), "houserules manual tutorial");
    assert_has(&folder().run("--help").ok(), "--random --seed 7");
}
