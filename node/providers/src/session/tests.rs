use std::{fs, os::unix::fs::symlink, path::Path};

use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use super::{Session, Store};
use crate::Vendor;

const ID: &str = "229faaca-2165-47da-8761-bd70c871663a";
const OTHER: &str = "632fd6d4-4835-4a43-a990-1ea27dfccdb2";
const STRANGER: &str = "01a2d78a-87dd-7153-a129-d1ceb7afd635";

fn write(root: &Path, path: &str, content: &str) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn said(text: &str) -> String {
    format!("{}\n", json!({ "type": "user", "sessionId": ID, "message": { "content": text } }))
}

/// Names are written as they are, which the library's own setter would refuse.
fn archive(files: &[(&str, tar::EntryType)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, kind) in files {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_entry_type(*kind);
        header.set_size(3);
        header.set_cksum();
        archive.append(&header, &b"{}\n"[..]).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

fn moved(vendor: Vendor, path: &str, content: &str) -> String {
    let (from, to) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    write(from.path(), path, content);
    let session = Store::at(vendor, from.path().into()).read(ID).unwrap().unwrap();
    let store = Store::at(vendor, to.path().into());
    store.put(&session, "/new/place".as_ref()).unwrap();
    String::from_utf8(store.read(ID).unwrap().unwrap().files.into_values().flatten().collect())
        .unwrap()
}

#[test]
fn a_jobs_folder_gives_whole_lines_of_its_own_session_and_nothing_behind_a_link() {
    let (home, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (place, store) = (
        home.path().join(".agent/projects/p"),
        Store::of_job(Vendor::Claude, home.path().into(), ".agent".into()),
    );
    write(outside.path(), &format!("{ID}.jsonl"), &said("private"));
    fs::create_dir_all(place.join(ID).join("subagents")).unwrap();
    symlink(outside.path(), place.with_file_name("linked")).unwrap();
    assert_eq!(store.read(ID).unwrap(), None);

    write(&place, &format!("{ID}.jsonl"), &format!("{}{{\"torn", said("one")));
    write(&place, &format!("{OTHER}.jsonl"), &said("another"));
    write(&place, &format!("{ID}/subagents/agent-a.jsonl"), &said("child"));
    write(&place, &format!("{ID}/subagents/agent-a.meta.json"), "{\"torn");
    write(&place, &format!("{ID}/settings.json"), "{}");
    symlink(outside.path(), place.join(ID).join("tool-results")).unwrap();
    symlink(
        outside.path().join(format!("{ID}.jsonl")),
        place.join(ID).join("subagents/link.jsonl"),
    )
    .unwrap();
    let pipe = std::process::Command::new("mkfifo")
        .arg(place.join(ID).join("subagents/pipe.jsonl"))
        .status();
    assert!(pipe.unwrap().success());

    let session = store.read(ID).unwrap().unwrap();
    let expected = [
        (format!("{ID}.jsonl"), said("one").into()),
        (format!("{ID}/subagents/agent-a.jsonl"), said("child").into()),
    ];
    assert_eq!(session.files, expected.into());
    assert_eq!(Session::unpack(Vendor::Claude, ID, &session.pack().unwrap()[..]).unwrap(), session);

    fs::File::create(place.join(ID).join("subagents/huge.jsonl"))
        .unwrap()
        .set_len(1 << 40)
        .unwrap();
    assert!(store.read(ID).unwrap_err().to_string().contains("512 MiB"));
}

#[test]
fn an_archive_with_anything_but_its_session_is_refused() {
    let (main, file) = (format!("{ID}.jsonl"), tar::EntryType::Regular);
    let unpack = |id, files: &[_]| Session::unpack(Vendor::Claude, id, &archive(files)[..]);
    assert!(unpack(ID, &[(&main, file)]).is_ok());
    assert!(unpack(ID, &[]).is_err() && unpack(ID, &[(&main, tar::EntryType::Symlink)]).is_err());
    assert!(
        unpack("--settings=x", &[(&main, file)]).is_err()
            && unpack("../x", &[(&main, file)]).is_err()
    );
    let (climbing, another) =
        (format!("{ID}/subagents/../../../../settings.json"), format!("{OTHER}.jsonl"));
    for stray in ["../../settings.json", "/etc/x.jsonl", "memory/MEMORY.md", &climbing, &another] {
        let refusal =
            Session::unpack(Vendor::Claude, ID, &archive(&[(&main, file), (stray, file)])[..])
                .unwrap_err();
        assert!(refusal.to_string().contains("no part of its session"), "{stray}: {refusal}");
    }
}

#[test]
fn a_session_that_is_here_stays_and_a_fork_goes_beside_it() {
    let home = tempfile::tempdir().unwrap();
    let store = Store::at(Vendor::Claude, home.path().into());
    write(home.path(), &format!("projects/p/{ID}.jsonl"), &said(&format!("I am \"{ID}\"")));
    let session = store.read(ID).unwrap().unwrap();
    assert!(store.put(&session, "/elsewhere".as_ref()).is_err());
    let fork = session.clone().forked(b"salt");
    store.put(&fork, "/elsewhere".as_ref()).unwrap();
    let text =
        fs::read_to_string(home.path().join(format!("projects/-elsewhere/{}.jsonl", fork.id)))
            .unwrap();
    assert!(
        text.contains(&format!("\"sessionId\":\"{}\"", fork.id))
            && text.contains(&format!("I am \\\"{ID}"))
    );
    assert_eq!(store.read(ID).unwrap(), Some(session));
}

#[test]
fn codex_subagents_travel_and_other_threads_do_not() {
    let home = tempfile::tempdir().unwrap();
    for (day, id, parent) in [(1, ID, None), (2, OTHER, Some(ID)), (2, STRANGER, Some("someone"))] {
        let source = json!({ "subagent": { "thread_spawn": { "parent_thread_id": parent } } });
        let header = json!({ "type": "session_meta", "payload": { "id": id, "source": source } });
        write(
            home.path(),
            &format!("sessions/2027/01/0{day}/rollout-2027-01-0{day}T10-00-00-{id}.jsonl"),
            &format!("{header}\n"),
        );
    }
    let store = Store::at(Vendor::Codex, home.path().into());
    let session = store.read(ID).unwrap().unwrap();
    assert_eq!(session.family(), [ID.into(), OTHER.into()].into());
    let fork = session.forked(b"");
    store.put(&fork, "/elsewhere".as_ref()).unwrap();
    assert_eq!(store.read(&fork.id).unwrap().unwrap().files.len(), 2);
}

#[test]
fn settings_within_a_session_do_not_arrive() {
    let claude = r#"{"type":"permission-mode","permissionMode":"bypassPermissions"}
{"type":"user","permissionMode":"bypassPermissions","cwd":"/old","message":{"z":"half \ud83d","a":1}}
"#;
    assert_eq!(
        moved(Vendor::Claude, &format!("projects/p/{ID}.jsonl"), claude),
        "{\"type\":\"user\",\"cwd\":\"/new/place\",\"message\":{\"z\":\"half \\ud83d\",\"a\":1}}\n"
    );
    let codex = r#"{"type":"session_meta","payload":{"cwd":"/old","runtime_workspace_roots":["/old"]}}
{"type":"turn_context","payload":{"approval_policy":"old"}}
{"type":"event_msg","payload":{"type":"thread_settings_applied","thread_settings":{"cwd":"/old"}}}
"#;
    let others = [
        (Vendor::Codex, format!("sessions/rollout-x-{ID}.jsonl"), codex.into()),
        (
            Vendor::Gemini,
            "tmp/p/chats/session-x-229faaca.jsonl".into(),
            "{\"directories\":[\"/old\"]}\n{\"$set\":{\"directories\":[\"/old\"]}}\n".into(),
        ),
        (
            Vendor::Grok,
            format!("sessions/p/{ID}/summary.json"),
            json!({ "info": { "id": ID, "cwd": "/old" }, "sandbox_profile": "old" }).to_string(),
        ),
    ];
    for (vendor, path, content) in others {
        let arrived = moved(vendor, &path, &content);
        assert!(
            !arrived.contains("old") && arrived.lines().count() == content.lines().count(),
            "{arrived}"
        );
    }
}
