//! `houserules serve`. One thread owns the game, and another speaks HTTP. Agents and hints think on threads of their own.

mod address;
mod connections;
mod feed;
mod links;
mod party;
mod plan;
mod room;
mod routes;

use std::net::IpAddr;
use std::sync::{Arc, mpsc};

use clap::Args;
use serde_json::json;

use self::address::{Address, PublicUrl};
use self::links::{Link, Links};
use self::room::Room;
use super::arguments::UNGUESSABLE_SEEDS;
use super::sitting::{Farewell, SittingFlags};
use super::streams::Stream;
use super::{Verdict, streams};
use crate::JSON_FORMAT;
use crate::lang::rulefile::bundled;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules serve
  houserules serve hearts --seat 1 --seat 2 --host 0.0.0.0
  houserules serve mine.toml --resume evening.game --save evening.game")]
pub struct Serve {
    /// A bundled game, or the path of a rule file [default: the host's page offers the bundled games]
    rules: Option<String>,
    #[command(flatten)]
    flags: SittingFlags,
    /// The address to listen on; 0.0.0.0 opens the table to the local network
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address::parse_host)]
    host: IpAddr,
    /// The port; 0 picks a free one [default: that of the saved game, or else 8642 if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Where a tunnel or a proxy in front of the table is reached, such as https://games.example.org
    #[arg(long, value_name = "URL")]
    url: Option<PublicUrl>,
    /// Starts the game at once, and prints its links as one line of JSON
    #[arg(long)]
    json: bool,
}

impl Serve {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        let (mut game, keeper) = self.flags.game(UNGUESSABLE_SEEDS)?;
        let served = game.served.get_or_insert_default().clone();
        // A saved game may come from anyone, so it cannot name a file.
        let picked = served.game.clone().filter(|name| bundled::games().iter().any(|game| game.name == *name));
        let is_picking = self.rules.is_none();
        let rules = self.rules.or(picked);
        let starts_at_once = self.json || self.flags.resume.is_some();
        if rules.is_none() && (starts_at_once || !game.settings.is_empty()) {
            anyhow::bail!("`--json`, `--set` and `--resume` need the game's rules, as in `houserules serve hearts`");
        }
        crate::threads::start_pool(None)?;
        let (listener, address) = Address::listen(self.host, self.port, served.port, self.url)?;
        let (address, links) = (Arc::new(address), Links::new(&served)?);
        let (door, directory) = (mpsc::channel(), links.directory());
        let farewell =
            Farewell::new(self.flags.save.is_none(), if self.json { Stream::Error } else { Stream::Output })?;
        let mut room = Room::new(self.flags, address.clone(), links, farewell, door.0.clone());
        room.open(rules, is_picking, game, keeper)?;
        if starts_at_once {
            room.start_as_planned()?;
        }
        connections::start(listener, routes::router(address.clone(), directory, door.0))?;

        streams::show(&address.warnings());
        let host = room.url(Link::Host);
        if self.json {
            let seat = |seat| json!({ "seat": seat, "url": room.url(Link::Seat(seat)) });
            let (seats, watch) = (Vec::from_iter(room.people().iter().copied().map(seat)), room.url(Link::Watch));
            let line = json!({ "format": JSON_FORMAT, "host": host, "saved": room.saved_in(), "seats": seats, "watch": watch });
            streams::print(&format!("{line}\n"))?;
        } else {
            streams::print(&format!(
                "Open the host's page, which has a link for each player:\n  {host}\nCtrl-C stops.\n"
            ))?;
        }
        room.run(&door.1);
        Ok(Verdict::Good)
    }
}
