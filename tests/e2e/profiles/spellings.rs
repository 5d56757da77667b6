//! The ordinary ways to write a guarded command, and the commands that only look like one.

use agents_harness::world;
use serde_json::json;

const REFUSED: &str = r#"git -C "my repo" push
A=1 /usr/bin/git -C my\ repo push
sh -c 'cd x; env git -C "my repo" push'
git -c user.name="A B" commit -m x
git -c alias.x='a; b' push
MSG="a; b" git push
git --no-pager subtree -P lib push
git merge x
git merge -m "not --abort" x
git cherry-pick --continue
git revert x; git revert --abort
mvn clean deploy
./mvnw -q clean deploy:deploy-file
docker image push x
docker buildx build --push .
docker buildx build -o type=image,push=true .
python -m twine upload
python3.14 -m twine upload dist/*
uv run twine upload
npx pnpm publish
npx -y pnpm@11 publish
yarn workspace a npm publish
yarn workspaces foreach -A npm publish
gh release new v1
goreleaser --clean"#;

const ALLOWED: &str = r#"git --no-pager grep push
git -C push status
git cherry-pick --abort
git cherry-pick --abort; git status
git merge --ff-only x
git merge-base a b
mvn clean && echo deploy
mvn -pl deploy test
docker buildx build --cache-from type=registry,ref=x .
docker run x --push
uv run pytest upload
yarn workspace publish test
goreleaser --snapshot --clean
goreleaser --verbose check
command -v goreleaser"#;

#[test]
fn guards_know_their_commands_from_those_that_resemble_them() {
    let world = world!();
    let laptop = world.machine("laptop");
    for (commands, expected) in [(REFUSED, 2), (ALLOWED, 0)] {
        let is_misjudged = |command: &&str| {
            let input = json!({ "tool_input": { "command": command } }).to_string();
            let guard = ["guard", "commit", "push", "publish", "release"];
            laptop.feed(&guard, input.as_bytes()).status.code() != Some(expected)
        };
        let misjudged = Vec::from_iter(commands.lines().filter(is_misjudged));
        assert!(misjudged.is_empty(), "should end with {expected}: {misjudged:#?}");
    }
}
