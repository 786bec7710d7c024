//! The life of a session, which nothing that an editor sends may cut short.

use serde_json::{Value, json};

use super::editor::{MINE, editor, position_after};
use super::wire::Wire;
use crate::harness::{assert_has, read};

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
