//! Signals. Whichever ends a command, it leaves no program running, no temporary file, and the terminal as it was.

use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::{files, terminal};
use crate::agents::processes::end_all_and;

/// `timeout` sends its signal twice in a row, and nobody presses a key that fast.
const ECHO: Duration = Duration::from_millis(30);
/// The last words may be for a pipe that nobody reads.
const TIME_FOR_LAST_WORDS: Duration = Duration::from_secs(1);

/// A signal's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(i32);

type Handler = Box<dyn Fn(Signal) + Send>;

static IS_LISTENING: Mutex<bool> = Mutex::new(false);
static ON_STOP: Mutex<Option<Handler>> = Mutex::new(None);
static LAST_WORDS: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Signal {
    const HANG_UP: Self = Self(1);
    pub const INTERRUPT: Self = Self(2);
    const TERMINATE: Self = Self(15);

    /// Clears up, and exits with the status that a shell gives to a process that this signal ended.
    pub fn exit(self) -> ! {
        end_all_and(|| {
            files::remove_temporaries_and(|| {
                let (done, wait) = mpsc::channel::<()>();
                let _ = std::thread::Builder::new().spawn(move || {
                    terminal::restore();
                    locked(&LAST_WORDS).take().into_iter().for_each(|say| say());
                    drop(done);
                });
                let _ = wait.recv_timeout(TIME_FOR_LAST_WORDS);
                std::process::exit(128 + self.0)
            })
        })
    }
}

/// From here on, a signal that ends the command clears up first.
pub fn clear_up_on_signals() -> std::io::Result<()> {
    let mut is_listening = locked(&IS_LISTENING);
    if *is_listening {
        return Ok(());
    }
    let mut first_interrupt = None;
    listen(move |signal| {
        if signal == Signal::INTERRUPT && first_interrupt.get_or_insert_with(Instant::now).elapsed() > ECHO {
            signal.exit();
        }
        match (signal, &*locked(&ON_STOP)) {
            (Signal::HANG_UP | Signal::INTERRUPT | Signal::TERMINATE, Some(stop)) => stop(signal),
            _ => signal.exit(),
        }
    })?;
    *is_listening = true;
    Ok(())
}

/// Calls `stop` on another thread for each SIGINT, SIGTERM and SIGHUP. A second Ctrl-C quits at once.
pub fn on_stop(stop: impl Fn(Signal) + Send + 'static) -> anyhow::Result<()> {
    *locked(&ON_STOP) = Some(Box::new(stop));
    Ok(clear_up_on_signals()?)
}

/// Calls `say` if a signal ends the command. No file is being written then.
pub fn on_exit(say: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    *locked(&LAST_WORDS) = Some(Box::new(say));
    clear_up_on_signals()
}

/// Users' programs run in groups of their own, which the terminal's Ctrl-C and Ctrl-Z don't reach.
pub fn pass_on_to_programs() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        static ONCE: std::sync::Once = std::sync::Once::new();
        let mut listening = Ok(());
        ONCE.call_once(|| listening = listen_to([signal_hook::consts::SIGTSTP], |_| suspend()));
        listening?;
    }
    clear_up_on_signals()
}

#[cfg(unix)]
fn suspend() {
    // In a container these may be 0, which rustix's `Pid` cannot hold.
    use nix::unistd::{getpgrp, getsid};
    // No shell could wake the group that leads a session, so the system would not stop it either.
    if getpgrp().as_raw() == 0 || getsid(None) != Ok(getpgrp()) {
        let stop = || _ = signal_hook::low_level::raise(signal_hook::consts::SIGSTOP);
        crate::agents::processes::pause_all_during(|| terminal::restore_during(stop));
    }
}

/// To all that end a process, but for those of a crash, after which nothing can be trusted.
#[cfg(unix)]
fn listen(handle: impl FnMut(Signal) + Send + 'static) -> std::io::Result<()> {
    use signal_hook::consts::*;
    let mut ending = vec![SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2];
    ending.extend([SIGABRT, SIGTRAP, SIGSYS, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF]);
    #[cfg(target_os = "linux")]
    {
        const STACK_FAULT: i32 = 16;
        const REAL_TIME: std::ops::RangeInclusive<i32> = 34..=64;
        ending.extend([SIGIO, rustix::process::Signal::POWER.as_raw(), STACK_FAULT].into_iter().chain(REAL_TIME));
    }
    listen_to(ending, handle)
}

#[cfg(unix)]
fn listen_to(
    signals: impl IntoIterator<Item = i32>,
    handle: impl FnMut(Signal) + Send + 'static,
) -> std::io::Result<()> {
    let ignored = ignored_signals().unwrap_or(0);
    let mut heeded = signal_hook::iterator::Signals::new([0; 0])?;
    for signal in signals.into_iter().filter(|signal| ignored & (1 << (signal - 1)) == 0) {
        // The C library may keep a real-time signal for itself.
        let _ = heeded.add_signal(signal);
    }
    crate::threads::spawn(move || heeded.forever().map(Signal).for_each(handle))?;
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
fn listen(mut handle: impl FnMut(Signal) + Send + 'static) -> std::io::Result<()> {
    ctrlc::set_handler(move || handle(Signal::INTERRUPT)).map_err(std::io::Error::other)
}
