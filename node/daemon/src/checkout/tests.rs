use std::{fs, os::unix::fs::symlink};

use agents_runner::repository::Git;
use tempfile::TempDir;

use super::*;

/// A folder for repositories, and one cache that sees all that happens in it.
struct Desk {
    root: TempDir,
    checkouts: Checkouts,
}

impl Desk {
    fn new() -> Self {
        Self { root: TempDir::new().unwrap(), checkouts: Checkouts::default() }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.root.path().canonicalize().unwrap().join(path)
    }

    fn git(&self, dir: &str, command: &str) -> String {
        fs::create_dir_all(self.path(dir)).unwrap();
        let line = format!(
            "-c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false \
             -c protocol.file.allow=always {command}"
        );
        let output = std::process::Command::new("git")
            .args(line.split_whitespace())
            .current_dir(self.path(dir))
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn commit(&self, dir: &str, message: &str) -> Option<String> {
        self.git(dir, &format!("commit --allow-empty -m {message}"));
        Some(self.git(dir, "rev-parse HEAD"))
    }

    /// A new repository, and its first commit.
    fn start(&self, dir: &str, message: &str) -> Option<String> {
        self.git(dir, "init -b main");
        self.commit(dir, message)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    fn find(&self, dir: &str) -> Option<Found> {
        self.checkouts.find(&self.path(dir)).unwrap()
    }

    fn clues(&self, dir: &str) -> Clues {
        self.find(dir).unwrap().clues
    }
}

#[test]
fn clones_work_trees_and_branches_share_their_first_commit() {
    let desk = Desk::new();
    let first_commit = desk.start("shop", "first");
    desk.commit("shop", "second");
    desk.git("", "clone shop copy");
    desk.git("shop", "worktree add ../linked");
    desk.git("linked", "checkout --orphan pages");
    desk.commit("linked", "unrelated");
    desk.git("shop", "merge --allow-unrelated-histories --no-edit pages");
    desk.write("shop/src/deep/file", "");
    symlink(desk.path("shop/src"), desk.path("shortcut")).unwrap();

    let shop = Clues { first_commit, name: "shop".into(), ..Clues::default() };
    for dir in ["shop", "shop/src/deep", "shortcut", "linked"] {
        assert_eq!(desk.clues(dir), shop, "{dir}");
    }
    assert_eq!(desk.clues("copy"), Clues { name: "copy".into(), ..shop });
    assert_eq!(desk.find("shortcut").unwrap().top, desk.path("shop"));
    assert_eq!(desk.find("linked").unwrap().top, desk.path("linked"));
}

#[test]
fn a_shallow_clone_has_no_first_commit_until_it_is_deepened() {
    let desk = Desk::new();
    let first = desk.start("shop", "first");
    desk.commit("shop", "second");
    desk.git("", "clone --no-local --depth 1 shop shallow");
    assert!(desk.find("shallow").is_none());
    desk.git("shallow", "fetch --unshallow");
    assert_eq!(desk.clues("shallow").first_commit, first);
}

#[test]
fn a_first_commit_is_noticed_and_so_is_its_replacement() {
    let desk = Desk::new();
    assert!(desk.find("").is_none());
    desk.git("shop", "init -b topic/start");
    assert!(desk.find("shop").is_none());
    let first = desk.commit("shop", "first");
    assert_eq!(desk.clues("shop").first_commit, first);

    let amended = desk.commit("shop", "amended --amend");
    assert_eq!(desk.clues("shop").first_commit, amended);
    desk.commit("shop", "second");
    assert_eq!(desk.clues("shop").first_commit, amended);

    fs::remove_dir_all(desk.path("shop")).unwrap();
    let anew = desk.start("shop", "anew");
    assert_eq!(desk.clues("shop").first_commit, anew);
}

#[test]
fn the_remote_is_origin_or_else_the_first() {
    let desk = Desk::new();
    desk.git("folder", "init");
    desk.git("folder", "remote add backup /srv/backup.git");
    assert!(desk.find("folder").is_none());

    desk.git("folder", "remote add upstream https://me:secret@example.org/Them/Shop.git");
    desk.git("folder", "remote add another https://example.org/another/shop.git");
    let remote = Some("example.org/them/shop".into());
    assert_eq!(desk.clues("folder"), Clues { remote, name: "shop".into(), ..Clues::default() });

    desk.git("folder", "config url.git@example.org:.insteadOf ex:");
    desk.git("folder", "remote add origin ex:me/fork");
    assert_eq!(desk.clues("folder").remote.unwrap(), "example.org/me/fork");
}

#[test]
fn the_setting_comes_from_git_or_else_the_nearest_file() {
    let desk = Desk::new();
    desk.write("notes/.agents/project", "\u{feff}My notes \r\nsecond line\r\n");
    desk.write("notes/2027/.agents/project", "\n");
    let found = desk.find("notes/2027").unwrap();
    assert_eq!((found.top, found.clues.setting.unwrap()), (desk.path("notes"), "My notes".into()));

    desk.start("shop", "first");
    desk.write("shop/.agents/project", "outer");
    desk.write("shop/web/.agents/project", "inner");
    assert_eq!(desk.clues("shop").setting.unwrap(), "outer");
    assert_eq!(desk.clues("shop/web").setting.unwrap(), "inner");

    desk.write("included", "[agents]\nproject = chosen");
    desk.git("shop", "config include.path ../../included");
    assert_eq!(desk.clues("shop/web").setting.unwrap(), "chosen");
    desk.write("included", "[agents]\nproject = chosen again");
    assert_eq!(desk.clues("shop/web").setting.unwrap(), "chosen again");
}

#[test]
fn a_setting_that_is_no_name_is_refused() {
    let desk = Desk::new();
    for content in [&b"\xff\xfes\0h\0o\0p\0"[..], b"\x1b[2Jshop", &[b'x'; 5000]] {
        desk.write(".agents/project", content);
        let failure = desk.checkouts.find(&desk.path("")).err().unwrap();
        assert!(failure.message.ends_with("does not start with a project's name"));
    }
}

#[test]
fn a_repository_that_git_refuses_has_only_its_setting_file() {
    let desk = Desk::new();
    let first = desk.start("shop", "first");
    let settings = fs::read(desk.path("shop/.git/config")).unwrap();
    desk.write("shop/.git/config", "[core]\nrepositoryformatversion = 99");
    assert!(Git::looking_at(&desk.path("shop")).run(&["status"]).is_err());
    assert!(desk.find("shop").is_none());

    desk.write("shop/.agents/project", "named");
    let named = Clues { setting: Some("named".into()), name: "shop".into(), ..Clues::default() };
    assert_eq!(desk.clues("shop"), named);
    desk.write("shop/.git/config", settings);
    assert_eq!(desk.clues("shop").first_commit, first);
}

#[test]
fn manifests_give_languages_and_checks() {
    let desk = Desk::new();
    desk.start("shop", "first");
    desk.write("shop/package.json", "{}");
    assert_eq!(desk.clues("shop").checks, ["npm test"]);
    for file in ["Cargo.toml", "tsconfig.json", "pnpm-lock.yaml"] {
        desk.write(&format!("shop/{file}"), "");
    }
    assert_eq!(desk.clues("shop").languages, ["rust", "typescript"]);
    assert_eq!(desk.clues("shop").checks, ["cargo test", "pnpm test"]);
}

#[test]
fn everyday_work_does_not_make_git_run_again() {
    let desk = Desk::new();
    desk.start("shop", "first");
    let asked = desk.checkouts.repository(&desk.path("shop"));
    desk.write("shop/file", "");
    desk.git("shop", "add file");
    desk.git("shop", "status");
    assert!(Arc::ptr_eq(&asked, &desk.checkouts.repository(&desk.path("shop"))));
}

#[test]
fn the_repository_that_was_asked_about_longest_ago_is_forgotten() {
    let desk = Desk::new();
    let tops = (0..=REMEMBERED).map(|number| desk.path(&number.to_string()));
    tops.for_each(|top| _ = desk.checkouts.repository(&top));
    let remembered = desk.checkouts.0.lock();
    assert_eq!((remembered.len(), &remembered[0].top), (REMEMBERED, &desk.path("1")));
}
