//! Times and weighs the `houserules` command, as a whole process.

use std::process::Command;
use std::time::Instant;

pub const HOUSERULES: &str = env!("CARGO_BIN_EXE_houserules");
/// Makes this program run the command that follows, and print its peak memory.
pub const WEIGH: &str = "--weigh";
const RUNS: usize = 9;

pub fn houserules(arguments: &[&str]) -> Vec<u8> {
    output_of(Command::new(HOUSERULES).args(arguments))
}

pub fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().expect("the command starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The best time of each, in seconds. They take turns, so that a busy moment hits all alike.
pub fn race<const N: usize>(mut tasks: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..RUNS {
        for (task, best) in tasks.iter_mut().zip(&mut best) {
            let start = Instant::now();
            task();
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    best
}

/// Peak resident memory, in the system's unit. It takes a process in between, because the
/// system reports only the largest of all children.
pub fn peak_memory(arguments: &[&str]) -> f64 {
    let this = std::env::current_exe().expect("the benchmark has a path");
    let printed = output_of(Command::new(this).arg(WEIGH).args(arguments));
    String::from_utf8_lossy(&printed).trim().parse().unwrap_or(f64::NAN)
}

pub fn weigh(arguments: &[&str]) {
    houserules(arguments);
    #[cfg(unix)]
    {
        use nix::sys::resource::{UsageWho, getrusage};
        println!("{}", getrusage(UsageWho::RUSAGE_CHILDREN).expect("the system counts memory").max_rss());
    }
}
