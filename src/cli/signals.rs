//! Ctrl-C, and the other signals that ask a command to stop.

use std::time::{Duration, Instant};

/// `timeout` sends its signal twice in a row, and nobody presses a key that fast.
const ECHO: Duration = Duration::from_millis(30);

/// A signal's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(i32);

impl Signal {
    pub const INTERRUPT: Self = Self(2);

    /// Exits with the status that a shell gives to a process that this signal ended.
    pub fn exit(self) -> ! {
        std::process::exit(128 + self.0)
    }
}

/// Calls `stop` on another thread for each SIGINT, SIGTERM and SIGHUP. A second Ctrl-C quits at once.
pub fn on_stop(stop: impl Fn(Signal) + Send + 'static) -> anyhow::Result<()> {
    let mut first_interrupt = None;
    listen(move |signal| {
        if signal == Signal::INTERRUPT && first_interrupt.get_or_insert_with(Instant::now).elapsed() > ECHO {
            signal.exit();
        }
        stop(signal);
    })
}

#[cfg(unix)]
fn listen(handle: impl FnMut(Signal) + Send + 'static) -> anyhow::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let ignored = ignored_signals().unwrap_or(0);
    let heeded = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|signal| ignored & (1 << (signal - 1)) == 0);
    let mut signals = signal_hook::iterator::Signals::new(heeded)?;
    crate::threads::spawn(move || signals.forever().map(Signal).for_each(handle))?;
    Ok(())
}

/// A bit for each signal that the caller ignores, as `nohup` does. Only Linux tells this to safe code.
#[cfg(unix)]
fn ignored_signals() -> Option<u128> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}

#[cfg(windows)]
fn listen(mut handle: impl FnMut(Signal) + Send + 'static) -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(move || handle(Signal::INTERRUPT))?)
}
