//! The commands that an agent can be refused. A guard stops a mistake: it reads the command line, so
//! a script or an alias gets past it.

use serde::Deserialize;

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
                "git commit, git commit-tree, git cherry-pick, git revert, git am, jj commit"
            }
            Self::Push => "git push, git send-pack, git subtree push, jj git push, gh pr merge",
            Self::Publish => {
                "npm publish, npm unpublish, pnpm publish, yarn publish, yarn npm publish, \
                 bun publish, deno publish, cargo publish, cargo yank, twine upload, uv publish, \
                 poetry publish, gem push, docker push, podman push, dotnet nuget push, mvn deploy"
            }
            Self::Release => {
                "gh release create, gh release upload, gh release edit, gh release delete, \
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
        self.commands().any(|guarded| runs(command, guarded))
    }
}

/// Whether `command` is `guarded`, with nothing but options and their values between its words.
fn runs(command: &str, guarded: &str) -> bool {
    let (mut words, mut wanted) = (command.split_whitespace(), guarded.split(' '));
    if words.next() != wanted.next() {
        return false;
    }
    let (mut next, mut follows_option) = (wanted.next(), false);
    for word in words {
        let is_option = word.starts_with(['-', '+']);
        if next == Some(word) {
            next = wanted.next();
        } else if !is_option && !follows_option {
            break;
        }
        follows_option = is_option && !word.contains('=');
    }
    next.is_none()
}
