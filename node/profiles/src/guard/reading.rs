//! How the guarded programs read their arguments.

/// These run a program that stands somewhere among their arguments.
const RUNNERS: &str = "bun x, bundle exec, bunx, corepack, hatch run, npm exec, npx, pdm run, \
    pipenv run, pipx run, pnpm dlx, pnpm exec, pnpx, poetry run, python -m, uv run, uv tool run, \
    uvx, yarn dlx, yarn exec";
/// How many words into a runner's arguments its program is looked for.
const REACH: usize = 32;
/// The options before git's subcommand that take the next word. No other does.
const OF_GIT: [&str; 7] =
    ["-C", "-c", "--attr-source", "--config-env", "--git-dir", "--namespace", "--work-tree"];
/// Those of Maven's whose value could be taken for a goal.
const OF_MAVEN: [&str; 5] = ["-P", "-f", "-pl", "--file", "--projects"];
/// Commands, each with the options under which it leaves the guarded step out.
const HARMLESS: [(&str, &[&str]); 5] = [
    ("git am", &["--abort", "--quit", "--show-current-patch"]),
    ("git cherry-pick", &["--abort", "--quit", "--no-commit", "-n"]),
    ("git merge", &["--abort", "--quit", "--no-commit", "--ff-only", "--squash"]),
    ("git revert", &["--abort", "--quit", "--no-commit", "-n"]),
    ("goreleaser", &["--snapshot", "--skip=publish", "--help", "--version"]),
];

/// The words of `command`, and of each command that it might have a runner start.
pub(super) fn invocations(command: &str) -> Vec<Vec<String>> {
    let words = shlex::split(command)
        .unwrap_or_else(|| command.split_whitespace().map(String::from).collect());
    let from = |start: usize| {
        let name = usual_name(&words[start]).to_string();
        Vec::from_iter([name].into_iter().chain(words[start + 1..].iter().cloned()))
    };
    let Some(own) = (!words.is_empty()).then(|| from(0)) else { return Vec::new() };
    let own = Vec::from_iter(own.iter().map(String::as_str));
    let is_runner = RUNNERS.split(", ").any(|runner| runs(&own, runner));
    (0..words.len().min(if is_runner { REACH } else { 1 })).map(from).collect()
}

/// A program's name without a version, as in `pnpm@11` or `python3.14`.
fn usual_name(word: &str) -> &str {
    match word.split('@').next().unwrap_or(word) {
        "mvnw" => "mvn",
        name if name.starts_with("python") => "python",
        name => name,
    }
}

/// Whether `words` are `guarded`, with nothing but options and their values between its words.
pub(super) fn runs(words: &[&str], guarded: &str) -> bool {
    let (mut words, mut wanted) = (words.iter().copied(), guarded.split(' '));
    let program = words.next();
    if program != wanted.next() {
        return false;
    }
    let (mut next, mut may_be_value) = (wanted.next(), false);
    let mut is_known = program == Some("git");
    while let Some(word) = words.next() {
        let is_option = word.starts_with(['-', '+']);
        if (is_known && OF_GIT.contains(&word))
            || (program == Some("mvn") && OF_MAVEN.contains(&word))
        {
            words.next();
        } else if next == Some(word) {
            (next, is_known) = (wanted.next(), false);
        } else if !is_option && !may_be_value {
            break;
        }
        may_be_value = !is_known && word.starts_with('-') && !word.contains('=');
    }
    next.is_none()
}

pub(super) fn is_harmless(words: &[&str]) -> bool {
    HARMLESS.iter().any(|(command, options)| {
        runs(words, command) && words.iter().any(|word| options.contains(word))
    })
}

/// The ways to publish that are no fixed row of subcommands.
pub(super) fn publishes(words: &[&str]) -> bool {
    match words {
        ["mvn", ..] => words.array_windows().any(|&[before, goal]| {
            let is_value = OF_MAVEN.contains(&before);
            !is_value && (goal.split(':').next() == Some("deploy") || goal == "release:perform")
        }),
        ["docker", rest @ ..] => {
            let builds = ["docker build", "docker buildx", "docker compose build"];
            let pushes = |word: &&str| {
                let word = word.trim_start_matches("--output=");
                let signs = ["--push", "--push=true", "push=true", "type=registry"];
                // A cache in a registry is named in the same way, but by its `ref`.
                !word.contains("ref=") && word.split(',').any(|part| signs.contains(&part))
            };
            builds.iter().any(|build| runs(words, build)) && rest.iter().any(pushes)
        }
        ["yarn", "workspace", _, rest @ ..] => {
            matches!(rest, ["publish", ..] | ["npm", "publish", ..])
        }
        ["yarn", "workspaces", rest @ ..] => {
            rest.array_windows().any(|it| *it == ["npm", "publish"])
        }
        _ => false,
    }
}

/// GoReleaser releases when it is given no subcommand. Its name alone is more often something's
/// argument, as in `command -v goreleaser`.
pub(super) fn releases(words: &[&str]) -> bool {
    let ["goreleaser", first, rest @ ..] = words else { return false };
    let others = ["build", "changelog", "check", "healthcheck", "help", "init", "jsonschema"];
    (first.starts_with("--") || ["-f", "-p"].contains(first))
        && !rest.iter().any(|word| others.contains(word))
}
