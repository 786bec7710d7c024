//! Takes connections, and sees that slow or idle ones keep nobody out.

use std::collections::VecDeque;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use crate::limits;

const PAUSE_AFTER_AN_ERROR: Duration = Duration::from_millis(20);

/// Each request has that of its connection.
#[derive(Clone)]
pub struct Connection {
    /// The address of this computer to which it was made.
    pub reached: IpAddr,
    /// It carries the events of a page, and so is not closed to make room.
    pub is_streaming: Arc<AtomicBool>,
}

pub fn start(listener: std::net::TcpListener, router: Router) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = {
        let _inside = runtime.enter();
        TcpListener::from_std(listener)?
    };
    crate::threads::spawn(move || runtime.block_on(accept_all(listener, router)))?;
    Ok(())
}

async fn accept_all(listener: TcpListener, router: Router) {
    let mut open = VecDeque::<(JoinHandle<()>, Connection)>::new();
    loop {
        let accepted = listener.accept().await.and_then(|(stream, _)| Ok((stream.local_addr()?.ip(), stream)));
        open.retain(|(task, _)| !task.is_finished());
        // An error may mean that the system has no more descriptors.
        if (accepted.is_err() || open.len() >= limits::CONNECTIONS)
            && let Some(oldest) = open.iter().position(|(_, it)| !it.is_streaming.load(Ordering::Relaxed))
            && let Some((task, _)) = open.remove(oldest)
        {
            task.abort();
        }
        match accepted {
            Ok((reached, stream)) if open.len() < limits::CONNECTIONS => {
                let connection = Connection { reached, is_streaming: Arc::default() };
                open.push_back((tokio::spawn(serve(stream, router.clone(), connection.clone())), connection));
            }
            Ok(_) => {}
            Err(_) => tokio::time::sleep(PAUSE_AFTER_AN_ERROR).await,
        }
    }
}

async fn serve(stream: TcpStream, router: Router, connection: Connection) {
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(connection.clone());
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(Duration::from_secs(limits::REQUEST_SECONDS));
    // Whatever goes wrong, only this connection ends.
    let _ = http.max_buf_size(limits::REQUEST_BYTES).serve_connection(TokioIo::new(stream), service).await;
}
