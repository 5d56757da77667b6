//! The commands that an agent can be refused. A guard stops a mistake: it reads the command line, so
//! a script or an alias gets past it.

mod reading;

use serde::Deserialize;

use self::reading::{invocations, is_harmless, publishes, releases, runs};

/// Something that an agent can be refused.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(variant_identifier, rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Guard {
    /// Making a commit.
    Commit,
    /// Sending commits to a remote.
    Push,
    /// Sending a package or an image to a registry.
    Publish,
    /// Making or changing a release on a forge.
    Release,
}

impl Guard {
    /// Each is a program and its subcommands.
    pub(crate) fn commands(self) -> impl Iterator<Item = &'static str> {
        let commands = match self {
            Self::Commit => {
                "git commit, git commit-tree, git cherry-pick, git revert, git am, git merge, \
                 jj commit"
            }
            Self::Push => "git push, git send-pack, git subtree push, jj git push, gh pr merge",
            Self::Publish => {
                "npm publish, npm unpublish, pnpm publish, yarn publish, yarn npm publish, \
                 bun publish, deno publish, cargo publish, cargo yank, twine upload, uv publish, \
                 poetry publish, gem push, docker push, docker image push, docker manifest push, \
                 docker compose push, podman push, podman image push, podman manifest push, \
                 dotnet nuget push, mvn deploy"
            }
            Self::Release => {
                "gh release create, gh release new, gh release upload, gh release edit, \
                 gh release delete, gh release delete-asset, \
                 glab release create, glab release upload, glab release delete, goreleaser release"
            }
        };
        commands.split(", ")
    }

    /// What the agent is told.
    pub fn refusal(self) -> String {
        format!("The user's `{self}` guard refuses this command. Leave that step to the user.")
    }

    /// Whether it refuses one simple command, whose first word is the program's bare name.
    pub fn refuses(self, command: &str) -> bool {
        invocations(command).iter().any(|words| {
            let words = Vec::from_iter(words.iter().map(String::as_str));
            let is_guarded = self.commands().any(|guarded| runs(&words, guarded))
                || (self == Self::Publish && publishes(&words))
                || (self == Self::Release && releases(&words));
            is_guarded && !is_harmless(&words)
        })
    }
}
