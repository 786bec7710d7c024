//! What each request means. All that touches the game is passed on to the room.

use std::convert::Infallible;
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{FromRequestParts, Path, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::address::Address;
use super::connections::Connection;
use super::feed::BACKLOG;
use super::links::{Admission, Directory, Link};
use super::room::{Call, Errand};
use crate::draw::table;
use crate::limits;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// A replay is one file with its script inside, so it gets an origin of its own, which can reach nothing.
const POLICY_OF_A_REPLAY: &str = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; \
    style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// Proxies close a stream that is silent for long, and only a write shows that a page has gone.
const HEARTBEAT: Duration = Duration::from_secs(15);
const HTML: &str = "text/html; charset=utf-8";
const JSON: &str = "application/json";

#[derive(Debug)]
pub struct Refusal(pub StatusCode, pub String);

impl Refusal {
    pub fn new(status: StatusCode, cause: impl Into<String>) -> Self {
        Self(status, cause.into())
    }

    pub fn wrong_link() -> Self {
        Self::new(StatusCode::NOT_FOUND, "There is nothing at this link. Ask the host for yours.")
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, typed(JSON, json!({ "error": self.1 }).to_string())).into_response()
    }
}

#[derive(Clone)]
struct Door {
    address: Arc<Address>,
    directory: Directory,
    room: mpsc::Sender<Call>,
}

/// Someone who has come with a link, and within its rate.
struct Guest {
    link: Link,
    token: String,
    door: Door,
}

impl FromRequestParts<Door> for Guest {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, door: &Door) -> Result<Self, Refusal> {
        let token = parts.uri.path().split('/').nth(1).unwrap_or_default().to_owned();
        match door.directory.admit(&token, Instant::now()) {
            Admission::After(link, delay) => {
                if !delay.is_zero() {
                    tokio::time::sleep(delay).await;
                }
                Ok(Self { link, token, door: door.clone() })
            }
            Admission::TooOften => {
                let cause =
                    format!("This link has passed its limit of {} requests a second.", limits::REQUESTS_A_SECOND);
                Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, cause))
            }
            Admission::Unknown => Err(Refusal::wrong_link()),
        }
    }
}

impl Guest {
    async fn ask(&self, errand: Errand) -> Result<Bytes, Refusal> {
        let (reply, replied) = oneshot::channel();
        let _ = self.door.room.send(Call::Guest(self.link, errand, reply));
        replied
            .await
            .unwrap_or_else(|_| Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "The table cannot do that now.")))
    }

    async fn ask_for_json(&self, errand: Errand) -> Result<Response, Refusal> {
        Ok(typed(JSON, self.ask(errand).await?))
    }
}

pub fn router(address: Arc<Address>, directory: Directory, room: mpsc::Sender<Call>) -> Router {
    let door = Door { address, directory, room };
    Router::new()
        .route("/assets/{name}", get(asset))
        .route("/{link}", get(page))
        .route("/{link}/view", get(async |guest: Guest| guest.ask_for_json(Errand::View).await))
        .route("/{link}/answer", post(answer))
        .route("/{link}/hint", get(async |guest: Guest| guest.ask_for_json(Errand::Hint).await))
        .route("/{link}/events", get(events))
        .route("/{link}/replay", get(replay))
        .route("/{link}/code", get(code))
        .route("/{link}/act", post(act))
        .fallback(async || Refusal::wrong_link())
        .layer(from_fn_with_state(door.clone(), guard))
        .with_state(door)
}

fn typed(kind: &'static str, body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, kind)], body.into()).into_response()
}

async fn guard(
    State(door): State<Door>,
    Extension(connection): Extension<Connection>,
    request: Request,
    next: Next,
) -> Response {
    let is_own = {
        let text = |name: HeaderName| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        door.address.is_own(text(header::HOST).unwrap_or_default(), text(header::ORIGIN), connection.reached)
    };
    let mut response = if is_own {
        next.run(request).await
    } else {
        let cause = "This table does not answer to that Host or Origin. Behind a proxy, it needs `--url`.";
        Refusal::new(StatusCode::FORBIDDEN, cause).into_response()
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn asset(Path(name): Path<String>) -> Result<Response, Refusal> {
    let (kind, text) = table::asset(&name).ok_or_else(Refusal::wrong_link)?;
    Ok(typed(kind, text))
}

async fn page(guest: Guest) -> Response {
    typed(HTML, if guest.link == Link::Host { table::HOST_PAGE } else { table::SEAT_PAGE })
}

async fn read_json<T: DeserializeOwned>(body: Body) -> Result<T, Refusal> {
    let (seconds, most) = (limits::REQUEST_SECONDS, limits::REQUEST_BYTES);
    let too_slow = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, format!("A request may take {seconds} seconds."));
    let too_long = |_| Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("A request may have {most} bytes."));
    let bytes =
        timeout(Duration::from_secs(seconds), to_bytes(body, most)).await.map_err(too_slow)?.map_err(too_long)?;
    serde_json::from_slice(&bytes)
        .map_err(|cause| Refusal::new(StatusCode::BAD_REQUEST, format!("The request cannot be read: {cause}.")))
}

async fn answer(guest: Guest, body: Body) -> Result<Response, Refusal> {
    guest.ask_for_json(Errand::Answer(read_json(body).await?)).await
}

async fn act(guest: Guest, body: Body) -> Result<Response, Refusal> {
    if guest.link != Link::Host {
        return Err(Refusal::wrong_link());
    }
    guest.ask_for_json(Errand::Act(read_json(body).await?)).await
}

async fn events(guest: Guest, Extension(connection): Extension<Connection>) -> Result<Response, Refusal> {
    let (sender, frames) = tokio::sync::mpsc::channel(BACKLOG);
    guest.ask(Errand::Follow(sender)).await?;
    let stream = futures_util::stream::unfold(frames, async |mut frames| {
        let frame = timeout(HEARTBEAT, frames.recv()).await.unwrap_or(Some(Bytes::from_static(b":\n\n")))?;
        Some((Ok::<_, Infallible>(frame), frames))
    });
    connection.is_streaming.store(true, Ordering::Relaxed);
    // The connection ends with its stream, and nginx is told not to hold the events back.
    let headers = [("connection", "close"), ("x-accel-buffering", "no")];
    Ok((headers, typed("text/event-stream", Body::from_stream(stream))).into_response())
}

async fn replay(guest: Guest) -> Result<Response, Refusal> {
    let page = typed(HTML, guest.ask(Errand::Replay).await?);
    Ok(([(header::CONTENT_SECURITY_POLICY, POLICY_OF_A_REPLAY)], page).into_response())
}

async fn code(guest: Guest) -> Result<Response, Refusal> {
    let too_long = || Refusal::new(StatusCode::NOT_FOUND, "This link is too long for a QR code.");
    let picture = table::qr_code(&guest.door.address.url(&guest.token)).ok_or_else(too_long)?;
    Ok(([(header::CACHE_CONTROL, "private, max-age=60")], typed("image/svg+xml", picture)).into_response())
}
