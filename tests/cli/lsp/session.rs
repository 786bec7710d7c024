//! The life of a session, which nothing that an editor sends may cut short.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::editor::{Editor, MINE, editor, path_of, position_after};
use super::wire::Wire;
use crate::harness::{assert_has, folder, read};

#[test]
fn the_exit_status_says_whether_shutdown_came_first() {
    let mut orderly = editor();
    assert_eq!(orderly.request("shutdown", Value::Null), Value::Null);
    assert_eq!(orderly.call("textDocument/hover", Value::Null)["error"]["code"], -32600);
    orderly.wire.send(None, "exit", Value::Null);
    assert_eq!(orderly.wire.hang_up(), Some(0));

    let mut abrupt = Wire::start();
    abrupt.send(Some(1), "shutdown", Value::Null);
    assert_eq!(abrupt.receive()["error"]["code"], -32002);
    abrupt.send(None, "exit", Value::Null);
    assert_eq!(abrupt.hang_up(), Some(1));
}

#[test]
fn a_bad_message_gets_an_error_and_the_server_goes_on() {
    let mut editor = editor();
    let bodies: [(&[u8], i32); 6] = [
        (b"{ not json", -32700),
        (b"\"\xff\"", -32700),
        (b"", -32700),
        (b"[1, 2]", -32600),
        (br#"{"id": 1.5, "method": "shutdown"}"#, -32600),
        (br#"{"id": "a", "method": "textDocument/hover", "params": 5}"#, -32602),
    ];
    for (body, code) in bodies {
        editor.wire.write_framed(body);
        assert_eq!(editor.receive()["error"]["code"], code);
    }
    for header in [
        "Content-Length: many\r\n\r\n{}",
        "content-length: 99999999999999999\r\n\r\n",
        "noise\n\nContent-Length: 3\r\n\r\n{\"id\": 7}",
    ] {
        editor.wire.write(header.as_bytes());
        assert!(editor.receive()["error"].is_object());
    }
    editor.wire.send(None, "textDocument/didOpen", json!({ "textDocument": 5 }));
    assert_eq!(editor.receive()["method"], "window/logMessage");
    assert_eq!(editor.call("no/such", Value::Null)["error"]["code"], -32601);
    assert_eq!(editor.ask("hover", "closed.toml", json!({ "position": position_after("") })), Value::Null);
    assert_eq!(editor.type_in(MINE, "extends = 'pig'").marks(MINE), [""; 0]);
}

#[test]
fn a_message_may_have_16_mib_and_a_text_1_mib() {
    let mut editor = editor();
    for (length, code) in [(16 << 20, -32601), ((16 << 20) + 1, -32600)] {
        let mut body = br#"{"id": "big", "method": "no/such"}"#.to_vec();
        body.resize(length, b' ');
        editor.wire.write_framed(&body);
        assert_eq!(editor.receive()["error"]["code"], code);
    }
    let mut text = "extends = 'pig' #".to_owned();
    text += &"-".repeat((1 << 20) - text.len());
    assert_eq!(editor.type_in(MINE, &text).marks(MINE), [""; 0]);
    assert_has(&editor.type_in(MINE, &(text + "-")).marks(MINE)[0], "larger than the limit of 1 MiB");
}

#[test]
fn edits_of_a_range_and_texts_in_no_file_are_taken_too() {
    let mut editor = editor();
    let document =
        json!({ "uri": "untitled:1", "version": 1, "languageId": "toml", "text": "# 😀\r\nextends = 'pug'" });
    editor.wire.send(None, "textDocument/didOpen", json!({ "textDocument": document }));
    assert_has(&editor.receive().to_string(), "did you mean `pig`?");
    let range = json!({ "start": { "line": 1, "character": 12 }, "end": { "line": 1, "character": 999 } });
    editor.wire.send(
        None,
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": "ig'" }] }),
    );
    assert_eq!(editor.receive()["params"]["diagnostics"], json!([]));
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn every_request_is_answered_while_a_game_is_typed() {
    let text = read("rules/library/pig.toml").replace("# ", "# 猪😀") + "x = \"\\u4e2d\\\\\"\n";
    let mut editor = editor();
    let mut offers = 0;
    for (cut, _) in text.char_indices().step_by(7) {
        let (typed, position) = (&text[..cut], json!({ "position": position_after(&text[..cut]) }));
        // With the rest of the file missing, and with only the rest of the line missing.
        for text in [typed.to_owned(), format!("{typed}{}", text[cut..].trim_start_matches(|c| c != '\n'))] {
            editor.type_in(MINE, &text);
            offers += usize::from(editor.ask("completion", MINE, position.clone()) != json!([]));
            for method in ["hover", "definition", "documentSymbol", "semanticTokens/full"] {
                editor.ask(method, MINE, position.clone());
            }
        }
    }
    assert!(offers > 100, "only {offers} places had completions");
}

#[test]
fn every_form_of_a_files_uri_finds_its_parent() {
    let mut editor = Editor::in_folder(folder().file("my [é]/parent.toml", "extends = 'pig'"));
    let root = editor.folder.path("").display().to_string();
    for start in ["file:", "file://", "file://localhost", "FILE://LocalHost"] {
        for name in ["my%20%5B%C3%A9%5D", "my%20[é]", "my [%c3%a9]"] {
            let uri = format!("{start}{root}{name}/mine.toml");
            let document = json!({ "uri": uri, "version": 1, "languageId": "toml", "text": "extends = 'parent.toml'" });
            editor.wire.send(None, "textDocument/didOpen", json!({ "textDocument": document }));
            assert_eq!(editor.receive()["params"], json!({ "uri": uri, "version": 1, "diagnostics": [] }));
        }
    }
}

#[test]
fn an_editor_that_can_watch_files_is_asked_to_and_is_heeded() {
    let mut editor = editor();
    editor.wire.send(Some(0), "shutdown", Value::Null);
    assert_eq!(editor.receive()["id"], 0, "an editor that cannot watch is not asked");

    editor.wire = Wire::start();
    let can_watch = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    editor.request("initialize", json!({ "capabilities": can_watch }));
    editor.wire.send(None, "initialized", json!({}));
    let request = editor.receive();
    assert_eq!(request["method"], "client/registerCapability");
    let watcher = &request["params"]["registrations"][0];
    assert_eq!(watcher["registerOptions"]["watchers"], json!([{ "globPattern": "**/*.toml" }]));
    editor.wire.write_framed(json!({ "jsonrpc": "2.0", "id": request["id"], "result": null }).to_string().as_bytes());

    assert_eq!(editor.type_in(MINE, "extends = 'parent.toml'").marks(MINE).len(), 1);
    std::fs::write(editor.folder.path("parent.toml"), "extends = 'pig'").unwrap();
    let changes = json!({ "changes": [{ "uri": editor.uri("parent.toml"), "type": 1 }] });
    editor.wire.send(None, watcher["method"].as_str().unwrap(), changes);
    assert_eq!(editor.marks(MINE), [""; 0]);
}

#[test]
fn the_copies_of_bundled_files_are_gone_when_shutdown_is_answered() {
    let mut editor = editor();
    let copy = PathBuf::from(path_of(&editor.ask_at("definition", MINE, "extends = 'p‸ig'")["uri"]));
    assert!(copy.is_file());
    editor.request("shutdown", Value::Null);
    assert!(!copy.ancestors().find(|folder| folder.ends_with("rules")).unwrap().parent().unwrap().exists());
}
