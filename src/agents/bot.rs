//! Someone's own program in a seat: it reads each question as a line of JSON, and writes its answer as a line.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use serde_json::Value as Json;

use super::processes::{Processes, shell};
use super::stopwatch::{LONGEST_WAIT, Stopwatch};
use crate::game::option_named;
use crate::lang::diagnostics::shorten;
use crate::limits;

/// For ending by itself, once its input is closed or it has closed its output.
const GRACE: Duration = Duration::from_millis(500);

pub struct Bot {
    /// Writing has a thread of its own, so that a program that reads nothing times out like any other.
    questions: Option<Sender<String>>,
    answers: Receiver<Vec<u8>>,
    processes: Processes,
}

#[derive(Debug)]
pub enum Failure {
    NotStarted(io::Error),
    /// With its status, unless it has only closed its output.
    Ended(Option<std::process::ExitStatus>),
    Timeout(Duration),
    TooLong,
    Illegal(String),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotStarted(cause) => write!(f, "could not be started: {cause}"),
            Self::Ended(Some(status)) => write!(f, "ended without an answer ({status})"),
            Self::Ended(None) => write!(f, "closed its output without an answer"),
            Self::Timeout(timeout) => write!(f, "timed out: it gave no answer within {} s", timeout.as_secs_f64()),
            Self::TooLong => {
                write!(f, "gave an answer of more than {} MiB, which is the limit", limits::ANSWER_BYTES >> 20)
            }
            Self::Illegal(answer) => write!(
                f,
                "answered `{}`, which is none of the options",
                shorten(answer).escape_debug().to_string().replace("\\\"", "\"")
            ),
        }
    }
}

impl Bot {
    /// What it writes on standard error is left to go there.
    pub fn start(command: &str) -> io::Result<Self> {
        let ((stdin, mut to_it), (from_it, stdout)) = (io::pipe()?, io::pipe()?);
        let mut shell = shell(command);
        shell.command_mut().stdin(stdin).stdout(stdout);
        let processes = Processes::start(shell)?;
        let ((questions, to_write), (read, answers)) = (mpsc::channel::<String>(), mpsc::sync_channel(1));
        crate::threads::spawn(move || to_write.iter().try_for_each(|line| to_it.write_all(line.as_bytes())))?;
        crate::threads::spawn(move || {
            let mut from_it = BufReader::new(from_it);
            loop {
                let mut line = Vec::new();
                let length = from_it.by_ref().take(limits::ANSWER_BYTES as u64 + 2).read_until(b'\n', &mut line);
                if !matches!(length, Ok(1..)) || read.send(line).is_err() {
                    break;
                }
            }
        })?;
        Ok(Self { questions: Some(questions), answers, processes })
    }

    /// The index of the option that it names: by its value in JSON, or by its label, with or without quotes.
    pub fn ask(
        &mut self,
        question: &Json,
        options: &[Json],
        labels: &[String],
        timeout: Duration,
    ) -> Result<usize, Failure> {
        // A program that has ended is found out below.
        self.questions.iter().for_each(|questions| _ = questions.send(format!("{question}\n")));
        let mut stopwatch = Stopwatch::start();
        let line = loop {
            match self.answers.recv_timeout(timeout.min(LONGEST_WAIT)) {
                Ok(line) if line.trim_ascii_end().len() > limits::ANSWER_BYTES => return Err(Failure::TooLong),
                Ok(line) if !line.trim_ascii().is_empty() => {
                    break String::from_utf8_lossy(line.trim_ascii()).into_owned();
                }
                Ok(_) | Err(RecvTimeoutError::Timeout) if stopwatch.look() < timeout => {}
                Ok(_) | Err(RecvTimeoutError::Timeout) => return Err(Failure::Timeout(timeout)),
                Err(RecvTimeoutError::Disconnected) => return Err(Failure::Ended(self.wait())),
            }
        };
        let value: Option<Json> = serde_json::from_str(&line).ok();
        let text = value.as_ref().and_then(Json::as_str).unwrap_or(&line);
        option_named(value.as_ref(), text, options, labels).ok_or(Failure::Illegal(line))
    }

    fn wait(&mut self) -> Option<std::process::ExitStatus> {
        self.questions = None;
        let mut stopwatch = Stopwatch::start();
        loop {
            match self.processes.leader_status() {
                Ok(None) if stopwatch.look() < GRACE => std::thread::sleep(Duration::from_millis(1)),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Bot {
    fn drop(&mut self) {
        self.wait();
    }
}
