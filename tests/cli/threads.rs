//! What happens when the system has no room for threads.

#![cfg(target_os = "linux")]

use crate::harness::{Outcome, assert_has, folder};

fn capped(kilobytes: u32, arguments: &str) -> Outcome {
    folder().shell(&format!("ulimit -v {kilobytes}; \"$HOUSERULES\" {arguments}"))
}

#[test]
fn more_jobs_than_fit_in_memory_are_refused_and_the_most_that_fit_work() {
    let simulate = |jobs: &str| capped(4_000_000, &format!("simulate craps --games 200 --json {jobs}"));
    for jobs in ["-j 19", "-j 32", "-j 256"] {
        let error = simulate(jobs).refused();
        assert_has(&error, "has room for 18");
        assert_has(&error, "`--jobs`");
    }
    assert_eq!(simulate("-j 18").status(0).json(), simulate("").status(0).json());
}

#[test]
fn the_default_takes_only_the_threads_that_fit() {
    for command in ["simulate craps --games 200", "lint craps", "run nim --agent best"] {
        capped(700_000, command).status(0);
    }
}

#[test]
fn a_thread_that_cannot_start_is_an_error_that_names_jobs() {
    // Threads of the usual size get a stack that no system gives.
    let script = format!("RUST_MIN_STACK={} \"$HOUSERULES\" lsp", 1u64 << 60);
    assert_has(&folder().shell(&script).refused(), "`--jobs`");
    assert_has(&capped(125_000, "list").refused(), "`--jobs`");
}
