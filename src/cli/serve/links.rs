//! The secret links, and how often each may be used.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::game::saved::Served;
use crate::lang::ir::Value;
use crate::limits;

const DIGITS: usize = 32;
/// So many seconds' worth of requests may come at once.
const BURST: Duration = Duration::from_secs(2);
/// A client that waits for each reply is only slowed down, and never refused.
const LONGEST_DELAY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    Host,
    Watch,
    Seat(Value),
}

pub enum Admission {
    After(Link, Duration),
    TooOften,
    Unknown,
}

/// By token: its link, and until when its requests so far have used up its rate.
#[derive(Clone, Default)]
pub struct Directory(Arc<Mutex<HashMap<String, (Link, Instant)>>>);

impl Directory {
    fn entries(&self) -> MutexGuard<'_, HashMap<String, (Link, Instant)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn admit(&self, token: &str, now: Instant) -> Admission {
        let mut entries = self.entries();
        let Some((link, used_until)) = entries.get_mut(token) else { return Admission::Unknown };
        let delay = used_until.saturating_duration_since(now + BURST);
        if delay > LONGEST_DELAY {
            return Admission::TooOften;
        }
        *used_until = now.max(*used_until) + Duration::from_secs(1) / limits::REQUESTS_A_SECOND;
        Admission::After(*link, delay)
    }
}

pub struct Links {
    tokens: HashMap<Link, String>,
    directory: Directory,
}

impl Links {
    /// Those of a saved game, if it has been served before.
    pub fn new(served: &Served) -> anyhow::Result<Self> {
        let mut links = Self { tokens: HashMap::new(), directory: Directory::default() };
        let seats = (1..).map(Link::Seat).zip(&served.seats);
        for (link, token) in [(Link::Host, &served.host), (Link::Watch, &served.watch)].into_iter().chain(seats) {
            if token.is_empty() {
                links.add_fresh(link)?;
                continue;
            }
            let is_sound = token.len() == DIGITS && token.bytes().all(|digit| digit.is_ascii_hexdigit());
            if !is_sound || links.directory.entries().contains_key(token) {
                anyhow::bail!("the saved game has a damaged link; delete its table `[served]` to get new links");
            }
            links.add(link, token.clone());
        }
        Ok(links)
    }

    fn add(&mut self, link: Link, token: String) {
        self.directory.entries().insert(token.clone(), (link, Instant::now()));
        self.tokens.insert(link, token);
    }

    fn add_fresh(&mut self, link: Link) -> anyhow::Result<()> {
        let mut bytes = [0; DIGITS / 2];
        getrandom::fill(&mut bytes).map_err(|cause| anyhow::anyhow!("the system gives no random bits: {cause}"))?;
        self.add(link, format!("{:0DIGITS$x}", u128::from_le_bytes(bytes)));
        Ok(())
    }

    /// A seat keeps its link from game to game.
    pub fn provide_for(&mut self, players: Value) -> anyhow::Result<()> {
        for link in (1..=players).map(Link::Seat) {
            if !self.tokens.contains_key(&link) {
                self.add_fresh(link)?;
            }
        }
        Ok(())
    }

    pub fn directory(&self) -> Directory {
        self.directory.clone()
    }

    pub fn token(&self, link: Link) -> &str {
        self.tokens.get(&link).map_or("", String::as_str)
    }

    pub fn write_into(&self, served: &mut Served) {
        (served.host, served.watch) = (self.token(Link::Host).to_owned(), self.token(Link::Watch).to_owned());
        served.seats = (1..).map_while(|seat| self.tokens.get(&Link::Seat(seat)).cloned()).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_on_one_link_is_slowed_and_then_refused_and_leaves_the_others_alone() {
        let links = Links::new(&Served::default()).unwrap();
        let now = Instant::now();
        let delay = |link, at| match links.directory.admit(links.token(link), at) {
            Admission::After(_, delay) => Some(delay),
            _ => None,
        };
        let delays = Vec::from_iter(std::iter::from_fn(|| delay(Link::Watch, now)).take(10_000));
        let rate = limits::REQUESTS_A_SECOND as usize;
        assert_eq!(delays.iter().filter(|delay| delay.is_zero()).count(), 2 * rate + 1);
        assert_eq!(delays.len(), 2 * rate + rate / 2 + 1);
        assert_eq!(delay(Link::Host, now), Some(Duration::ZERO));
        assert_eq!(delay(Link::Watch, now + Duration::from_secs(1)), Some(Duration::ZERO));
    }
}
