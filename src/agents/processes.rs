//! Starts a shell command in a process group or a job object, so that it can be ended with all that it started.

use std::collections::BTreeMap;
use std::io;
use std::process::{Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use process_wrap::std::{ChildWrapper, CommandWrap};

type Running = BTreeMap<Group, Box<dyn ChildWrapper>>;

static RUNNING: Mutex<Running> = Mutex::new(BTreeMap::new());

/// Called before each start, so that no command can forget to pass its signals on.
pub static BEFORE_A_START: OnceLock<fn() -> io::Result<()>> = OnceLock::new();

fn running() -> MutexGuard<'static, Running> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Not the leader's process id, which the system may give away as soon as the leader has ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Group(u64);

/// A process and its descendants, which end when this is dropped.
pub struct Processes(Group);

impl Processes {
    pub fn start(mut shell: CommandWrap) -> io::Result<Self> {
        BEFORE_A_START.get().map_or(Ok(()), |prepare| prepare())?;
        // Held while spawning, so that `end_all_and` misses nobody.
        let mut running = running();
        let group = Group(running.last_key_value().map_or(0, |(Group(last), _)| last + 1));
        running.insert(group, shell.spawn()?);
        Ok(Self(group))
    }

    /// How the shell itself ended, if it has. Its descendants may still run.
    pub fn leader_status(&self) -> io::Result<Option<ExitStatus>> {
        running().get_mut(&self.0).map_or(Ok(None), |group| group.inner_mut().try_wait())
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        let mut running = running();
        let Some(mut group) = running.remove(&self.0) else { return };
        // It fails if all have ended by themselves.
        if group.start_kill().is_ok() {
            drop(running);
            let _ = group.wait();
        }
    }
}

/// Ends every group. No other starts, and none is reported on, until `then` is over.
pub fn end_all_and<T>(then: impl FnOnce() -> T) -> T {
    let mut running = running();
    for group in running.values_mut() {
        let _ = group.kill();
    }
    then()
}

/// Stops every group, and lets them go on afterwards.
#[cfg(unix)]
pub fn pause_all_during(pause: impl FnOnce()) {
    use signal_hook::consts::{SIGCONT, SIGSTOP};
    let running = running();
    running.values().for_each(|group| _ = group.signal(SIGSTOP));
    pause();
    running.values().for_each(|group| _ = group.signal(SIGCONT));
}

#[cfg(unix)]
pub fn shell(command: &str) -> CommandWrap {
    // Orphans of a group then become our children, so that waiting for the group waits for them too.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    let mut shell = CommandWrap::from(Command::new("/bin/sh"));
    shell.wrap(process_wrap::std::ProcessGroup::leader()).command_mut().args(["-c", command]);
    shell
}

#[cfg(windows)]
pub fn shell(command: &str) -> CommandWrap {
    use std::os::windows::process::CommandExt;
    let mut shell = CommandWrap::from(Command::new("cmd"));
    // With /S, cmd takes off the outer pair of quotes and no other.
    shell.wrap(process_wrap::std::JobObject).command_mut().raw_arg(format!("/D /S /C \"{command}\""));
    shell
}
