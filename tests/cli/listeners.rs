//! Who is told a line of the story: all who have been shown what it rests on, and nobody else.

use crate::harness::{assert_has, with_rules};

/// Everyone is asked `go` once a round is over, and the game never ends.
const PAUSE: &str = "choices.go.ask = 'Go on?'\nrules.pause = { on = 'round_end', for = 'p in players', do = 'go(p)' }\n\
    endings.late = { on = 'round_end', when = 'round == 9' }\n";

/// What a seat is shown until it stops answering.
fn screen(rules: &str, seat: u32, answers: &str) -> String {
    let command = format!("play game.toml --seat {seat} --agent usual --seed 1 --save /dev/null");
    with_rules(rules).stdin(format!("{answers}quit\n")).run(&command).status(0).stdout
}

/// The seats that are told a line with this text, in the first round.
fn told(rules: &str, text: &str) -> Vec<u32> {
    (1..=3).filter(|seat| screen(rules, *seat, "").contains(text)).collect()
}

fn lint(rules: &str) -> String {
    let outcome = with_rules(rules).run("lint game.toml");
    outcome.stdout + &outcome.stderr
}

#[test]
fn a_screen_does_not_depend_on_the_secret_of_another() {
    let on_turn = |steps: &str| format!("rules.r = {{ on = 'turn', do = \"{steps}\" }}");
    let on_setup = |steps: &str| format!("rules.r = {{ on = 'setup', do = \"{steps}\" }}");
    let hidden_walk = |rule: &str| format!("game.secret = ['square']\n{}\n{rule}", on_turn("walk(player, player.s)"));
    let hidden_exit = |steps: &str| {
        format!(
            "game.secret = ['alive']\nrules.out = {{ on = 'setup', do = 'if v == 2 {{ eliminate(players[2]) }}' }}\n{}",
            on_turn(steps)
        )
    };
    for more in [
        on_setup("let before = 0; for p in players { say 'before {before}'; before = p.s }"),
        on_setup("let before = 0; for p in players { say 'before {before + p.s}'; before = p.s }"),
        on_setup("let n = 0; for p in players if p.s == 2 { n += 1 }; say '{n}'"),
        on_setup("let n = 0; while n < players[2].s { n += 1; say 'again' }"),
        on_setup("let n = 0; repeat 3 { if n == players[2].s { break }; n += 1 }; say '{n}'"),
        on_setup("for p in players { if p.s == 2 { break }; say '{p} is passed' }"),
        on_setup("for p in players { say '{p} is next'; if p.s == 2 { stop } }"),
        on_setup("let p = players[2]; let n = p.s; p = players[3]; say '{n}'"),
        on_turn("for i in 1..3 { say 'x'; if i == players[2].s { break } }"),
        on_turn("say '{if player.seat == 2 { player.s } else { 0 }} {sum(p in players: p.s)}'"),
        "rules.r = { on = 'setup', for = 'p in players', say = '{p}', do = 'if p.s == 2 { stop }' }".to_owned(),
        hidden_walk("rules.l = { on = 'land', say = '{player} hides on {square}' }"),
        hidden_walk("rules.l = { on = 'enter', say = 'A step' }"),
        hidden_walk("rules.l = { on = 'land', say = '{move.steps} from {move.from}' }"),
        hidden_walk("tiles.bog = { at = 3, rules.l = { on = 'land', say = 'Splash' } }"),
        hidden_walk("tiles.bog = { at = 3, rules.l = { on = 'turn', say = 'Splash' } }"),
        format!(
            "game.secret = ['tile']\ntiles.bog.at = 'v + 1'\n{}",
            on_turn("say '{next_tile(player.square, \\\"bog\\\")}'")
        ),
        hidden_exit("say '{player} has a turn'"),
        hidden_exit("say '{count(living)} {next(player)}'"),
        hidden_exit("for p in living { say '{p}' }"),
        "game.secret = ['bomb']\ntimers.player.bomb = 'player.s'\nrules.r = { on = 'player.bomb', say = 'Bang' }"
            .to_owned(),
        "game.secret = ['turns_to_miss']\nrules.s = { on = 'setup', do = 'players[2].turns_to_miss = v - 1' }\n\
            rules.r = { on = 'missed_turn', say = 'Asleep' }\nrules.t = { on = 'turn', say = 'Awake' }"
            .to_owned(),
    ] {
        let rules = |v| {
            format!(
                "params = {{ players = 3, v = {v} }}\nboard.squares = 20\n{PAUSE}position.lines.none = ''\n\
                state.player.s = {{ value = 'if player.seat == 2 {{ v }} else {{ 1 }}', secret = true }}\n{more}"
            )
        };
        for seat in [1, 3] {
            assert_eq!(screen(&rules(1), seat, ""), screen(&rules(2), seat, ""), "seat {seat} with\n{more}");
        }
        let story = |v| with_rules(&rules(v)).run("run game.toml --trace").stderr;
        assert_ne!(story(1), story(2), "the secret makes no difference to\n{more}");
    }
}

