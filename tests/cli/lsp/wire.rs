//! `houserules lsp` as a process that takes and gives messages. The benchmark uses this too.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Only so that a server which hangs fails its test.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Wire {
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
}

impl Wire {
    pub fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_houserules"));
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdout, (sender, output)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut stdout)).try_for_each(|message| sender.send(message))
        });
        Self { input: server.stdin.take(), server, output }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_ref().unwrap().write_all(bytes).unwrap();
    }

    pub fn write_framed(&mut self, body: &[u8]) {
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    /// Without an id, it is a notification.
    pub fn send(&mut self, id: Option<u32>, method: &str, params: Value) {
        let mut message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        id.into_iter().for_each(|id| message["id"] = id.into());
        self.write_framed(message.to_string().as_bytes());
    }

    pub fn receive(&self) -> Value {
        self.output.recv_timeout(PATIENCE).expect("the server has more to say")
    }

    /// Closes the server's input, and returns its exit status.
    pub fn hang_up(&mut self) -> Option<i32> {
        self.input = None;
        self.server.wait().unwrap().code()
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        self.hang_up();
    }
}

fn read(stdout: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        stdout.read_line(&mut header).ok().filter(|read| *read > 0)?;
    }
    let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
    stdout.read_exact(&mut body).unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}
