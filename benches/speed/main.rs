//! `cargo bench [-- games|choices|threads|measures|run|eggy|check|lsp|search|solve|serve]`. docs/performance.md has the figures.

mod by_hand;
mod editing;
mod measure;
mod serving;
mod solving;

use std::process::Command;

use by_hand::Totals;
use measure::{HOUSERULES, WEIGH, houserules, output_of, peak_memory, race};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let [WEIGH, command @ ..] = arguments.as_slice() {
        return measure::weigh(command);
    }
    let parts: [(&str, fn()); 11] = [
        ("games", against_hand_written),
        ("choices", with_choices),
        ("threads", threads_and_memory),
        ("measures", cost_of_measures),
        ("run", one_run),
        ("eggy", eggy),
        ("check", check),
        ("lsp", editing::latency),
        ("serve", serving::latency),
        ("search", playouts_of_a_search),
        ("solve", solving::against_a_plain_solver),
    ];
    parts.iter().filter(|(name, _)| arguments.is_empty() || arguments.contains(name)).for_each(|(_, part)| part());
}

fn simulate(game: &str, games: u64, jobs: &str) -> Totals {
    simulate_with(&[game, "--jobs", jobs], games)
}

fn simulate_with(arguments: &[&str], games: u64) -> Totals {
    let printed = houserules(&[&["simulate", "--games", &games.to_string(), "--json"], arguments].concat());
    let report: serde_json::Value = serde_json::from_slice(&printed).expect("the report is JSON");
    let total = |share: &serde_json::Value| (share.as_f64().unwrap_or(f64::NAN) * games as f64).round() as u64;
    Totals {
        wins: std::array::from_fn(|seat| total(&report["seats"][seat]["win_rate"])),
        turns: total(&report["turns"]["mean"]),
    }
}

fn against_hand_written() {
    println!("simulate on one thread, with all its statistics: ns a turn by hand, and the engine's time over that");
    println!("  {:<18} by hand  native  interpreter", "");
    let ratios = by_hand::GAMES.map(|(game, games, play)| {
        let with = |engine, games| simulate_with(&[game, "--jobs", "1", "--engine", engine], games);
        let (mut by_engine, mut by_hand, mut interpreted) = Default::default();
        let [native, hand, interpreter] =
            race([&mut || by_engine = with("auto", games), &mut || by_hand = play(games), &mut || {
                interpreted = with("interpreter", games / 10)
            }]);
        assert_eq!(by_engine, by_hand, "the two must have played the same games of {game}");
        assert_eq!(interpreted, play(games / 10), "likewise the interpreter");
        let turn = hand / by_hand.turns as f64;
        let ratios = [native / hand, interpreter / interpreted.turns as f64 / turn];
        println!("  {game:<18} {:7.1} {:7.2} {:12.1}", turn * 1e9, ratios[0], ratios[1]);
        ratios
    });
    let [native, interpreter] = [0, 1].map(|engine| ratios.map(|of_game| of_game[engine]));
    let mean = |ratios: [f64; 7]| ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    let worst = |ratios: [f64; 7]| ratios.into_iter().fold(0.0, f64::max);
    println!("  {:<26} {:7.2} {:12.1}", "geometric mean", mean(native), mean(interpreter));
    println!("  {:<26} {:7.2} {:12.1}", "worst", worst(native), worst(interpreter));
}

fn with_choices() {
    println!("random play on one thread, with all its statistics: ns a turn by hand, and the engine's time over that");
    let ratios = by_hand::WITH_CHOICES.map(|(game, games, play)| {
        let (mut by_engine, mut by_hand) = Default::default();
        let [engine, hand] =
            race([&mut || by_engine = simulate_with(&[game, &["--jobs", "1"]].concat(), games), &mut || {
                by_hand = by_hand::at_random(games, play)
            }]);
        let slack = 3.0 / (games as f64).sqrt();
        assert!((by_engine.wins[0].abs_diff(by_hand.wins[0]) as f64) < slack * games as f64, "the wins of {game:?}");
        assert!(
            (by_engine.turns.abs_diff(by_hand.turns) as f64) < slack * by_hand.turns as f64,
            "the turns of {game:?}"
        );
        println!("  {:<18} {:7.1} {:7.2}", game[0], hand / by_hand.turns as f64 * 1e9, engine / hand);
        engine / hand
    });
    println!("  {:<26} {:7.2}", "geometric mean", ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64));
}

fn threads_and_memory() {
    println!("simulate with two threads against one, and with ten times the games");
    // Long enough that starting the process, which one thread does, hardly counts.
    for (game, games) in [("chutes", 4_000_000), ("estates", 200_000)] {
        let [one, two] = race([&mut || _ = simulate(game, games, "1"), &mut || _ = simulate(game, games, "2")]);
        let [few, many] = [games / 2, games * 5]
            .map(|games| peak_memory(&["simulate", game, "--games", &games.to_string(), "--json"]));
        println!("  {game:<8} {:.2} times as fast; {:.2} times the memory", one / two, many / few);
    }
}

