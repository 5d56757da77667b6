//! A git repository.

use std::path::{Path, PathBuf};

/// A work tree.
pub struct Repo(PathBuf);

impl Repo {
    pub(crate) fn init(dir: PathBuf) -> Self {
        std::fs::create_dir_all(&dir).unwrap();
        let repo = Self(dir);
        repo.git(&["init", "--initial-branch=main"]);
        repo.write("README.md", "A project.\n");
        repo.commit("Start");
        repo
    }

    /// Its folder, as an argument.
    pub fn path(&self) -> &str {
        self.0.to_str().unwrap()
    }

    /// Writes a file.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.0.join(name), content).unwrap();
    }

    /// Commits everything.
    pub fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message", message]);
    }

    /// The output of a git command that must succeed, without its last line break.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let mut git = crate::machine::wrapped(&[], Path::new("git"));
        let output = git
            .current_dir(&self.0)
            .args(["-c", "user.name=test", "-c", "user.email=test@agents.invalid"])
            .args(args)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "git {args:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }
}
