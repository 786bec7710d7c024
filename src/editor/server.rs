//! The life of a session, and which message goes where.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, TryRecvError};

use gen_lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    DocumentSymbolParams, MarkupKind, PublishDiagnosticsParams, SemanticTokensParams, TextDocumentPositionParams, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde_json::{Value, from_value, json};

use super::review::Reviews;
use super::uris::WriteCopy;
use super::workspace::{Document, Workspace};
use super::{colours, completion, definition, fixes, hover, outline, transport};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parting {
    Orderly,
    ExitWithoutShutdown,
    EndOfInput,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

struct Server<W> {
    output: W,
    stage: Stage,
    hover_format: MarkupKind,
    /// Whether the editor can be asked to watch files, and has not been yet.
    may_watch: bool,
    workspace: Workspace,
    reviews: Reviews,
}

struct Refusal(ErrorCode, String);

impl From<serde_json::Error> for Refusal {
    fn from(cause: serde_json::Error) -> Self {
        Self(ErrorCode::InvalidParams, cause.to_string())
    }
}

pub fn serve(
    mut input: impl BufRead + Send + 'static,
    output: impl Write,
    write_copy: WriteCopy,
) -> io::Result<Parting> {
    let (sender, inbox) = mpsc::channel();
    crate::threads::spawn(move || {
        std::iter::from_fn(|| transport::receive(&mut input)).try_for_each(|message| sender.send(message).ok())
    })?;
    let (workspace, reviews) = (Workspace::new(write_copy), Reviews::default());
    let mut server = Server {
        output,
        stage: Stage::Starting,
        hover_format: MarkupKind::Markdown,
        may_watch: false,
        workspace,
        reviews,
    };
    loop {
        // Files are checked only while no message waits, so fast typing leaves no backlog.
        let incoming = match inbox.try_recv() {
            Err(TryRecvError::Empty | TryRecvError::Disconnected) if server.review()? => continue,
            waiting => waiting.or_else(|_| inbox.recv()),
        };
        match incoming {
            Err(_) => return Ok(Parting::EndOfInput),
            Ok(Err(unreadable)) => unreadable.answer(&mut server.output)?,
            Ok(Ok(Message::Notification(Notification { method, .. }))) if method == "exit" => {
                return Ok(if server.stage == Stage::ShutDown {
                    Parting::Orderly
                } else {
                    Parting::ExitWithoutShutdown
                });
            }
            Ok(Ok(Message::Notification(notification))) => server.on_notification(notification)?,
            Ok(Ok(Message::Request(request))) => server.on_request(request)?,
            Ok(Ok(Message::Response(_))) => {}
        }
    }
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": [".", "\"", "'", "[", "{", "("] },
        "hoverProvider": true,
        "definitionProvider": true,
        "documentSymbolProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "semanticTokensProvider": { "legend": colours::legend(), "full": true },
    })
}

