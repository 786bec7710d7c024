//! Just enough HTTP to speak to `houserules serve`. The benchmark uses it too.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub port: u16,
    pub token: String,
}

pub fn connect(port: u16) -> TcpStream {
    let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.set_nodelay(true).unwrap();
    stream
}

/// Gives the status, the head and the body of the reply.
pub fn send(port: u16, request: &[u8]) -> (u16, String, String) {
    let (mut stream, mut reply) = (connect(port), Vec::new());
    // A server that refuses a request need not read it to its end.
    let _ = (stream.write_all(request), stream.read_to_end(&mut reply));
    let reply = String::from_utf8(reply).unwrap();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap_or_else(|| panic!("no reply: {reply}"));
    (head.split(' ').nth(1).unwrap().parse().unwrap(), head.to_owned(), body.to_owned())
}

impl Link {
    /// Whatever host the URL names, it is reached on loopback.
    pub fn of(url: &Value) -> Self {
        let (address, token) = url.as_str().unwrap().rsplit_once('/').unwrap();
        Self { port: address.rsplit(':').next().unwrap().parse().unwrap(), token: token.to_owned() }
    }

    /// HTTP/1.0 spares the client chunks.
    pub fn request(&self, method: &str, path: &str, body: &str) -> String {
        let Self { port, token } = self;
        let length = body.len();
        format!("{method} /{token}{path} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\nContent-Length: {length}\r\n\r\n{body}")
    }

    pub fn call(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        let (status, _, body) = send(self.port, self.request(method, path, body).as_bytes());
        (status, body)
    }

    pub fn view(&self) -> Value {
        let (status, body) = self.call("GET", "/view", "");
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    pub fn answer(&self, asked: &Value, answer: &Value) -> u16 {
        self.call("POST", "/answer", &json!({ "asked": asked, "answer": answer }).to_string()).0
    }

    pub fn events(&self) -> Events {
        let mut stream = connect(self.port);
        stream.write_all(self.request("GET", "/events", "").as_bytes()).unwrap();
        Events(BufReader::new(stream))
    }
}

pub struct Events(BufReader<TcpStream>);

impl Iterator for Events {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let start = std::time::Instant::now();
        for line in self.0.by_ref().lines() {
            assert!(start.elapsed() < PATIENCE, "no frame has come");
            if let Some(frame) = line.unwrap().strip_prefix("data: ") {
                return Some(frame.to_owned());
            }
        }
        None
    }
}
