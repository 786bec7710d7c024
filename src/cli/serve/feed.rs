//! The pages that are open at one link. They are sent a frame only when it differs from the last, so the number of
//! frames tells nothing that their content does not.

use std::collections::VecDeque;

use axum::body::Bytes;
use serde_json::{Value as Json, json};
use tokio::sync::mpsc::Sender;

use crate::draw::table::Easel;

/// A page that is this many frames behind is dropped. It comes back by itself, and is sent the present one.
pub const BACKLOG: usize = 256;

#[derive(Default, PartialEq)]
pub struct Frame {
    pub page: Json,
    /// These two are long, and change little. A page that has them is sent only what is new.
    pub story: Vec<Json>,
    pub plan: String,
}

#[derive(Default)]
pub struct Feed {
    pages: VecDeque<Sender<Bytes>>,
    last: Frame,
    pub easel: Easel,
    /// That of the sight which it was last drawn from.
    pub version: u64,
    /// Since play last came to rest.
    pub frames_in_a_row: usize,
}

impl Frame {
    fn event(&self, before: Option<&Self>) -> Bytes {
        let kept = before.map_or(0, |before| before.story.iter().zip(&self.story).take_while(|(a, b)| a == b).count());
        let plan = if before.is_some_and(|before| before.plan == self.plan) { None } else { Some(&self.plan) };
        let (page, story, plan) = (&self.page, json!(self.story[kept..]), json!(plan));
        format!("data: {{\"page\":{page},\"kept\":{kept},\"story\":{story},\"plan\":{plan}}}\n\n").into()
    }
}

impl Feed {
    pub fn is_followed(&self) -> bool {
        self.pages.iter().any(|page| !page.is_closed())
    }

    pub fn publish(&mut self, frame: Frame) {
        if frame != self.last {
            let event = frame.event(Some(&self.last));
            self.pages.retain(|page| page.try_send(event.clone()).is_ok());
            self.last = frame;
        }
    }

    /// The oldest gives way, since a phone that sleeps leaves its connection behind.
    pub fn add(&mut self, page: Sender<Bytes>, most: usize) {
        self.pages.retain(|page| !page.is_closed());
        if self.pages.len() >= most {
            self.pages.pop_front();
        }
        let _ = page.try_send(self.last.event(None));
        self.pages.push_back(page);
    }
}
