//! Ctrl-C, `timeout` and `nohup`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::check::with_files;
use crate::harness::{Folder, Running, assert_has, folder, with_rules};

/// A `simulate` that has its handler in place, after the shell commands `before`.
fn simulating(folder: &Folder, before: &str, options: &str) -> Child {
    let mut child = Command::new("sh")
        .args(["-c", &format!(r#"{before} exec "$0" simulate mine.toml --games 1000000000000 --json {options}"#)])
        .arg(env!("CARGO_BIN_EXE_houserules"))
        .current_dir(folder.path(""))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert_has(&BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap(), "warning");
    child
}

/// Its page is a named pipe, so that `simulate` cannot end before the test reads it.
fn with_a_warning_and_a_pipe() -> Folder {
    let rules = "extends = 'estates'\n[rules.move]\non = 'turn'\ndo = 'walk(player, roll(number))'";
    let folder = folder().file("mine.toml", rules);
    folder.shell("mkfifo page").ok();
    folder
}

fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

/// Long enough for two signals to count as two.
fn pause() {
    std::thread::sleep(Duration::from_millis(100));
}

#[test]
fn no_signal_but_a_second_interrupt_costs_the_report() {
    let folder = with_a_warning_and_a_pipe();
    let child = simulating(&folder, "", "--html page");
    for signal in [Signal::TERM, Signal::TERM, Signal::HUP, Signal::INT, Signal::TERM] {
        send(&child, signal);
        pause();
    }
    assert_has(&folder.shell("timeout 60 cat page").ok(), "</html>");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert_has(&String::from_utf8(output.stdout).unwrap(), r#""interrupted": true"#);
}

#[test]
fn a_second_interrupt_quits_at_once() {
    let folder = with_a_warning_and_a_pipe();
    let mut child = simulating(&folder, "", "--html page");
    while child.try_wait().unwrap().is_none() {
        send(&child, Signal::INT);
        pause();
    }
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn an_ignored_signal_stays_ignored_and_the_others_are_heeded() {
    let folder = with_a_warning_and_a_pipe();
    let mut child = simulating(&folder, "trap '' HUP INT;", "");
    for signal in [Signal::HUP, Signal::INT, Signal::INT] {
        send(&child, signal);
        pause();
    }
    assert_eq!(child.try_wait().unwrap(), None);
    send(&child, Signal::TERM);
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(0));
}

const ONE_CHOICE: &str = "params.players = 2\ninput = {}\nchoices.go = {}\nendings.done.on = 'round_end'\n\
    rules.r = { on = 'turn', do = 'go(player)' }\noutput.lines.end = 'yes'";

/// Each command that starts a program, which runs this script once it has written its process id.
fn with_a_program(script: &str, timeout: &str) -> impl Iterator<Item = (Folder, Running, String)> {
    let commands = [
        "play game.toml --seat 2 --agent",
        "run game.toml --random --agent",
        "simulate game.toml --games 1 --each-game games.csv --agent",
        "check game.toml 1.in --program",
    ];
    commands.into_iter().map(move |command| {
        let folder = with_rules(ONE_CHOICE).file("1.in", "").file("1.ans", "yes\n");
        let kind = if command.ends_with("--agent") { "program:" } else { "" };
        let program = format!("{kind}echo $$ > new; mv new pid; {script}");
        let arguments = Vec::from_iter(command.split(' ').chain([&program, "--timeout", timeout]));
        let running = folder.start(&arguments);
        wait_until(|| folder.path("pid").exists());
        let process = format!("/proc/{}/stat", folder.read("pid").trim());
        (folder, running, process)
    })
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let held = (0..6_000).any(|_| {
        std::thread::sleep(Duration::from_millis(5));
        holds()
    });
    assert!(held);
}

#[test]
fn no_signal_leaves_a_program_or_a_temporary_file() {
    for signal in [Signal::INT, Signal::QUIT, Signal::USR1, Signal::ALARM, Signal::XCPU] {
        for (folder, running, process) in with_a_program("exec sleep 60", "50") {
            running.send(signal);
            if signal == Signal::INT {
                pause();
                running.send(signal);
            }
            running.finish().status(128 + signal.as_raw());
            assert!(!std::fs::exists(process).unwrap());
            assert_eq!(folder.shell("find . -name '.tmp*' -o -name '*.csv'").ok(), "");
        }
    }
}

#[test]
fn time_spent_stopped_counts_toward_no_timeout() {
    let is_stopped = |process: &str| std::fs::read_to_string(process).unwrap().contains(") T ");
    let mut stopped = Vec::new();
    for signal in ["TSTP", "STOP"] {
        // The first program sends the signal, so that its time cannot run out while this test waits for a core.
        let script = format!("if mkfifo go; then kill -{signal} $PPID; read -r _ < go; fi; sleep 0.2; echo yes");
        for (folder, mut running, process) in with_a_program(&script, "4") {
            running.0.stdin = None;
            wait_until(|| is_stopped(&format!("/proc/{}/stat", running.0.id())));
            if signal == "TSTP" {
                wait_until(|| is_stopped(&process));
            }
            stopped.push((folder, running));
        }
    }
    std::thread::sleep(Duration::from_millis(4_200));
    for (folder, running) in stopped {
        running.send(Signal::CONT);
        folder.shell("echo | timeout 60 tee go").ok();
        running.finish().status(0);
    }
}

#[test]
fn ctrl_z_works_in_a_container_whose_session_began_outside() {
    let folder = with_rules(ONE_CHOICE);
    let script = r#""$HOUSERULES" run game.toml --random --agent 'program:kill -TSTP $PPID; exec sleep 60' --timeout 50 &
        for _ in $(seq 3000); do grep -q ') T ' /proc/$!/stat && exit; sleep 0.01; done; exit 1"#;
    let folder = folder.file("inside.sh", script);
    let contained = "unshare --map-root-user --pid --fork --mount-proc";
    // Not every system lets a user make one.
    folder.shell(&format!("if {contained} true 2>/dev/null; then {contained} sh inside.sh; fi")).ok();
}

#[test]
fn the_first_interrupt_stops_best_while_it_solves() {
    let rules = "params.players = 1\nstate.game.n = 0\nchoices.go = {}\nendings.done = { on = 'turn', when = 'game.n > 15000000' }\n\
        rules.r = { on = 'turn', do = 'game.n += if go(player) { 1 } else { 2 }' }";
    let folder = with_rules(rules);
    let running = folder.start(&["simulate", "game.toml", "--agent", "best", "--json", "--each-game", "games.csv"]);
    wait_until(|| folder.path("").read_dir().unwrap().count() > 1);
    pause();
    pause();
    running.send(Signal::INT);
    let report = running.finish().status(0).json();
    assert_eq!((&report["interrupted"], &report["games"]), (&true.into(), &0.into()));
}

#[test]
fn nohup_protects_a_check_and_its_programs() {
    let script = r#"nohup "$HOUSERULES" check game.toml 1.in --program 'kill -HUP $PPID $$; sleep 0.2; echo n is 1'"#;
    assert_has(&with_files(&[("1.in", "1")]).shell(script).ok(), "1 passed");
}

#[test]
fn an_interrupted_generate_leaves_right_pairs_and_nothing_else() {
    let folder = folder();
    folder.run("generate estates t --count 6").ok();
    // The pipe holds the command in the middle of the third pair, where it gets the signal.
    let script = r#"rm t/3.ans; mkfifo t/3.ans
        "$HOUSERULES" generate estates t --count 6 --seed 1 --force &
        while [ -e t/3.in ] && kill -0 $!; do sleep 0.01; done
        kill $!; sleep 0.3; timeout 60 cat t/3.ans > answer; mv answer t/3.ans; wait $!"#;
    folder.shell(script).status(143);
    assert_has(&folder.run("check estates t").ok(), "6 passed");
    assert_eq!(folder.path("t").read_dir().unwrap().count(), 12);
}