#[test]
fn a_line_is_told_to_just_those_who_see_all_that_it_rests_on() {
    for (steps, seats) in [
        ("say 'Psst {players[2].own}'", &[2][..]),
        ("say 'Psst {players[2].outward}'", &[1, 3]),
        ("say 'Psst {players[2].outward} {players[3].outward}'", &[1]),
        ("say 'Psst {players[2].outward} {players[3].own}'", &[3]),
        ("say 'Psst {p in players if p.seat > 1: p.outward}'", &[1]),
        ("say 'Psst {if round > 0 { game.dark } else { 0 }}'", &[1, 2, 3]),
        ("say 'Psst {game.dark}'", &[]),
        ("say 'Psst {game.late}'", &[2, 3]),
        ("say 'Psst {players[1].note[players[3]]}'", &[1, 3]),
        ("let p = players[1]; let n = p.outward; if n > 0 { say 'Psst' }", &[2, 3]),
        ("whisper(players[3], players[3].outward)", &[1, 2]),
        ("for p in players if p.own > 0 and p.seat < 3 { say 'Psst' }", &[1, 2]),
        ("for i in 1..3 { if i == game.dark { break } }; say 'Psst'", &[1, 2, 3]),
    ] {
        let rules = format!(
            "params.players = 3\n{PAUSE}events.whisper = 'player, n: int'\nrules.w = {{ on = 'whisper', say = 'Psst {{n}}' }}\n\
            rules.r = {{ on = 'setup', do = \"{steps}\" }}\n[state]\nplayer.own = {{ value = 1, secret = true }}\n\
            player.outward = {{ value = 1, seen_by = 'p in players if p != player' }}\n\
            pair.note = {{ value = 1, seen_by = '[player, other]' }}\ngame.dark = {{ value = 1, seen_by = 'nobody' }}\n\
            game.late = {{ value = 1, seen_by = 'p in players if p.seat > 1' }}"
        );
        assert_eq!(told(&rules, "Psst"), seats, "{steps}");
    }
}

#[test]
fn a_team_sees_its_own_state_although_camps_are_secret() {
    let rules = format!(
        "params.players = 3\n{PAUSE}game.secret = ['camp']\ncamps = {{ red.seats = 2, blue.seats = 1 }}\n\
        state.player.plan = {{ value = 7, seen_by = 'player.camp.living' }}\n\
        rules.r = {{ on = 'setup', for = 'p in players', say = 'Plan of {{p}}: {{p.plan}}' }}"
    );
    let mut plans = [1, 2, 3].map(|seat| screen(&rules, seat, "").matches("Plan of").count());
    plans.sort_unstable();
    assert_eq!(plans, [1, 2, 2]);
}