fn cost_of_measures() {
    const RULES: &str = r#"
        extends = "estates"
        [measures]
        survivors = "count(living)"
        cash = { for = "player in players", is = "player.cash", by = "player.seat" }
        lead = { on = "round_end", is = "max(p in living: p.cash)", by = "round" }
    "#;
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let file = scratch.path().join("measured.toml").display().to_string();
    std::fs::write(&file, RULES).expect("the rules are written");
    let (mut without, mut with) = Default::default();
    let [plain, measured] =
        race([&mut || without = simulate("estates", 400_000, "1"), &mut || with = simulate(&file, 400_000, "1")]);
    assert_eq!(without, with, "measures must not change the games");
    println!("simulate estates with three measures\n  {:.2} times as long as without", measured / plain);
}

/// Only the first move is searched, because playouts from the empty frame are the longest.
fn playouts_of_a_search() {
    const PLAYOUTS: u64 = 100_000;
    let agent = format!("search:{PLAYOUTS}");
    let mut wins = 0;
    let [searched, by_hand] = race([
        &mut || {
            // The person in seat 2 has no answers, so play stops after the search.
            houserules(&["play", "connect-four", "--seat", "2", "--seed", "0", "--agent", &agent]);
        },
        &mut || wins = by_hand::at_random(PLAYOUTS, by_hand::connect_four::game).wins[0],
    ]);
    assert!((wins as f64 / PLAYOUTS as f64 - 0.5558).abs() < 0.005, "the baseline must play Connect Four");
    let rate = PLAYOUTS as f64 / searched;
    println!(
        "search on connect-four\n  {rate:.0} playouts a second; each takes {:.1} times one by hand",
        searched / by_hand
    );
}

fn one_run() {
    println!("run on a sample, from process start to exit");
    for (game, input) in [
        ("estates", "inputs/estates/sample-2.in"),
        ("chutes", "inputs/chutes/sample.in"),
        ("eggy", "inputs/eggy/good-1.in"),
    ] {
        let [run, bare] =
            race([&mut || drop(houserules(&["run", game, input])), &mut || drop(houserules(&["--version"]))]);
        println!("  {game:<8} {:4.1} ms, {:.1} times a bare start", run * 1e3, run / bare);
    }
}

fn eggy() {
    let games = 20_000;
    let [playing, forecast] = race([&mut || _ = simulate("eggy", games, "1"), &mut || {
        drop(houserules(&["run", "eggy", "inputs/eggy-record/open-1.in", "--jobs", "2"]))
    }]);
    println!(
        "eggy\n  {:.0} games a second on one thread; a forecast takes {forecast:.2} s on two",
        games as f64 / playing
    );
}

fn check() {
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let path = |name: &str| scratch.path().join(name).display().to_string();
    let [few, many] = ["1000", "10000"].map(|count| {
        houserules(&["generate", "estates", &path(count), "--count", count]);
        path(count)
    });
    let shell_loop = r#"for f in "$1"/*.in; do "$0" run estates "$f" | cmp -s - "${f%.in}.ans" || exit 1; done"#;
    let [batch, looped] = race([&mut || drop(houserules(&["check", "estates", &few])), &mut || {
        drop(output_of(Command::new("sh").args(["-c", shell_loop, HOUSERULES, &few])))
    }]);
    println!(
        "check\n  1,000 estates cases in {:.0} ms: {:.0} times as fast as a shell loop",
        batch * 1e3,
        looped / batch
    );
    let hundred = path("100");
    houserules(&["generate", "estates", &hundred, "--count", "100"]);
    let [plain, covering] = race([&mut || drop(houserules(&["check", "estates", &hundred])), &mut || {
        drop(houserules(&["check", "estates", &hundred, "--coverage"]))
    }]);
    println!("  --coverage on 100 cases in {covering:.2} s: {:.0} times as long as without", covering / plain);
    grows("cases", [&["check", "estates", &few], &["check", "estates", &many]]);

    let [short, long] = [20_000, 200_000].map(|games| {
        let file = path(&format!("{games}.in"));
        let input = format!("3 6 3 2 5 1 3 4 2 3 1 2 0\n{}0\n", "2\n6 95\n99 1\n0 0\n-3\n98\n0\n".repeat(games));
        std::fs::write(&file, input).expect("the input is written");
        file
    });
    grows("games in a file", [&["check", "chutes", &short], &["check", "chutes", &long]]);
}

fn grows(what: &str, [small, large]: [&[&str]; 2]) {
    let [short, long] = race([&mut || drop(houserules(small)), &mut || drop(houserules(large))]);
    println!(
        "  ten times the {what}: {:.1} times the time, {:.1} times the memory",
        long / short,
        peak_memory(large) / peak_memory(small)
    );
}
