//! Runs the binary in a temporary folder.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// A path in the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

/// Stands in for the user's state folder, inside each temporary one.
pub const STATE: &str = ".state";

pub struct Folder {
    root: TempDir,
    stdin: Vec<u8>,
}

/// A shell starts a job in the background with some signals ignored, and the commands that tests send them to would inherit that.
#[cfg(unix)]
fn heed_interrupts() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        use signal_hook::consts::{SIGINT, SIGQUIT, SIGTSTP};
        for signal in [SIGINT, SIGQUIT, SIGTSTP] {
            signal_hook::flag::register_conditional_default(signal, std::sync::Arc::new(true.into())).unwrap();
        }
    });
}

pub fn folder() -> Folder {
    #[cfg(unix)]
    heed_interrupts();
    Folder { root: TempDir::new().unwrap(), stdin: Vec::new() }
}

/// A folder with `rules` in `game.toml`.
pub fn with_rules(rules: &str) -> Folder {
    folder().file("game.toml", rules)
}

impl Folder {
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn stdin(mut self, content: impl AsRef<[u8]>) -> Self {
        self.stdin = content.as_ref().to_vec();
        self
    }

    /// The arguments are split at spaces.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.run_with(&arguments.split_whitespace().collect::<Vec<_>>())
    }

    pub fn run_with(&self, arguments: &[&str]) -> Outcome {
        self.run_program(env!("CARGO_BIN_EXE_houserules"), arguments)
    }

    pub fn run_program(&self, program: &str, arguments: &[&str]) -> Outcome {
        self.outcome(assert_cmd::Command::new(program).args(arguments))
    }

    /// Runs a script in which `$HOUSERULES` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Outcome {
        self.outcome(
            assert_cmd::Command::new("sh").args(["-c", script]).env("HOUSERULES", env!("CARGO_BIN_EXE_houserules")),
        )
    }

    /// Starts the binary, with a pipe for each stream. Its input stays open.
    pub fn start(&self, arguments: &[&str]) -> Running {
        let mut command = Command::new(env!("CARGO_BIN_EXE_houserules"));
        command.args(arguments).current_dir(self.root.path()).env("XDG_STATE_HOME", self.path(STATE));
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    fn outcome(&self, command: &mut assert_cmd::Command) -> Outcome {
        command.env("XDG_STATE_HOME", self.path(STATE));
        let output = command.current_dir(self.root.path()).write_stdin(self.stdin.clone()).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code(), stdout, stderr }
    }
}

/// It is killed if a test fails.
pub struct Running(pub Child);

impl Running {
    /// Reads its output up to this text.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        let (mut seen, mut byte) = (Vec::new(), [0]);
        while !seen.ends_with(text.as_bytes()) {
            let read = self.0.stdout.as_mut().unwrap().read_exact(&mut byte);
            assert!(read.is_ok(), "`{text}` is not in:\n{}", String::from_utf8_lossy(&seen));
            seen.extend(byte);
        }
    }

    #[cfg(unix)]
    pub fn send(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }

    /// Waits for it to end by itself. The outcome has the output that `wait_for` has not read.
    pub fn finish(mut self) -> Outcome {
        let stdout = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
        let stderr = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        Outcome { status: self.0.wait().unwrap().code(), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn status(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Success, with nothing on standard error. Returns standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        let outcome = self.status(0);
        assert_eq!(outcome.stderr, "");
        outcome.stdout
    }

    /// Exit 2, with nothing on standard output. Returns standard error.
    #[track_caller]
    pub fn refused(self) -> String {
        let outcome = self.status(2);
        assert_eq!(outcome.stdout, "");
        outcome.stderr
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
