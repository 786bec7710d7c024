//! `houserules serve`, without a browser.

mod client;
mod hosting;
mod playing;
mod safety;

use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

use client::{Events, Link};
use serde_json::Value;

use crate::harness::{Folder, Running};

struct Server {
    /// Dropping it is a `kill -9`.
    running: Running,
    host: Link,
    watch: Link,
    /// Those of people.
    seats: Vec<Link>,
    saved: String,
}

/// The arguments are split at spaces.
fn serve(folder: &Folder, arguments: &str) -> Server {
    serve_with(folder, &Vec::from_iter(arguments.split_whitespace()))
}

fn serve_with(folder: &Folder, arguments: &[&str]) -> Server {
    let (mut running, mut line) =
        (folder.start(&[&["serve", "--json", "--port", "0"], arguments].concat()), String::new());
    BufReader::new(running.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    let Ok(json) = serde_json::from_str::<Value>(&line) else { panic!("{:?}", running.finish()) };
    Server {
        running,
        host: Link::of(&json["host"]),
        watch: Link::of(&json["watch"]),
        seats: json["seats"].as_array().unwrap().iter().map(|seat| Link::of(&seat["url"])).collect(),
        saved: json["saved"].as_str().unwrap().to_owned(),
    }
}

impl Link {
    #[track_caller]
    fn view_once(&self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        loop {
            let view = self.view();
            if is_awaited(&view) {
                return view;
            }
            assert!(start.elapsed() < Duration::from_secs(120), "it stays at {view}");
            std::thread::sleep(Duration::from_millis(3));
        }
    }

    /// Its next question, or the end.
    #[track_caller]
    fn question(&self) -> Value {
        self.view_once(|view| view["options"].is_array() || view["over"] == true)
    }

    #[track_caller]
    fn choose(&self, answer: impl Into<Value>) {
        assert_eq!(self.answer(&self.question()["asked"], &answer.into()), 200);
    }

    /// With the first option each time. Gives the last view.
    fn play_to_the_end(&self) -> Value {
        loop {
            let view = self.question();
            if view["over"] == true {
                return view;
            }
            assert_eq!(self.answer(&view["asked"], &view["options"][0]), 200);
        }
    }

    #[track_caller]
    fn act(&self, act: Value) {
        let (status, body) = self.call("POST", "/act", &act.to_string());
        assert_eq!(status, 200, "{body}");
    }

    fn page_once(&self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        pages(self.events()).find(is_awaited).unwrap()
    }
}

fn pages(events: Events) -> impl Iterator<Item = Value> {
    events.map(|frame| serde_json::from_str::<Value>(&frame).unwrap()["page"].take())
}
