//! `cargo bench [-- native|threads|run|eggy|check]`. docs/performance.md has the figures.

mod measure;
mod native;

use std::process::Command;

use measure::{HOUSERULES, WEIGH, houserules, output_of, peak_memory, race};
use native::Totals;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let [WEIGH, command @ ..] = arguments.as_slice() {
        return measure::weigh(command);
    }
    let parts: [(&str, fn()); 5] = [
        ("native", against_native),
        ("threads", threads_and_memory),
        ("run", one_run),
        ("eggy", eggy),
        ("check", check),
    ];
    parts.iter().filter(|(name, _)| arguments.is_empty() || arguments.contains(name)).for_each(|(_, part)| part());
}

fn simulate(game: &str, games: u64, jobs: &str) -> Totals {
    let printed = houserules(&["simulate", game, "--games", &games.to_string(), "--jobs", jobs, "--json"]);
    let report: serde_json::Value = serde_json::from_slice(&printed).expect("the report is JSON");
    let total = |share: &serde_json::Value| (share.as_f64().unwrap_or(f64::NAN) * games as f64).round() as u64;
    Totals {
        wins: std::array::from_fn(|seat| total(&report["seats"][seat]["win_rate"])),
        turns: total(&report["turns"]["mean"]),
    }
}

fn against_native() {
    println!("simulate on one thread, with all its statistics, against hand-written code");
    for (game, games, native) in
        [("chutes", 1_000_000, native::chutes as fn(u64) -> Totals), ("estates", 100_000, native::estates)]
    {
        let (mut by_engine, mut by_hand) = Default::default();
        let [engine, hand] = race([&mut || by_engine = simulate(game, games, "1"), &mut || by_hand = native(games)]);
        assert_eq!(by_engine, by_hand, "the two must have played the same games");
        let [engine_turn, hand_turn] = [engine, hand].map(|seconds| seconds * 1e9 / by_hand.turns as f64);
        println!("  {game:<8} {engine_turn:5.1} ns a turn against {hand_turn:4.1}: ratio {:.2}", engine / hand);
    }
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
    let games = 2000;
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
