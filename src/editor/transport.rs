//! Messages in and out. `lsp_server`'s own reader gives up at the first bad message, and believes any length.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

use crate::limits;

/// A message that could not be understood.
pub struct Unreadable {
    /// Null unless it had one.
    id: Value,
    code: ErrorCode,
    cause: String,
}

impl Unreadable {
    fn new(code: ErrorCode, cause: impl Into<String>) -> Self {
        Self { id: Value::Null, code, cause: cause.into() }
    }

    /// `lsp_server` has no response whose id is null.
    pub fn answer(self, output: &mut impl Write) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.cause });
        let body = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        output.flush()
    }
}

/// `None` once the input is over.
pub fn receive(input: &mut impl BufRead) -> Option<Result<Message, Unreadable>> {
    let Some(length) = read_header(input)?.parse().ok().filter(|length| *length <= limits::MESSAGE_BYTES) else {
        let cause = format!("`Content-Length` must be a number, and the limit is {} MiB", limits::MESSAGE_BYTES >> 20);
        return Some(Err(Unreadable::new(ErrorCode::InvalidRequest, cause)));
    };
    let mut body = vec![0; length];
    input.read_exact(&mut body).ok()?;
    Some(parse(&body))
}

/// Returns the length as it is written. Whatever stands before it, such as the rest of a bad message, is skipped.
fn read_header(input: &mut impl BufRead) -> Option<String> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        // Of a long line only the end is kept, because a header may follow a body directly.
        line.drain(..line.len().saturating_sub(64));
        input.take(1 << 16).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        if line.ends_with(b"\n") {
            let text = String::from_utf8_lossy(&std::mem::take(&mut line)).to_ascii_lowercase();
            match text.rsplit_once("content-length:") {
                Some((_, written)) => length = Some(written.trim().to_owned()),
                None if text.trim().is_empty() && length.is_some() => return length,
                None => {}
            }
        }
    }
}

fn parse(body: &[u8]) -> Result<Message, Unreadable> {
    let json: Value = serde_json::from_slice(body)
        .map_err(|cause| Unreadable::new(ErrorCode::ParseError, format!("the message is not JSON: {cause}")))?;
    let id = json["id"].clone();
    match serde_json::from_value(json) {
        // With an id that the protocol doesn't allow, a request would pass for a notification, and get no answer.
        Ok(message) if id.is_null() || !matches!(message, Message::Notification(_)) => Ok(message),
        _ => Err(Unreadable {
            id,
            ..Unreadable::new(ErrorCode::InvalidRequest, "this is no request, response or notification")
        }),
    }
}
