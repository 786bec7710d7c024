//! Runs someone's own solution on one input.

use std::io::{self, Read, Seek, Write};
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::agents::processes::{Processes, shell};
use crate::agents::stopwatch::{LONGEST_WAIT, Stopwatch};

/// Output is endless once it is this much longer than four times the answer, which UTF-16 and CRLF may come to.
const SPARE_OUTPUT_BYTES: usize = 4 << 20;
const STDERR_BYTES: usize = 16 << 20;
const STDERR_BYTES_KEPT: usize = 1000;
const STDERR_LINES_KEPT: usize = 6;
const SHORTEST_PAUSE: Duration = Duration::from_micros(100);
/// For reading what is left in the pipes when the program has ended.
const GRACE: Duration = Duration::from_secs(2);

pub struct Program {
    pub command: String,
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// Why a program gave no output to compare.
#[derive(Clone, Debug)]
pub enum Mishap {
    /// The shell did not find the command, or could not run it.
    NotStarted {
        stderr: String,
    },
    Crash {
        status: ExitStatus,
        stderr: String,
    },
    Timeout(Duration),
    Endless {
        stream: Stream,
        limit: usize,
    },
    /// It ended, but a process that left its group holds its output open.
    LeftRunning,
}

type Closed = (Stream, io::Result<Vec<u8>>);

impl Program {
    /// The outer error is the system's, and no fault of the program.
    pub fn run(&self, input: &str, answer_length: usize) -> io::Result<Result<Vec<u8>, Mishap>> {
        let limit = |stream| match stream {
            Stream::Output => SPARE_OUTPUT_BYTES + 4 * answer_length,
            Stream::Error => STDERR_BYTES,
        };
        let (sender, closed) = mpsc::channel();
        let mut shell = shell(&self.command);
        shell
            .command_mut()
            .stdin(file_of(input)?)
            .stdout(collect(Stream::Output, limit(Stream::Output), sender.clone())?)
            .stderr(collect(Stream::Error, limit(Stream::Error), sender.clone())?);
        let processes = Processes::start(shell)?;
        let mut streams = [None, None];
        let mut keep = |(stream, bytes): Closed| {
            let bytes = streams[stream as usize].insert(bytes?);
            io::Result::Ok((bytes.len() > limit(stream)).then(|| Mishap::Endless { stream, limit: limit(stream) }))
        };

        let (mut stopwatch, mut pause) = (Stopwatch::start(), SHORTEST_PAUSE);
        let status = loop {
            if let Some(status) = processes.leader_status()? {
                break status;
            } else if stopwatch.look() > self.timeout {
                return Ok(Err(Mishap::Timeout(self.timeout)));
            }
            // A stream closes just before the program ends, so that is the time to look again soon.
            let event = closed.recv_timeout(pause).ok();
            pause = if event.is_some() { SHORTEST_PAUSE } else { LONGEST_WAIT.min(pause * 2) };
            if let Some(mishap) = event.map_or(Ok(None), &mut keep)? {
                return Ok(Err(mishap));
            }
        };
        drop((processes, sender));
        let mut stopwatch = Stopwatch::start();
        while stopwatch.look() < GRACE {
            let event = match closed.recv_timeout(LONGEST_WAIT) {
                Ok(event) => event,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            if let Some(mishap) = keep(event)? {
                return Ok(Err(mishap));
            }
        }

        let [Some(output), Some(stderr)] = streams else { return Ok(Err(Mishap::LeftRunning)) };
        Ok(match status.code() {
            Some(0) => Ok(output),
            Some(126 | 127 | 9009) => Err(Mishap::NotStarted { stderr: last_lines(&stderr) }),
            _ => Err(Mishap::Crash { status, stderr: last_lines(&stderr) }),
        })
    }
}

/// A file, as judges give it: the program may read all of it or none.
fn file_of(input: &str) -> io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

/// A pipe whose bytes are sent when it closes, or when they pass the limit.
fn collect(stream: Stream, limit: usize, sender: Sender<Closed>) -> io::Result<Stdio> {
    let (reader, writer) = io::pipe()?;
    crate::threads::spawn(move || {
        let mut bytes = Vec::new();
        let read = (&reader).take(limit as u64 + 1).read_to_end(&mut bytes);
        let _ = sender.send((stream, read.map(|_| bytes)));
    })?;
    Ok(writer.into())
}

fn last_lines(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(&stderr[stderr.len().saturating_sub(STDERR_BYTES_KEPT)..]);
    let lines: Vec<&str> = text.trim_end().lines().collect();
    lines[lines.len().saturating_sub(STDERR_LINES_KEPT)..].join("\n")
}