impl<W: Write> Server<W> {
    fn notify(&mut self, method: &str, params: impl Serialize) -> io::Result<()> {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.output)
    }

    fn publish(&mut self, params: PublishDiagnosticsParams) -> io::Result<()> {
        self.notify("textDocument/publishDiagnostics", params)
    }

    /// Does a short piece of checking, and returns whether there was any to do.
    fn review(&mut self) -> io::Result<bool> {
        if self.stage != Stage::Serving || self.reviews.is_idle() {
            return Ok(false);
        }
        self.reviews.step(&self.workspace).map_or(Ok(()), |news| self.publish(news)).map(|()| true)
    }

    fn on_request(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        // An answer comes after the diagnostics of the same text, unless the user is waiting for it in order to type.
        while method != "textDocument/completion" && self.reviews.has_unseen_text() && self.review()? {}
        let response = match self.answer(&method, params) {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal(code, cause)) => Response::new_err(id, code as i32, cause),
        };
        Message::from(response).write(&mut self.output)
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let workspace = &self.workspace;
        Ok(match (self.stage, method) {
            (Stage::Starting, "initialize") => self.initialize(&params),
            (Stage::Starting, _) => {
                return Err(Refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first".into()));
            }
            (Stage::ShutDown, _) | (_, "initialize") => {
                return Err(Refusal(ErrorCode::InvalidRequest, format!("it is too late for `{method}`")));
            }
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                // An editor may kill the server as soon as it has the answer.
                self.workspace.remove_copies();
                Value::Null
            }
            (_, "textDocument/completion") => {
                self.at_position(params, |document, at| completion::at(workspace, document, at))?
            }
            (_, "textDocument/definition") => {
                self.at_position(params, |document, at| definition::at(workspace, document, at))?
            }
            (_, "textDocument/hover") => {
                self.at_position(params, |document, at| hover::at(workspace, document, at, &self.hover_format))?
            }
            (_, "textDocument/documentSymbol") => {
                self.on_document(&from_value::<DocumentSymbolParams>(params)?.text_document.uri, outline::of)
            }
            (_, "textDocument/semanticTokens/full") => {
                let uri = from_value::<SemanticTokensParams>(params)?.text_document.uri;
                self.on_document(&uri, |document| colours::of(workspace, document))
            }
            (_, "textDocument/codeAction") => {
                let CodeActionParams { text_document, range, .. } = from_value(params)?;
                self.on_document(&text_document.uri, |document| {
                    fixes::within(document, self.reviews.found_in(document), range)
                })
            }
            _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("houserules doesn't answer `{method}`"))),
        })
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let formats = params["capabilities"]["textDocument"]["hover"]["contentFormat"].as_array();
        if formats.is_some_and(|formats| !formats.contains(&"markdown".into())) {
            self.hover_format = MarkupKind::PlainText;
        }
        self.may_watch = params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        self.stage = Stage::Serving;
        json!({ "capabilities": capabilities(), "serverInfo": { "name": "houserules", "version": env!("CARGO_PKG_VERSION") } })
    }

    /// Null for a document that is not open, or is too large to be a rule file.
    fn on_document<T: Serialize>(&self, uri: &Uri, answer: impl FnOnce(&Document) -> T) -> Value {
        let document =
            self.workspace.get(uri).filter(|document| document.text().len() as u64 <= limits::RULE_FILE_BYTES);
        json!(document.map(answer))
    }

    fn at_position<T: Serialize>(
        &self,
        params: Value,
        answer: impl FnOnce(&Document, usize) -> T,
    ) -> Result<Value, Refusal> {
        let TextDocumentPositionParams { text_document, position } = from_value(params)?;
        Ok(self.on_document(&text_document.uri, |document| answer(document, document.lines.offset(position))))
    }

    /// A parent that is not open may change too, as it does in a checkout.
    fn register_watcher(&mut self) -> io::Result<()> {
        self.may_watch = false;
        let watcher = json!({
            "id": "rule-files",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": [{ "globPattern": "**/*.toml" }] },
        });
        let params = json!({ "registrations": [watcher] });
        let request = Request::new("watch".to_owned().into(), "client/registerCapability".to_owned(), params);
        Message::from(request).write(&mut self.output)
    }

    fn on_notification(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if method == "initialized" && self.may_watch {
            return self.register_watcher();
        }
        match self.take_note(&method, params) {
            Ok(closed) => closed.map_or(Ok(()), |uri| {
                self.publish(PublishDiagnosticsParams { uri, version: None, diagnostics: Vec::new() })
            }),
            Err(cause) => self.notify(
                "window/logMessage",
                json!({ "type": 1, "message": format!("`{method}` was not understood: {cause}") }),
            ),
        }
    }

    /// Returns the document that was closed, if one was.
    fn take_note(&mut self, method: &str, params: Value) -> serde_json::Result<Option<Uri>> {
        match method {
            _ if self.stage != Stage::Serving => {}
            "textDocument/didOpen" => {
                let item = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.reviews.after_edit(self.workspace.open(item.uri, item.version, &item.text));
                self.reviews.after_change_on_disk();
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
                let (uri, version) = (text_document.text_document_identifier.uri, text_document.version);
                if let Some(document) = self.workspace.change(uri, version, content_changes) {
                    self.reviews.after_edit(document);
                }
            }
            "textDocument/didClose" => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.workspace.close(&uri);
                self.reviews.forget(&uri);
                self.reviews.after_change_on_disk();
                return Ok(Some(uri));
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.reviews.after_change_on_disk(),
            _ => {}
        }
        Ok(None)
    }
}