#[test]
fn a_line_in_ones_own_step_waits_if_it_rests_on_a_sealed_answer() {
    for steps in ["say 'So far {game.sum}'", "if game.sum > 0 { say 'So far 3' }", "tally(game.sum)"] {
        let rules = format!(
            "params.players = 2\n{PAUSE}state.game.sum = 0\nchoices.bid = {{ options = '1..3', usual = 3, sealed = true }}\n\
            events.tally = 'n: int'\nrules.tally = {{ on = 'tally', say = 'So far {{n}}' }}\n\
            rules.r = {{ on = 'turn', do = \"say 'Up to {{player}}'; {steps}; game.sum += bid(player)\" }}"
        );
        let before = screen(&rules, 2, "");
        assert_has(&before, "Up to Player 2");
        assert!(!before.contains("So far 3"), "{before}");
        assert_has(&screen(&rules, 2, "1\n"), "So far 3");
    }
}

fn draft(reveal: &str) -> String {
    format!(
        "params.players = 3\n{PAUSE}packs.pack = {{ cards = ['ant', 'bee', 'cat'], copies = 9 }}\nevents.revealed = 'p: player, card'\n\
        state.game.stock = 'shuffled(pack)'\nstate.player.table.type = 'list of card'\n\
        state.player.hand = {{ type = 'list of card', secret = true }}\nstate.player.chosen = {{ type = 'list of card', secret = true }}\n\
        choices.keep = {{ options = 'player.hand', sealed = true }}\nphases.draft.for = 'player in players'\nphases.reveal = {{}}\n\
        rules.deal = {{ on = 'setup', for = 'p in players', do = 'deal(game.stock, p.hand, 9)' }}\n\
        rules.keep = {{ on = 'draft', do = \"let c = keep(player); say '{{player}} keeps {{c}}'; put(c, player.hand, player.chosen)\" }}\n\
        rules.revealed = {{ on = 'revealed', say = '{{p}} reveals {{card}}' }}\n[rules.reveal]\non = 'reveal'\n{reveal}"
    )
}

#[test]
fn a_card_that_is_turned_up_is_told_to_all_however_that_is_written() {
    let each = |keys: &str| format!("for = 'p in players'\n{keys}");
    let steps = |steps: &str| each(&format!("do = \"{steps}\""));
    let first = "say = '{p} reveals {first(p.chosen)}'";
    for reveal in [
        each(&format!("{first}\ndo = 'deal(p.chosen, p.table)'")),
        each(&format!("when = 'any(p.chosen)'\n{first}\ndo = 'put(first(p.chosen), p.chosen, p.table)'")),
        each(&format!("{first}\ndo = 'add(p.table, take(p.chosen))'")),
        each("say = '{p} reveals {p.chosen}'\ndo = 'deal(p.chosen, p.table)'"),
        each("say = '{p} reveals {p.chosen}'\ndo = 'deal(p.chosen, p.table, count(p.chosen))'"),
        each("say = '{p} reveals {p.chosen}'\ndo = 'add(p.table, p.chosen); clear(p.chosen)'"),
        each("say = '{p} reveals {p.chosen}'\ndo = 'for c in p.chosen { put(c, p.chosen, p.table) }'"),
        each("pick = 'c in p.chosen'\nsay = '{p} reveals {c}'\ndo = 'put(c, p.chosen, p.table)'"),
        steps("for c in p.chosen { say '{p} reveals {c}'; put(c, p.chosen, p.table) }"),
        steps("for c in p.chosen { put(c, p.chosen, p.table); say '{p} reveals {c}' }"),
        steps("let c = first(p.chosen); say '{p} reveals {c}'; put(c, p.chosen, p.table)"),
        steps("let c = first(p.chosen); put(c, p.chosen, p.table); say '{p} reveals {c}'"),
        steps("let c = first(p.chosen); deal(p.chosen, p.table); say '{p} reveals {c}'"),
        steps("let c = take(p.chosen); say '{p} reveals {c}'; add(p.table, c)"),
        steps("let c = take(p.chosen); put(c, p.table); revealed(p, c)"),
        steps("deal(p.chosen, p.table); say '{p} reveals {first(p.table)}'"),
        steps("while any(p.chosen) { say '{p} reveals {first(p.chosen)}'; deal(p.chosen, p.table) }"),
        "do = \"for p in players if any(p.chosen) { let c = first(p.chosen); say '{p} reveals {c}'; put(c, p.chosen, p.table) }\"".to_owned(),
    ] {
        let (rules, answer) = (draft(&reveal), "1\n");
        let screen = screen(&rules, 2, answer);
        for seat in 1..=3 {
            assert!(screen.contains(&format!("Player {seat} reveals")), "{reveal}\n{screen}");
            assert_eq!(screen.contains(&format!("Player {seat} keeps")), seat == 2, "{screen}");
        }
        // Only play can tell that the pile has no more than the one card that is dealt.
        let is_unsure = reveal.ends_with("{p.chosen}'\ndo = 'deal(p.chosen, p.table)'");
        assert_eq!(lint(&rules).contains("told this line"), is_unsure, "{reveal}");
    }
}

