//! No agent cheats: two games that differ only in what a seat cannot see get the same choice from it.

use crate::harness::{assert_has, with_rules};

/// Player 1 guesses a number from 1 to 3 and wins if `test` holds. `truth` is a parameter that the rules hide.
fn guessing(declarations: &str, test: &str) -> String {
    format!(
        "params = {{ players = 3, truth = 1 }}\nstate.game.won = false\nchoices.guess.options = '1..3'\n\
        endings.done = {{ on = 'turn', winners = 'p in players if game.won == (p.seat == 1)' }}\n\
        functions.all_read = 'truth'\nrules.guess = {{ on = 'turn', do = \"{test}\" }}\n{declarations}"
    )
}

fn win_rate(rules: &str) -> f64 {
    let report = with_rules(rules).run("simulate game.toml --agent search:30 --games 400 --json").status(0).json();
    assert_eq!(report["unfinished"], 0);
    report["seats"][0]["win_rate"].as_f64().unwrap()
}

#[track_caller]
fn assert_by_chance(rules: &str, odds: f64) {
    let rate = win_rate(rules);
    assert!((rate - odds).abs() < 0.08, "{rate} in\n{rules}");
}

const ROLES: &str = "game.secret = ['role']\nroles = { a.seats = 1, b.seats = 1, c.seats = 1 }\n";

#[test]
fn search_uses_what_is_open() {
    assert_eq!(win_rate(&guessing("state.game.n = 'random(1..3)'", "game.won = guess(player) == game.n")), 1.0);
    assert_eq!(win_rate(&guessing(ROLES, "game.won = guess(player) == player.role.number")), 1.0);
    assert_eq!(
        win_rate(&guessing("dice.d.sides = 3", "let n = roll(d); say '{n}'; game.won = guess(player) == n")),
        1.0
    );
}

#[test]
fn search_sees_no_roll_to_come() {
    for die in ["dice.d.sides = 3", "dice.d = { sides = 3, deck = true }"] {
        for test in [
            "game.won = guess(player) == roll(d)",
            "game.won = roll(d) == guess(player)",
            "if peek(d) > 0 { game.won = guess(player) == roll(d) }",
        ] {
            assert_by_chance(&guessing(die, test), 1.0 / 3.0);
        }
    }
}

#[test]
fn search_sees_no_secret_role_or_number() {
    for test in
        ["game.won = guess(player) == next(player).role.number", "game.won = next(player).role.number == guess(player)"]
    {
        assert_by_chance(&guessing(ROLES, test), 0.5);
    }
    let number = "state.game.n = { value = 'random(1..3)', secret = true }\n";
    assert_by_chance(&guessing(number, "game.won = game.n == guess(player)"), 1.0 / 3.0);
    let set_by_a_rule =
        "state.game.n = { value = 0, secret = true }\nrules.hide = { on = 'setup', do = 'game.n = random(1..3)' }\n";
    let rules = guessing(set_by_a_rule, "game.won = game.n == guess(player)");
    assert_by_chance(&rules, 1.0 / 3.0);
    assert_by_chance(&(rules + "game.redeal = 'game.n = random(1..3)'"), 1.0 / 3.0);
}

#[test]
fn a_loop_over_secret_roles_gives_none_away() {
    // Each wolf in turn may howl. The first wins by naming the seat of the second.
    let rules = "params.players = 4\ngame.secret = ['role']\nroles = { wolf.seats = 2, sheep.seats = 2 }\nstate.game = { named = 'nobody', namer = 'nobody' }\n\
        choices.name.options = 'p in players if p != player'\nphases.night.for = \"player in living if player.role == 'wolf'\"\n\
        rules.r = { on = 'night', do = 'if game.namer == nobody { game.namer = player; game.named = name(player) } else { game.found = game.named == player }' }\n\
        state.game.found = false\nendings.found = { on = 'round_end', when = 'game.found', winners = 'game.namer' }\nendings.missed = { on = 'round_end', lost = true }";
    let rules = rules
        .replace("state.game.found = false\n", "")
        .replace("namer = 'nobody' }", "namer = 'nobody', found = false }");
    let report = with_rules(&rules).run("simulate game.toml --agent search:30 --games 400 --json").status(0).json();
    // Even one who knows that the other wolf sits later is right only half of the time.
    assert!(report["endings"]["found"].as_u64().unwrap() < 235, "{}", report["endings"]);
}

