//! Starts a shell command so that it can be ended with all that it started.

use std::io;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The leaders of the groups that are running.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<u32>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A process and its descendants, which end when this is dropped.
pub struct Group {
    pub leader: Child,
}

impl Group {
    pub fn start(shell: &mut Command) -> io::Result<Self> {
        // Held while spawning, so that `end_all_and` misses nobody.
        let mut running = running();
        let leader = shell.spawn()?;
        running.push(leader.id());
        Ok(Self { leader })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_group(self.leader.id());
        // Once `kill_group` has reaped the leader, its id may be another's, so it is not killed again.
        let _ = self.leader.try_wait();
        running().retain(|id| *id != self.leader.id());
    }
}

/// Ends every group. No other starts, and none is reported on, until `then` is over.
pub fn end_all_and(then: impl FnOnce()) {
    let running = running();
    running.iter().copied().for_each(kill_group);
    kill_strays();
    then();
}

#[cfg(unix)]
pub fn shell(command: &str) -> Command {
    use std::os::unix::process::CommandExt;
    // A process that leaves its group then becomes our child when its parent ends, and `kill_strays` finds it.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).process_group(0);
    shell
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, waitpgid};
    if let Some(group) = Pid::from_raw(leader as i32) {
        while kill_process_group(group, Signal::KILL).is_ok() && waitpgid(group, WaitOptions::empty()).is_ok() {}
    }
}

/// Ends this process's own children. Those that Linux doesn't list, and other systems', are out of reach.
fn kill_strays() {
    #[cfg(target_os = "linux")]
    loop {
        use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
        let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        let listed: String =
            threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
        let children = listed.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?));
        let killed: Vec<Pid> = children.filter(|child| kill_process(*child, Signal::KILL).is_ok()).collect();
        if killed.is_empty() {
            return;
        }
        for child in killed {
            let _ = waitpid(Some(child), WaitOptions::empty());
        }
    }
}

#[cfg(windows)]
pub fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.arg("/C").raw_arg(command);
    shell
}

#[cfg(windows)]
fn kill_group(leader: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
}
