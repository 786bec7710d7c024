//! Where the table listens, what its links begin with, and which `Host` and `Origin` are its own.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::str::FromStr;

use axum::http::Uri;
use axum::http::uri::Authority;

use crate::lang::diagnostics::Diagnostic;

const USUAL_PORT: u16 = 8642;

/// That of a tunnel or a proxy.
#[derive(Clone)]
pub struct PublicUrl {
    origin: String,
    host: String,
    /// Without a slash at its end.
    path: String,
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "it must begin with http:// or https://, as in https://games.example.org";
        let url: Uri = text.trim().parse().map_err(|_| FORM)?;
        let (Some(scheme @ ("http" | "https")), Some(host)) = (url.scheme_str(), url.host()) else { return Err(FORM) };
        let (host, usual_port) = (host.to_ascii_lowercase(), if scheme == "http" { 80 } else { 443 });
        let port = url.port_u16().filter(|port| *port != usual_port).map_or(String::new(), |port| format!(":{port}"));
        Ok(Self { origin: format!("{scheme}://{host}{port}"), host, path: url.path().trim_end_matches('/').to_owned() })
    }
}

pub fn parse_host(text: &str) -> Result<IpAddr, &'static str> {
    if text.eq_ignore_ascii_case("localhost") {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    text.parse().map_err(|_| "it must be an address of this computer, or 0.0.0.0 for all of them")
}

pub struct Address {
    pub bound: SocketAddr,
    /// That which the links name, unless there is a public one.
    shown: SocketAddr,
    public: Option<PublicUrl>,
    /// The port of the saved game, if that could not be had again.
    lost_port: Option<u16>,
}

impl Address {
    /// `saved_port` is 0 for a game that has not been served.
    pub fn listen(
        host: IpAddr,
        port: Option<u16>,
        saved_port: u16,
        public: Option<PublicUrl>,
    ) -> anyhow::Result<(TcpListener, Self)> {
        let (wanted, is_required) = match port {
            Some(port @ 1..) => (port, true),
            None if saved_port == 0 => (USUAL_PORT, false),
            _ => (saved_port, false),
        };
        let listener = match TcpListener::bind((host, wanted)) {
            Err(cause) if !is_required && cause.kind() != ErrorKind::AddrNotAvailable => TcpListener::bind((host, 0)),
            bound => bound,
        };
        let listener = listener.map_err(|cause| {
            let error = Diagnostic::error(format!("cannot listen on {}: {cause}", SocketAddr::new(host, wanted)));
            error.help("`--port 0` picks a free port, and `--host` must be an address of this computer")
        })?;
        let bound = listener.local_addr()?;
        let shown = SocketAddr::new(if host.is_unspecified() { own_address() } else { host }, bound.port());
        let lost_port = (!is_required && saved_port != 0 && saved_port != bound.port()).then_some(saved_port);
        Ok((listener, Self { bound, shown, public, lost_port }))
    }

    pub fn url(&self, token: &str) -> String {
        match &self.public {
            Some(public) => format!("{}{}/{token}", public.origin, public.path),
            None => format!("http://{}/{token}", self.shown),
        }
    }

    /// The links are of no use on another device.
    pub fn is_local(&self) -> bool {
        self.public.is_none() && self.shown.ip().is_loopback()
    }

    /// What a command needs to listen here again.
    pub fn flags(&self) -> Vec<(&'static str, String)> {
        let mut flags = Vec::new();
        if self.bound.ip() != Ipv4Addr::LOCALHOST {
            flags.push(("--host", self.bound.ip().to_string()));
        }
        flags.extend(self.public.iter().map(|public| ("--url", format!("{}{}", public.origin, public.path))));
        flags
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        if !self.bound.ip().is_loopback() {
            let warning = Diagnostic::warning(format!("the table is open to the local network, on {}", self.bound));
            warnings.push(warning.note("this is plain HTTP, so whoever can listen in on that network can take a seat"));
        }
        if let Some(port) = self.lost_port {
            warnings.push(Diagnostic::warning(format!("port {port} is taken, so the links have another")));
        }
        warnings
    }

    /// `reached` is the address to which the connection was made. Any other name may be one that a stranger's page
    /// has pointed at this computer.
    pub fn is_own(&self, host: &str, origin: Option<&str>, reached: IpAddr) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let (name, public) = (authority.host().to_ascii_lowercase(), self.public.as_ref());
        let is_own_name = match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => ip.is_loopback() || [reached.to_canonical(), self.shown.ip(), self.bound.ip()].contains(&ip),
            Err(_) => name == "localhost",
        };
        let is_own_origin = |origin: &str| {
            origin.eq_ignore_ascii_case(&format!("http://{host}")) || public.is_some_and(|it| it.origin == origin)
        };
        (is_own_name || public.is_some_and(|public| public.host == name)) && origin.is_none_or(is_own_origin)
    }
}

/// The likeliest to be reached from a phone in the same house.
fn own_address() -> IpAddr {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter().filter(|it| it.is_oper_up());
    let addresses = interfaces.filter_map(|it| if let IpAddr::V4(ip) = it.ip() { Some(ip) } else { None });
    // Containers' bridges are usually in 172.16/12.
    let best =
        addresses.min_by_key(|ip| (ip.is_loopback(), !ip.is_private(), [192, 10].map(|it| ip.octets()[0] != it)));
    best.unwrap_or(Ipv4Addr::LOCALHOST).into()
}