#[test]
fn search_learns_nothing_from_a_variable_or_from_the_place_of_a_call() {
    let declared = "state.game.n = { value = 'random(1..3)', secret = true }\ndice.d.sides = 3\nevents.ask = 'player, n: int'\n\
        rules.ask = { on = 'ask', do = 'game.won = guess(player) == n' }\n";
    for test in [
        "let n = game.n; game.won = guess(player) == n",
        "let n = peek(d); game.won = guess(player) == n",
        "ask(player, game.n)",
        "let n = roll(d); game.won = guess(player) == n",
        "if game.n == 1 { game.won = guess(player) == 1 } else { game.won = guess(player) == game.n }",
        "if game.n == 1 { game.won = guess(player) == 1; stop }; game.won = guess(player) == game.n",
    ] {
        assert_by_chance(&guessing(declared, test), 1.0 / 3.0);
    }
}

#[test]
fn games_that_differ_only_in_secrets_get_the_same_choice() {
    let secrets = "game.secret = ['role', 'n', 'card']\ngame.redeal = 'game.n = random(1..3)'\nroles = { a = {}, b = {}, c = {}, d = {} }\n\
        state.game.n = 0\nstate.player.card = 'random(1..3)'\ndice.d = { sides = 3, deck = true }\n\
        [input.fields]\nr = { for = 'p in players', into = 'p.role' }\nc = { for = 'p in players', into = 'p.card' }\nn.into = 'game.n'\n\
        rolls = { count = 3, into = 'dice.d' }\n[output.lines]\nguess = '{game.said}'";
    let test = "peek(d); game.said = guess(player); game.won = game.said in [roll(d), game.n, next(player).card, next(player).role.number]";
    let scratch = || with_rules(&guessing(&format!("state.game.said = 0\n{secrets}"), test));
    let mut all = std::collections::HashSet::new();
    for seed in 0..8 {
        let said = ["a b c\n1 2 3\n1\n1 2 3", "a d b\n1 3 1\n2\n3 3 1", "a c c\n1 1 2\n3\n2 1 1"]
            .map(|input| scratch().stdin(input).run(&format!("run game.toml --agent search:12 --seed {seed}")).ok());
        assert!(said[0] == said[1] && said[1] == said[2], "{said:?}");
        all.insert(said[0].clone());
    }
    assert!(all.len() > 1, "a search that always says the same would pass");
}

#[test]
fn no_part_of_a_choice_reads_a_secret_or_peeks() {
    let start = "params.players = 2\ndice.d.sides = 6\nstate.player.card = { value = 1, secret = true }\nendings.done.on = 'turn'\n";
    for (unseen, cause) in [
        ("next(player).card", "`card` is secret"),
        ("peek(d)", "tells of rolls to come"),
        ("rolls_left(d)", "tells of rolls to come"),
    ] {
        for part in [
            "choices.c.usual = 'X > 1'",
            "choices.c.prefer = 'X'",
            "choices.c.options = '1..X'",
            "choices.c.ask = '{X}?'",
            "choices.c.label = '{X}'",
            "choices.c = {}\nstrategies.s.choices.c = 'X > 1'",
            "choices.c.takes = 'player, n: int'\nrules.r = { on = 'turn', do = 'c(player, X)' }",
            "position.lines.l = '{X}'",
        ] {
            with_rules(&(start.to_owned() + &part.replace('X', "player.card"))).run("run game.toml").status(0);
            assert_has(
                &with_rules(&(start.to_owned() + &part.replace('X', unseen))).run("run game.toml").refused(),
                cause,
            );
        }
    }
    let through_a_variable = "choices.c.takes = 'player, n: int'\nrules.r = { on = 'turn', do = 'let n = next(player).card; c(player, n + 1)' }";
    assert_has(
        &with_rules(&(start.to_owned() + through_a_variable)).run("run game.toml").refused(),
        "comes from a secret",
    );
}

#[test]
fn secrecy_belongs_to_a_field_and_not_to_its_name() {
    let rules = "params.players = 2\nstate.game.gold = { value = 5, secret = true }\nstate.player.gold = 0\nendings.done.on = 'turn'\n\
        rules.r = { on = 'turn', pick = 'p in living if p.gold == 0', do = 'p.gold += game.gold' }\n";
    with_rules(rules).run("run game.toml").ok();
    with_rules(&format!("{rules}game.secret = ['game.gold']")).run("run game.toml").ok();
    assert_has(
        &with_rules(&format!("{rules}game.secret = ['gold']")).run("run game.toml").refused(),
        "`gold` is secret",
    );
}

