//! What `agents guard` answers to the hook before a shell command.

use agents_harness::world;
use serde_json::json;

#[test]
fn a_guard_refuses_its_commands_however_they_are_written() {
    let world = world!();
    let laptop = world.machine("laptop");
    let status = |input: String| {
        laptop.feed(&["guard", "push", "publish", "release"], input.as_bytes()).status.code()
    };
    let refused = [
        "git push",
        "cd x && /usr/bin/git -C .. -c a=b push origin",
        "A=1 env sh -c 'git push'",
        "echo $(cargo +stable publish)",
        "pnpm --filter kiln publish",
        "gh --repo a/b release create v1",
    ];
    let allowed = [
        "git commit -m push",
        "git log --grep push",
        "git stash push",
        "echo git push",
        "gh release list",
    ];
    for (commands, expected) in [(&refused[..], 2), (&allowed, 0)] {
        for command in commands {
            let input = json!({ "tool_input": { "command": command } });
            assert_eq!(status(input.to_string()), Some(expected), "{command}");
        }
    }
    let cut = json!({ "toolInput": { "command": "true" }, "toolInputTruncated": true });
    assert_eq!((status(cut.to_string()), status("{".into())), (Some(2), Some(2)));
}
