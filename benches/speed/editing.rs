//! How soon `houserules lsp` answers while `eggy`, the largest game, is edited.

#[path = "../../tests/cli/lsp/wire.rs"]
mod wire;

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wire::Wire;

const EDITS: u32 = 40;
/// Between two keys. The server is still checking scenarios when the next one comes.
const PAUSE: Duration = Duration::from_millis(50);

pub fn latency() {
    println!("lsp: ms from an edit to its diagnostics, and to the completions; the median and the worst of {EDITS}");
    let read = |path: &str| std::fs::read_to_string(path).expect("the benchmark runs in the repository");
    let files = ["rules/eggy.toml", "rules/parts/eggy/conduct.toml"].map(|path| (path, read(path)));
    for (path, text) in files.into_iter().chain([("a-variant-of-eggy.toml", "extends = 'eggy'".to_owned())]) {
        let uri = format!("file://{}/{path}", env!("CARGO_MANIFEST_DIR"));
        let mut server = Wire::start();
        server.send(Some(0), "initialize", json!({ "capabilities": {} }));
        let document = json!({ "uri": uri, "version": 0, "languageId": "toml", "text": text });
        server.send(None, "textDocument/didOpen", json!({ "textDocument": document }));
        wait_for(&server, |message| message["params"]["version"] == 0);

        let (mut diagnostics, mut completions) = (Vec::new(), Vec::new());
        for version in 1..=EDITS {
            // Every other text is right, which takes longer, because more is checked then.
            let is_wrong = version % 2 == 1;
            let edited = format!(
                "{text}\n[rules.edited]\non = 'setup'\nsay = '{{players[1].{}}}'",
                if is_wrong { "saet" } else { "seat" }
            );
            let document = json!({ "uri": uri, "version": version });
            let change = json!({ "textDocument": document, "contentChanges": [{ "text": edited }] });
            let start = Instant::now();
            server.send(None, "textDocument/didChange", change);
            let published = wait_for(&server, |message| message["params"]["version"] == version);
            diagnostics.push(start.elapsed());
            assert_eq!(published["params"]["diagnostics"].as_array().map(Vec::len), Some(is_wrong.into()));

            let position = json!({ "line": edited.lines().count() - 1, "character": "say = '{players[1].".len() });
            let start = Instant::now();
            server.send(
                Some(version),
                "textDocument/completion",
                json!({ "textDocument": document, "position": position }),
            );
            let offered = wait_for(&server, |message| message["id"] == version);
            completions.push(start.elapsed());
            assert!(offered["result"].as_array().is_some_and(|items| items.iter().any(|item| item["label"] == "seat")));
            std::thread::sleep(PAUSE);
        }
        println!("  {path:<30} diagnostics {}   completions {}", spread(diagnostics), spread(completions));
    }
}

fn wait_for(server: &Wire, is_awaited: impl Fn(&Value) -> bool) -> Value {
    std::iter::repeat_with(|| server.receive()).find(is_awaited).expect("the messages never run out")
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    format!("{:5.1} {:5.1}", times[times.len() / 2].as_secs_f64() * 1e3, times[times.len() - 1].as_secs_f64() * 1e3)
}