/// Seat 2 wins by showing what seat 1 shows, in the only round.
fn matching(steps: &str) -> String {
    format!(
        "params.players = 2\nstate.player.shown = 0\nstate.game.sum = 0\nchoices.show = {{ options = '1..3', sealed = true }}\n{steps}\n\
        strategies.copy.choices.show = 'max(1, previous(player).shown)'\nstrategies.add_up.choices.show = 'max(1, game.sum)'\n\
        endings.done = {{ on = 'round_end', winners = 'if players[1].shown == players[2].shown {{ players[2] }} else {{ players[1] }}' }}\n"
    )
}

#[test]
fn no_agent_learns_a_sealed_answer_or_what_followed_from_it() {
    for steps in [
        "rules.r = { on = 'turn', do = 'player.shown = show(player); game.sum += player.shown' }",
        "rules.r = { on = 'round_start', do = 'for p in players { p.shown = show(p); game.sum += p.shown }' }",
        "rules.r = { on = 'round_start', do = 'let a = show(players[1]); game.sum = a; players[1].shown = a; let b = show(players[2]); players[2].shown = b' }",
        "events.put = 'player, n: int'\nrules.r = { on = 'turn', do = 'put(player, show(player))' }\nrules.put = { on = 'put', do = 'player.shown = n; game.sum += n' }",
    ] {
        for agent in ["copy", "add_up", "search:20"] {
            let rate = |rules: &str| {
                let report = with_rules(rules)
                    .run(&format!("simulate game.toml --agent random --agent {agent} --games 300 --json"));
                report.status(0).json()["seats"][1]["win_rate"].as_f64().unwrap()
            };
            assert!((rate(&matching(steps)) - 1.0 / 3.0).abs() < 0.09, "{agent} in {steps}");
            assert_eq!(rate(&matching(steps).replace("sealed = true", "sealed = false")), 1.0, "{agent} in {steps}");
        }
    }
}

#[test]
fn a_sealed_answer_is_seen_once_its_phase_is_over() {
    let rules = "params.players = 2\nstate.player.shown = 0\nchoices.show = { options = '0..9', sealed = true, usual = 'round' }\n\
        strategies.echo.choices.show = 'previous(player).shown'\nendings.done = { on = 'round_end', when = 'round == 3' }\noutput.lines = {}\n\
        rules.r = { on = 'turn', do = \"player.shown = show(player); print '{player.shown}'\" }";
    assert_eq!(with_rules(rules).run("run game.toml --agent usual --agent echo").ok(), "1\n0\n2\n1\n3\n2\n");
}

#[test]
fn search_answers_a_sealed_choice_by_what_the_other_usually_does() {
    let rules = matching("rules.r = { on = 'turn', do = 'player.shown = show(player)' }")
        .replace("sealed = true", "sealed = true, usual = 3");
    let report = with_rules(&rules).run("simulate game.toml --agent usual --agent search:20 --games 20 --json").json();
    assert_eq!(report["seats"][1]["win_rate"], 1.0);
}

#[test]
fn a_sealed_answer_cannot_be_passed_on_as_a_value_or_in_a_list() {
    let passed = "choices.reply.takes = 'player, n: int'\nrules.r = { on = 'turn', do = 'let n = show(player); reply(next(player), n)' }";
    assert_has(&with_rules(&matching(passed)).run("run game.toml").refused(), "comes from a sealed answer");
    let listed = "state.game.all = []\nrules.r = { on = 'turn', do = 'add(game.all, show(player))' }\nstrategies.s.choices.show = 'sum(game.all)'";
    assert_has(
        &with_rules(&matching(listed)).run("run game.toml").refused(),
        "reads the list `all`, which an answer may change",
    );
}

const CARDS: &str = "packs.pack.cards = ['a', 'b', 'c', 'd']\nstate.game.stock = { value = 'shuffled(pack)', secret = true }\n\
    state.player.hand = { type = 'list of card', secret = true }\nchoices.name.options = 'pack'\n\
    rules.deal = { on = 'setup', for = 'p in players', do = 'deal(game.stock, p.hand)' }\n";