#[test]
fn a_card_that_may_stay_face_down_is_not_told_and_lint_says_so() {
    for reveal in [
        "say = '{p} reveals {first(p.chosen)}'\n[rules.later]\non = 'reveal'\nfor = 'p in players'\ndo = 'deal(p.chosen, p.table)'",
        "say = '{p} reveals {first(p.chosen)}'\ndo = 'if round > 1 { deal(p.chosen, p.table) }'",
        "say = '{p} reveals {p.hand}'\ndo = 'deal(p.hand, p.table)'",
        "do = \"deal(p.hand, p.table); say '{p} reveals {first(p.hand)}'\"",
        "say = '{p} reveals {first(p.hand)} against {first(next(p).hand)}'",
        "say = '{p} reveals that all have {sum(q in players: first(q.chosen).number)}'",
    ] {
        let rules = draft(&format!("for = 'p in players'\n{reveal}"));
        assert!(!screen(&rules, 2, "1\n").contains("Player 1 reveals"), "{reveal}");
        assert!(lint(&rules).contains("told this line"), "{reveal}");
    }
}

#[test]
fn a_loop_cannot_carry_a_secret_into_a_choice() {
    let start = "params.players = 2\nboard.squares = 9\nstate.player.bid = { value = 'random(1..100)', secret = true }\n\
        endings.done.on = 'round_end'\nchoices.guess.takes = 'player, n: int'\n";
    let run = |more: &str| with_rules(&format!("{start}{more}")).run("run game.toml");
    let steps = |steps: &str| format!("rules.r = {{ on = 'round_start', do = '{steps}' }}");
    run(&steps("let n = 0; for p in players { n = p.bid; guess(p, n) }")).ok();
    for more in [
        steps("let n = 0; for p in players { guess(p, n); n = p.bid }"),
        steps("let n = 0; for p in players { n += p.bid; guess(p, n) }"),
        steps("let n = 0; repeat 9 { if n > players[1].bid { break }; n += 1 }; guess(players[2], n)"),
        "game.secret = ['square']\nrules.w = { on = 'turn', do = 'walk(player, 1)' }\nrules.r = { on = 'land', do = 'guess(next(player), square)' }"
            .to_owned(),
    ] {
        assert_has(&run(&more).refused(), "comes from a secret");
    }
    let mine =
        "game.secret = ['tile']\ntiles.mine.at = 3\nchoices.dig.options = \"[next_tile(player.square, 'mine')]\"";
    assert_has(&run(mine).refused(), "`tile` is secret");
}

#[test]
fn deeply_nested_loops_load_at_once() {
    let loops = String::from_iter((0..40).map(|level| format!("let a{level} = 0; repeat 1 {{ a{level} = game.h; ")));
    for (secret, start) in [("true", "1"), ("false", "'random(1..2)'")] {
        let rules = format!(
            "params.players = 1\nstate.game = {{ n = 0, h = {{ value = {start}, secret = {secret} }} }}\nchoices.c.ask = '?'\n\
            rules.t = {{ on = 'turn', when = 'c(player)', do = '{loops}game.n += 1{}' }}\nendings.w.on = 'turn'",
            " }".repeat(40)
        );
        with_rules(&rules).run("run game.toml --agent search:2").ok();
    }
}

