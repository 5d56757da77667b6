use serde_json::json;

use super::*;

fn knowing(values: &[&str]) -> Secrets {
    let secrets = Secrets::default();
    secrets.add(values);
    secrets
}

#[test]
fn a_stream_is_masked_alike_wherever_it_is_cut() {
    let secrets = knowing(&["abab", "babc", "pw", "pw-long", "é\nx"]);
    let printed = "1 abababc 2 pwpw 3 pw-long 4 pw-lo 5 é\nx é\r\nx 6 aba".as_bytes();
    let expected =
        "1 [secret] 2 [secret][secret] 3 [secret] 4 [secret]-lo 5 [secret] [secret] 6 aba";
    for first in 0..=printed.len() {
        for size in [1, 2, 3, printed.len()] {
            let (mut sieve, (head, tail)) = (secrets.sieve(), printed.split_at(first));
            let pieces = [head].into_iter().chain(tail.chunks(size));
            let mut shown: Vec<_> = pieces.flat_map(|piece| sieve.pass(piece)).collect();
            shown.extend(sieve.finish());
            assert_eq!(shown.as_bstr(), expected, "cut at {first}, then every {size}");
        }
    }
}

#[test]
fn only_what_may_start_a_secret_is_held_back() {
    let mut sieve = knowing(&["hunter2"]).sieve();
    assert_eq!(sieve.pass(b"ready\n"), b"ready\n");
    assert_eq!(sieve.pass(b"a hunt"), b"a ");
    assert_eq!(sieve.pass(b"ing dog"), b"hunting dog");
}

#[test]
fn the_lines_of_a_long_secret_are_masked_one_by_one_too() {
    let secrets = knowing(&["{\n  first-line-of-it\n  second-line-of-it\n}"]);
    assert_eq!(secrets.mask_text("2:  first-line-of-it\n4:}"), "2:  [secret]\n4:}");
}

#[test]
fn a_session_file_stays_json_and_keeps_its_other_lines() {
    let secrets = knowing(&["12", "say \"hi\"\n"]);
    let call = json!({ "command": "say \"hi\"" }).to_string();
    let line = json!({ "arguments": call, "pin": 12, "tokens": 3120 });
    let file = format!("{{ \"kept\": 1 }}\n{line}\n{{\"torn\": \"12");
    let masked =
        json!({ "arguments": r#"{"command":"[secret]"}"#, "pin": "[secret]", "tokens": 3120 });
    assert_eq!(
        secrets.mask_json_file(file.as_bytes()).as_bstr(),
        format!("{{ \"kept\": 1 }}\n{masked}\n{{\"torn\": \"[secret]")
    );
}

#[test]
fn other_languages_json_is_masked_too() {
    let secrets = knowing(&["a&<>/é😀\""]);
    for written in [
        r#"a\u0026\u003c\u003e/é😀\""#,
        r#"a&<>/\u00e9\ud83d\ude00\""#,
        r#"a&<>\/\u00e9\ud83d\ude00\""#,
        r#"a&<>\/é😀\""#,
    ] {
        assert_eq!(secrets.mask_text(written), "[secret]");
        assert_eq!(secrets.mask_text(&json!(written).to_string()), r#""[secret]""#);
    }
}

#[test]
fn a_session_file_is_masked_however_it_escapes() {
    let masked = knowing(&["abc"]).mask_json_file(b"[ \"\\n\" ]\n[\"\\u0061bc\"]\n");
    assert_eq!(masked.as_bstr(), "[ \"\\n\" ]\n[\"[secret]\"]\n");
}
