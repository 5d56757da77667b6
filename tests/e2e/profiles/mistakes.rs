//! A mistake in the config folder names its file, line and key, and nothing starts.

use agents_harness::world;

use super::{put, stand_in, write};

#[rustfmt::skip]
const MISTAKES: &[(&str, &[u8], &str)] = &[
    ("global/agents.toml", b"\n[servers.shop]\ncomand = 'x'", ":3: `servers.shop.comand`: unknown field"),
    ("global/agents.toml", b"[guards]\npush = 'yes'", ":2: `guards.push`: invalid type"),
    ("global/agents.toml", b"\n\nplugins = [", ":3: "),
    ("global/agents.toml", b"\xff\xfe[\0v\0", ":1: this is not UTF-8"),
    ("global/agents.toml", b"\nprofile = 'work'", ":2: `profile`: only a project"),
    ("global/agents.toml", b"[env]\nCODEX_HOME = 'x'", ":2: `env.CODEX_HOME`: "),
    ("global/agents.toml", b"\n[servers.shop]\nargs = []", ":2: `servers.shop`: it needs"),
    ("global/agents.toml", b"servers.agents.command = 'x'", ":1: `servers.agents`: another server"),
    ("global/agents.toml", b"secrets = ['K']\n[servers.a]\ncommand = 'x'\nargs = ['${vault:K}']", ":4: `servers.a.args`: other programs"),
    ("global/agents.toml", b"[servers.a]\ncommand = 'x'\nenv.K = '${vault:K}'", ":3: `servers.a.env.K`: `K` is not among"),
    ("global/agents.toml", b"[servers.a]\ncommand = 'x'\ndeny = ['drop_*']", ":3: `servers.a.deny`: `drop_*` is not the exact"),
    ("global/agents.toml", b"[[hooks]]\nevent = 'Stop'\ncommand = '{{ lost }}'", ":3: `hooks.0.command`: undefined"),
    ("global/instructions.md", b"One\r\nTwo {{ lost }}", ":2: `lost`: undefined"),
    ("global/instructions.md", b"{% include '../config.toml' %}", ":1: "),
    ("global/instructions.md", b"{% for a in range(9999) %}{% for b in range(9999) %}.{% endfor %}{% endfor %}", ":1: "),
    ("global/skills/a/SKILL.md", b"---\nname: a\ndescription: Use: often\n---\n", ":3: `description`: the front matter"),
    ("global/skills/a/SKILL.md", b"---\nname: a\n", ":1: no `---` ends"),
    ("global/skills/a/SKILL.md", b"---\nname: a\nextends: b\n---\nText", ":3: `extends`: there is no skill `b`"),
    ("global/skills/a/SKILL.md", b"\n\n---\ndescription: Use: often\n---\n", ":4: `description`: the front matter"),
    ("global/settings/claude-code.json", b"{}", ": expected one of claude.json"),
    ("global/commands/git/push.md", b"Push", ": expected commands/NAME.md"),
    ("global/settings/claude.json", b"{\n\"model\": ,}", ":2: "),
    ("global/settings/claude.json", b"{\"permissions\": {\n\"deny\": \"Bash\"}}", ":2: `permissions.deny`: "),
    ("global/settings/codex.json", b"{\n\"notify\": [null]}", ":2: these become TOML"),
    ("projects/kiln/settings/codex.json", b"{\"features.hooks\": false}", ":1: `features.hooks`: write"),
    ("projects/kiln/agents.toml", b"secrets = ['K']", ":1: `secrets`: a project"),
    ("projects/kiln/agents.toml", b"guards.push = false", ":1: `guards.push`: a project"),
];

#[test]
fn each_mistake_is_located() {
    let world = world!();
    for (number, (file, content, rest)) in MISTAKES.iter().enumerate() {
        let machine = world.machine(&format!("machine-{number}"));
        stand_in(&machine);
        write(&machine, "projects/kiln/instructions.md", "Fire");
        write(&machine, file, content);
        machine.fails(&["check"], &format!("{file}{rest}"));
        machine.fails(&["launch", "claude", "--project=kiln"], &format!("{file}{rest}"));
    }
}

#[test]
fn skills_cannot_extend_in_a_circle_or_link_to_other_files() {
    let world = world!();
    let laptop = world.machine("laptop");
    write(&laptop, "global/skills/a/SKILL.md", "---\nextends: b\n---\nA");
    write(&laptop, "global/skills/b/SKILL.md", "---\nextends: a\n---\nB");
    laptop.fails(&["check"], "circle");
    write(&laptop, "global/skills/b/SKILL.md", "B");
    laptop.ok(&["check"]);

    let private = laptop.user_home.join("diary");
    put(&private, "Private");
    std::os::unix::fs::symlink(private, laptop.home.join("global/skills/b/notes")).unwrap();
    laptop.fails(&["check"], "global/skills/b/notes: this link leads out");
}