#[test]
fn search_is_refused_only_where_the_rules_carry_the_input_into_a_secret() {
    let run = |more: &str| {
        let rules = format!(
            "params.players = 1\nstate.game.open = 0\nchoices.guess.options = '1..3'\nendings.done.on = 'turn'\nevents.hide = 'x: int'\n\
            rules.guess = {{ on = 'turn', do = 'game.open = guess(player) + game.dark' }}\noutput.lines.a = '{{game.open}}'\n\
            rules.hide = {{ on = 'hide', do = 'game.dark = x' }}\ninput.fields.n = {{ min = 1 }}\n{more}"
        );
        with_rules(&rules).stdin("2\n").run("run game.toml --agent search:4")
    };
    let setup = |steps: &str| {
        format!("state.game.dark = {{ value = 0, secret = true }}\nrules.s = {{ on = 'setup', do = '{steps}' }}")
    };
    for more in [
        "state.game.dark = { value = 'n', secret = true }".to_owned(),
        "game.hidden = true\nstate.game.dark = 'n'".to_owned(),
        setup("let m = n + 1; game.dark = m"),
        setup("if n > 1 { game.dark = 1 }"),
        setup("hide(n)"),
    ] {
        assert_has(&run(&more).refused(), "the rules can carry `n` from the input into `dark`");
    }
    for more in [setup("game.open = n; game.dark = random(1..game.open)"), setup("hide(random(1..3))")] {
        run(&more).ok();
    }
}

#[test]
fn lists_inside_a_list_hide_their_order_and_keep_their_places() {
    let rules = format!("params.players = 1\n{PAUSE}state.game.rows = '[shuffled(5..9), shuffled(1..4)]'");
    assert_has(&screen(&rules, 1, "").replace([' ', ',', '[', ']', '(', ')', ';'], ""), "567891234");
}

#[test]
fn a_sealed_answer_is_not_shown_through_a_copy_that_is_made_before_the_next_question() {
    let game = |more: &str, bid: u32| {
        format!(
            "params.players = 2\nstate = {{ game = {{ last = 0, shown = 0 }}, player = {{ peek = 0, bid = 0 }} }}\n\
            events.look = 'player'\nendings.e.on = 'round_end'\n\
            choices.bid = {{ options = '1..9', sealed = true, usual = {bid}, ask = 'Bid? {{player.peek}}' }}\n{more}"
        )
    };
    let on_turn = |steps: &str| format!("rules.r = {{ on = 'turn', do = \"{steps}\" }}\n");
    let on_look = |steps: &str| {
        on_turn("look(player); game.last = bid(player)") + &format!("rules.l = {{ on = 'look', do = \"{steps}\" }}")
    };
    for more in [
        on_turn("player.peek = game.last; game.last = bid(player)"),
        on_turn("game.shown = next(player).bid; player.peek = game.shown; player.bid = bid(player)"),
        on_turn("if game.last == 7 { player.peek = 1 }; game.last = bid(player)"),
        on_look("player.peek = game.last"),
        on_look("say 'so far {game.last}'"),
        "rules.r = { on = 'setup', do = 'for p in players { p.peek = game.last; game.last = bid(p) }' }".to_owned(),
    ] {
        let [seven, three] = [7, 3].map(|bid| screen(&game(&more, bid), 2, ""));
        assert_has(&seven, "Bid? 0");
        assert_eq!(seven, three, "{more}");
    }
    // What rests on no other's answer stays in sight.
    assert_has(&screen(&game(&on_turn("player.peek = player.bid + 4; player.bid = bid(player)"), 7), 2, ""), "Bid? 4");
}

#[test]
fn laying_down_the_hand_of_a_chosen_player_does_not_make_that_player_a_secret() {
    let rules = format!(
        "params.players = 3\npacks.pack.cards = ['ace']\nchoices.aim = {{ options = 'living', usual = 2 }}\n\
        state.player = {{ hand = {{ value = 'pack', secret = true }}, table.type = 'list of card' }}\n\
        rules.aim = {{ on = 'setup', do = \"let p = aim(players[1]); say '{{p}} is hit'; deal(p.hand, p.table)\" }}\n{PAUSE}"
    );
    assert_has(&screen(&rules, 3, ""), "Player 2 is hit");
}
