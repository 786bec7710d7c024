//! `--agent`: how well each plays, and how it is reported.

use serde_json::Value;

use crate::harness::{assert_has, folder, with_rules};

fn simulated(arguments: &str) -> Value {
    folder().run(&format!("simulate {arguments} --json")).status(0).json()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn random_pig_has_its_exact_odds() {
    let rate = number(&simulated("pig --set goal=50 --agent random --games 400000")["seats"][0]["win_rate"]);
    assert!((rate - 0.5442887).abs() < 0.0025, "{rate}");
}

#[test]
fn search_beats_random_at_pig() {
    let report = simulated("pig --set goal=50 --agent search:150 --agent random --rotate --games 200");
    assert!(number(&report["agents"]["search:150"]["win_rate"]) > 0.72, "{}", report["agents"]);
}

/// Take one to three; whoever takes the last wins. From 10 the first player wins, but only by never slipping.
const COUNTERS: &str = "params.players = 2\nstate.game.left = 10\nchoices.take.options = '1..min(3, game.left)'\n\
    rules.r = { on = 'turn', do = 'game.left -= take(player)' }\nendings.last = { on = 'turn', when = 'game.left == 0', winners = 'player' }\n";

#[test]
fn search_looks_ahead_against_a_good_opponent() {
    let report = with_rules(COUNTERS).run("simulate game.toml --agent search --games 10 --json").json();
    assert_eq!(report["seats"][0]["win_rate"], 1.0);
}

#[test]
fn search_maximises_the_payoff() {
    let scratch = with_rules(
        "params.players = 3\nstate.player.n = 0\nchoices.c.options = '1..9'\ngame.payoff = '-abs(player.n - 2 * player.seat)'\n\
        rules.r = { on = 'turn', do = 'player.n = c(player)' }\nendings.done.on = 'round_end'\noutput.lines.n = '{(p in players: p.n)}'",
    );
    assert_eq!(scratch.run("run game.toml --agent search:300").ok(), "2 4 6\n");
}

#[test]
fn thinking_costs_no_steps_and_a_playout_may_take_as_many_as_the_game() {
    let run = |steps: u32| {
        let rules = format!(
            "params.players = 1\nstate.game.n = 0\nchoices.c.options = '1..3'\ngame.payoff = '[-1, 9, -2][game.n]'\nendings.done.on = 'turn'\noutput.lines.n = '{{game.n}}'\n\
            rules.r = {{ on = 'turn', do = 'game.n = c(player); if game.n == 2 {{ repeat {steps} {{ }} }}' }}"
        );
        with_rules(&rules).run("run game.toml --agent search:40 --max-steps 200000")
    };
    assert_eq!(run(199_900).ok(), "2\n");
    assert_eq!(run(200_001).status(0).stdout, "1\n");
}

#[test]
fn results_depend_on_neither_the_threads_nor_the_engine() {
    let run = |flags| {
        simulated(&format!(
            "pig --set goal=30 --set players=3 --agent search:20 --agent random --agent usual --rotate --games 30 {flags}"
        ))
    };
    assert_eq!(run("--jobs 1 --engine interpreter"), run("--jobs 2 --engine native"));
    let run = |flags| simulated(&format!("estates --agent cautious --agent random --rotate --games 300 {flags}"));
    assert_eq!(run("--jobs 1 --engine interpreter"), run("--jobs 2 --engine native"));
}

#[test]
fn a_replay_command_seats_the_agents_as_they_sat() {
    let report = simulated("pig --set goal=30 --set players=3 --agent search:20 --agent random --rotate --games 12");
    for example in ["shortest", "longest"].map(|which| &report[which]) {
        let command = example["replay"].as_str().unwrap().strip_prefix("houserules ").unwrap();
        let seat = (example["game"].as_u64().unwrap() as usize - 1) % 3;
        assert_has(command, &("--agent random ".repeat(seat) + "--agent search:20"));
        let story = folder().run(command).status(0).stderr;
        let turns = story.matches(" holds at ").count() + story.matches(" scores nothing").count();
        assert_eq!(example["turns"], turns);
    }
}

#[test]
fn the_report_says_which_agent_is_better() {
    let arguments = "estates --agent cautious:reserve=250 --agent usual --rotate --games 4000";
    let report = simulated(arguments);
    assert!(
        report["summary"].as_str().unwrap().starts_with("cautious:reserve=250 is better: "),
        "{}",
        report["summary"]
    );
    let [cautious, usual] = ["cautious:reserve=250", "usual"].map(|agent| &report["agents"][agent]);
    assert_eq!([&cautious["of"], &usual["of"]], [4000, 12000]);
    assert!(number(&usual["ci"][1]) < number(&cautious["ci"][0]));
    assert!((number(&cautious["payoff"]) - (2.0 * number(&cautious["win_rate"]) - 1.0)).abs() < 1e-9);
    assert!(report["choices"]["buy"].as_u64().unwrap() > 4000);

    let scratch = folder();
    assert_has(&scratch.run(&format!("simulate {arguments} --html page.html")).ok(), "Wins by agent");
    assert_has(&scratch.read("page.html"), "Payoff by agent");
    assert_has(&scratch.run(&format!("simulate {arguments} --csv")).ok(), "estates,agents,cautious:reserve=250,");

    let alike = simulated("estates --agent cautious:reserve=0 --agent usual --rotate --games 4000");
    assert!(alike["summary"].as_str().unwrap().starts_with("no agent is better"), "{}", alike["summary"]);
    assert_eq!(alike["seats"], simulated("estates --games 4000")["seats"]);
}

#[test]
fn a_sweep_reaches_a_strategys_parameter() {
    let report =
        simulated("estates --agent cautious --agent usual --rotate --games 1000 --sweep cautious.reserve=0,250");
    let [bold, timid] = [0, 1].map(|variant| number(&report["variants"][variant]["agents"]["cautious"]["win_rate"]));
    assert!(timid > bold + 0.04, "{bold} and {timid}");
}

#[test]
fn a_game_without_choices_accepts_any_agent() {
    let plain = folder().run("run mafia --random").ok();
    for agent in ["random", "search", "program:no-such-command"] {
        assert_eq!(folder().run(&format!("run mafia --random --agent {agent}")).ok(), plain);
    }
}

#[test]
fn every_seat_of_eggy_can_be_played_at_random() {
    let report = simulated("eggy --agent random --games 150");
    assert_eq!(report["unfinished"], 0);
    for decision in ["turn", "vote", "camps.good.rules.testify"] {
        assert!(report["choices"][decision].as_u64().unwrap() > 0, "{decision}");
    }
    assert!(report["rules"]["rules.go_by_pipe"].as_u64().unwrap() > 0);
}

#[cfg(unix)]
mod programs {
    use super::*;
    use crate::harness::{Folder, Outcome};

    fn with_program(scratch: &Folder, arguments: &str, command: &str) -> Outcome {
        let agent = format!("program:{command}");
        scratch.run_with(&Vec::from_iter(arguments.split(' ').chain(["--agent", &agent])))
    }

    #[test]
    fn a_program_that_answers_as_usual_plays_the_usual_games() {
        let bot = "while read -r line; do total=${line#*'\"total\":'}; [ \"${total%%'}'*}\" -ge 20 ] && echo true || echo false; done";
        let report = with_program(&folder().file("bot.sh", bot), "simulate pig --games 20 --json", "sh bot.sh").json();
        assert_eq!(report["seats"], simulated("pig --games 20")["seats"]);
    }

    #[test]
    fn a_program_is_sent_what_its_seat_sees_and_no_more() {
        let scratch = with_rules(
            "params.players = 2\nstate.game = { pot = 3, key = { value = 77, secret = true } }\nstate.player.card = { value = '40 + player.seat', secret = true }\n\
            choices.c = { takes = 'player, n: int', ask = 'Which of {n}?', options = 'living' }\n\
            rules.r = { on = 'turn', do = 'c(player, 2)' }\nendings.done.on = 'turn'",
        );
        with_program(&scratch, "run game.toml --seed 1", "head -n 1 > sent; echo Player 2").ok();
        let mut sent: Value = serde_json::from_str(&scratch.read("sent")).unwrap();
        assert!(sent["seed"].take().is_u64());
        let player = |seat| serde_json::json!({ "seat": seat, "alive": true, "turns_to_miss": 0, "extra_turns": 0 });
        let mut own = player(1);
        own["card"] = 41.into();
        let sees = serde_json::json!({
            "round": 1, "turns": 1, "game": { "pot": 3 }, "players": [own, player(2)], "squares": [],
            "position": "The game: pot 3\nPlayer 1 (you): card 41\n",
        });
        let expected = serde_json::json!({
            "format": 1, "game": 1, "seat": 1, "choice": "c", "question": "Which of 2?", "values": { "player": 1, "n": 2 },
            "options": [1, 2], "labels": ["Player 1", "Player 2"], "seed": null, "sees": sees, "story": [], "moves": [],
        });
        assert_eq!(sent, expected);
    }

    #[test]
    fn a_crash_a_timeout_and_an_illegal_answer_are_named_with_their_game() {
        let scratch = with_rules(COUNTERS);
        for (command, cause) in [
            ("exit 3", "game 1: the program `exit 3` in seat 1 ended without an answer (exit status: 3)"),
            ("sleep 60", "in seat 1 timed out: it gave no answer within 1 s"),
            ("echo 4", "answered `4`, which is none of the options"),
            ("printf '\\033[2J\\n'", "answered `\\u{1b}[2J`"),
            ("yes 1 | head -n 10; cat > /dev/null; exit", "game 3: "),
            ("head -c 1048577 /dev/zero", "more than 1 MiB"),
            ("head -c 1048576 /dev/zero | tr '\\0' x; echo", "none of the options"),
        ] {
            assert_has(&with_program(&scratch, "simulate game.toml --timeout 1", command).refused(), cause);
        }
    }

    #[test]
    fn programs_take_a_limited_number_of_seats() {
        let scratch = with_rules(COUNTERS);
        with_program(&scratch, "run game.toml --set players=100", "yes 1").ok();
        assert_has(
            &with_program(&scratch, "run game.toml --set players=101", "yes 1").refused(),
            "more than 100 seats",
        );
    }
}

#[test]
fn search_beats_random_play_on_a_grid() {
    let seat_1 = |game: &str, games: u32| {
        let report = crate::harness::folder()
            .run(&format!("simulate {game} --agent search:200 --agent random --games {games} --json"))
            .json();
        [0, 1].map(|seat| report["seats"][seat]["win_rate"].as_f64().unwrap())
    };
    assert_eq!(seat_1("tic-tac-toe", 40)[1], 0.0);
    assert!(seat_1("connect-four", 20)[0] >= 0.95);
}
