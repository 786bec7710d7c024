//! A small editor, with a folder of files and a server.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::wire::Wire;
use crate::harness::{Folder, folder};

/// The file that most tests edit.
pub const MINE: &str = "mine.toml";
/// Marks the cursor in a test's text.
pub const CURSOR: char = '‸';

const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b' ');

pub struct Editor {
    pub wire: Wire,
    pub folder: Folder,
    texts: HashMap<String, String>,
    published: HashMap<String, Vec<Value>>,
    count: u32,
}

pub fn editor() -> Editor {
    Editor::in_folder(folder())
}

/// The protocol's position of the end of `before`.
pub fn position_after(before: &str) -> Value {
    let before = before.replace("\r\n", "\n");
    json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
}

pub fn offset(text: &str, position: &Value) -> usize {
    let start: usize = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(position["character"].as_u64().unwrap() as usize).collect();
    start + String::from_utf16(&units).unwrap().len()
}

pub fn text_in<'a>(text: &'a str, range: &Value) -> &'a str {
    &text[offset(text, &range["start"])..offset(text, &range["end"])]
}

pub fn with_edit(text: &str, edit: &Value) -> String {
    let [start, end] = ["start", "end"].map(|side| offset(text, &edit["range"][side]));
    [&text[..start], edit["newText"].as_str().unwrap(), &text[end..]].concat()
}

pub fn path_of(uri: &Value) -> String {
    percent_encoding::percent_decode_str(uri.as_str().unwrap().strip_prefix("file://").unwrap())
        .decode_utf8()
        .unwrap()
        .into()
}

impl Editor {
    pub fn in_folder(folder: Folder) -> Self {
        let mut editor =
            Self { wire: Wire::start(), folder, texts: HashMap::new(), published: HashMap::new(), count: 0 };
        editor.request("initialize", json!({ "capabilities": {} }));
        editor.wire.send(None, "initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path(name).display().to_string();
        format!("file://{}", percent_encoding::utf8_percent_encode(&path, ESCAPED))
    }

    pub fn receive(&mut self) -> Value {
        let message = self.wire.receive();
        if let Some(found) = message["params"]["diagnostics"].as_array() {
            self.published.insert(message["params"]["uri"].as_str().unwrap().to_owned(), found.clone());
        }
        message
    }

    /// The whole response.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.count += 1;
        let id = self.count;
        self.wire.send(Some(id), method, params);
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == id).unwrap()
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let response = self.call(method, params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    /// Opens the file, or changes it if it is open. Nothing is saved.
    pub fn type_in(&mut self, name: &str, text: &str) -> &mut Self {
        self.count += 1;
        let document = json!({ "uri": self.uri(name), "version": self.count, "languageId": "toml", "text": text });
        match self.texts.insert(name.to_owned(), text.to_owned()) {
            None => self.wire.send(None, "textDocument/didOpen", json!({ "textDocument": document })),
            Some(_) => self.wire.send(
                None,
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            ),
        }
        self
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.wire.send(None, "textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn ask(&mut self, method: &str, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Types the text, and asks about the place that is marked in it.
    pub fn ask_at(&mut self, method: &str, name: &str, marked: &str) -> Value {
        let position = position_after(marked.split_once(CURSOR).unwrap().0);
        self.type_in(name, &marked.replace(CURSOR, "")).ask(method, name, json!({ "position": position }))
    }

    /// Any request is answered only after the diagnostics of the text so far.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.call("houserules/noSuchMethod", Value::Null);
        self.published[&self.uri(name)].clone()
    }

    /// Each as the marked text and the first line of the message.
    pub fn marks(&mut self, name: &str) -> Vec<String> {
        let found = self.diagnostics(name);
        let show = |found: &Value| {
            format!(
                "{}: {}",
                text_in(&self.texts[name], &found["range"]),
                found["message"].as_str().unwrap().lines().next().unwrap()
            )
        };
        found.iter().map(show).collect()
    }

    pub fn labels(&mut self, marked: &str) -> Vec<String> {
        let items = self.ask_at("completion", MINE, marked);
        items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
    }

    /// The text after a completion has been accepted.
    #[track_caller]
    pub fn complete(&mut self, marked: &str, label: &str) -> String {
        let items = self.ask_at("completion", MINE, marked);
        let item = items.as_array().unwrap().iter().find(|item| item["label"] == label);
        with_edit(&self.texts[MINE], &item.unwrap_or_else(|| panic!("no `{label}` for {marked}"))["textEdit"])
    }

    pub fn hover(&mut self, marked: &str) -> String {
        self.ask_at("hover", MINE, marked)["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    /// The name of the file that it leads to, and the rest of the line from there.
    #[track_caller]
    pub fn definition(&mut self, marked: &str) -> String {
        let found = self.ask_at("definition", MINE, marked);
        assert!(found.is_object(), "no definition for {marked}");
        let path = path_of(&found["uri"]);
        let name = path.rsplit('/').next().unwrap();
        let text = self.texts.get(name).cloned().unwrap_or_else(|| std::fs::read_to_string(&path).unwrap());
        format!("{name}: {}", text[offset(&text, &found["range"]["start"])..].lines().next().unwrap())
    }
}
