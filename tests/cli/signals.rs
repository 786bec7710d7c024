//! Ctrl-C, `timeout` and `nohup`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::check::with_files;
use crate::harness::{Folder, assert_has, folder};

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