#[test]
fn search_counts_the_cards_that_it_sees_and_no_others() {
    let naming = "game.won = name(player) == first(next(player).hand)";
    assert_by_chance(&guessing(CARDS, naming), 1.0 / 3.0);
    let face_up = format!("{CARDS}state.game.table.type = 'list of card'\n");
    assert_by_chance(&guessing(&face_up, &format!("deal(game.stock, game.table); {naming}")), 0.5);
}

#[test]
fn redeal_puts_back_the_cards_that_a_player_has_seen() {
    let noted = format!(
        "{CARDS}state.pair.seen = {{ type = 'card', secret = true }}\n\
        game.redeal = 'for p in players if player.seen[p] != none {{ p.hand[1] = player.seen[p] }}'\n"
    );
    let look = "player.seen[next(player)] = first(next(player).hand)";
    assert_eq!(
        win_rate(&guessing(&noted, &format!("{look}; game.won = name(player) == first(next(player).hand)"))),
        1.0
    );
    // Two of the four are known, so the stock holds one of the other two.
    assert_by_chance(&guessing(&noted, &format!("{look}; game.won = name(player) == first(game.stock)")), 0.5);
}

/// What seat 1 is first seen to do, for some seeds, once for each way in which an input stacks the others' cards.
fn first_moves(game: &str, [own, one, other]: [&str; 3]) -> [Vec<String>; 2] {
    let rules = format!(
        "extends = '{game}'\nstate.game.way = {{ value = 'random(1..2)', secret = true }}\ninput.fields.way.into = 'game.way'\n\
        rules.stack = {{ on = 'setup', do = \"{own}; if game.way == 1 {{ {one} }} else {{ {other} }}\" }}\n\
        endings.seen = {{ on = 'turn', when = 'turns == 5' }}"
    );
    ["1", "2"].map(|way| {
        let scratch = with_rules(&rules).stdin(way);
        let first = |seed| {
            let played = scratch.run(&format!(
                "run game.toml --seed {seed} --agent search:2 --agent random --engine interpreter --trace"
            ));
            played.status(0).stderr.lines().find(|told| told.contains("Player 1 chooses")).unwrap().to_owned()
        };
        (0..10).map(first).collect()
    })
}

#[test]
fn in_the_card_games_search_moves_alike_whatever_the_others_hold() {
    let poker = [
        "players[1].hand = ['Q']",
        "players[2].hand = ['J']; game.stock = ['K']",
        "players[2].hand = ['K']; game.stock = ['J']",
    ];
    let own = "game.discards = ['9H']; game.suit_to_follow = 'hearts'; players[1].hand = ['9C', '2H', '8S', 'KH', '3D']; \
        game.stock = (c in pack if c not in players[1].hand and c != '9H')";
    let dealing = "for p in players if p.seat > 1 { clear(p.hand); deal(game.stock, p.hand, 5) }";
    let eights = [own, dealing, &format!("game.stock = reversed(game.stock); {dealing}")];
    for [one, other] in [first_moves("kuhn-poker", poker), first_moves("crazy-eights", eights)] {
        assert_eq!(one, other);
        assert!(one.iter().any(|choice| *choice != one[0]), "a search that always does the same would pass");
    }
}

#[test]
fn a_card_that_is_played_and_a_player_who_is_out_are_told_to_all() {
    let rules = "params.players = 2\npacks.pack.cards = ['a', 'b', 'c']\nstate.game.table.type = 'list of card'\n\
        state.player.hand = { value = 'pack', secret = true }\nphases.turn = { choose = true, ask = 'Which?' }\n\
        endings.over.when = 'round == 3'\nrules.out = { on = 'eliminated', say = '{player} is out' }\n\
        [rules.play]\non = 'turn'\npick = 'c in player.hand'\ndo = '''\nput(c, player.hand, game.table)\nsay '{player} plays the {c}'\n\
        if player.seat == 1 and c not in player.hand { say 'No pair'; eliminate(player) }\n'''";
    let screen = with_rules(rules).stdin("quit\n").run("play game.toml --seat 2 --agent usual --seed 1").ok();
    assert_has(&screen, "  Player 1 plays the c\n  Player 1 is out\n");
    assert_has(&screen, "Player 1: out, hand of 2 cards\n");
    let warnings = with_rules(rules).run("lint game.toml");
    let warnings = warnings.stdout + &warnings.stderr;
    assert_has(&warnings, "not everyone is told this line");
    assert_has(&warnings, "game.toml:14:");
    assert_has(&warnings, "Found 1 warning");
}
