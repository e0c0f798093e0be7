//! Cuts a stream into messages, and finds the next one after any that is damaged.

use std::io::{self, BufRead, Read};

use lsp_server::{ErrorCode, Message};
use serde_json::Value as Json;

/// Well above the largest file that the compiler takes, in JSON.
const LONGEST_MESSAGE: u64 = 256 << 20;
const LONGEST_HEADER_LINE: u64 = 1 << 16;

/// What was no message.
pub struct Unreadable {
    /// Its `id`, if it had one.
    pub id: Json,
    pub code: ErrorCode,
    pub reason: String,
}

/// The body of the next message; `None` at the end of the stream.
///
/// `lsp_server` gives up at a wrong header. This skips to the next `Content-Length`, even in the
/// middle of a line, which is where one stands after a body that was longer than announced.
pub fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_HEADER_LINE).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok().filter(|length| *length <= LONGEST_MESSAGE);
        } else if let (true, Some(length)) = (line.trim().is_empty(), length) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(body));
        }
    }
}

pub fn decode(body: &[u8]) -> Result<Message, Unreadable> {
    let json: Json = serde_json::from_slice(body).map_err(|error| Unreadable {
        id: Json::Null,
        code: ErrorCode::ParseError,
        reason: format!("the message is not JSON: {error}"),
    })?;
    let id = json.get("id").cloned().unwrap_or_default();
    match serde_json::from_value(json) {
        Ok(Message::Notification(_)) | Err(_) if !id.is_null() => Err(invalid(id)),
        Ok(message) => Ok(message),
        Err(_) => Err(invalid(id)),
    }
}

fn invalid(id: Json) -> Unreadable {
    let reason = "the message is neither a request, a response nor a notification".to_owned();
    Unreadable { id, code: ErrorCode::InvalidRequest, reason }
}
