//! Which notes are about which files.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use roaring::{MultiOps, RoaringBitmap};

use crate::{Reader, record::Kind, view::Facet};

impl Reader<'_> {
    /// The notes with a glob that matches one of `files`, or a folder that it is in.
    pub(super) fn about(&self, files: &[String]) -> RoaringBitmap {
        let facets = self.view.shelf(Kind::Knowledge).facets_from(Facet::Path(String::new()));
        let globs = facets.map_while(|(facet, notes)| match facet {
            Facet::Path(glob) if !files.is_empty() => Some((glob, notes)),
            _ => None,
        });
        globs.filter(|(glob, _)| matches(glob, files)).map(|(_, notes)| notes).union()
    }
}

/// Each glob is compiled by itself, so that one which cannot be spoils no other.
pub(super) fn matcher(glob: &str) -> Option<GlobSet> {
    let is_anchored = glob.trim_end_matches('/').contains('/');
    // As in a `.gitignore`, a glob without a slash matches at any depth.
    let pattern = format!("{}{}", if is_anchored { "" } else { "**/" }, bare(glob));
    let compiled = GlobBuilder::new(&pattern).literal_separator(true).build().ok()?;
    GlobSet::new([compiled]).ok().filter(|_| !bare(glob).is_empty())
}

fn matches(glob: &str, files: &[String]) -> bool {
    // Compiling is slow, and the start of most globs rules them out.
    let start = bare(glob).split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
    let mut paths = files.iter().flat_map(|file| Path::new(file).ancestors());
    files.iter().any(|file| file.contains(start.trim_end_matches('/')))
        && matcher(glob).is_some_and(|matcher| paths.any(|path| matcher.is_match(path)))
}

fn bare(glob: &str) -> &str {
    glob.trim_start_matches("./").trim_matches('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_as_in_a_gitignore() {
        for (glob, file, expected) in [
            ("*.rs", "src/net/wire.rs", true),
            ("src/*.rs", "src/net/wire.rs", false),
            ("src/**/*.{rs,ts}", "src/wire.ts", true),
            ("net/", "src/net/wire.rs", true),
            ("/net", "src/net/wire.rs", false),
            ("./src/net", "src/net/wire.rs", true),
            ("src/net", "src/network.rs", false),
            ("src/net", "old/src/net/wire.rs", false),
        ] {
            assert_eq!(matches(glob, &[file.into()]), expected, "{glob} on {file}");
        }
    }

    #[test]
    fn what_cannot_match_is_no_glob() {
        let too_deep = "{a,".repeat(300) + &"}".repeat(300);
        for glob in ["src/[", "/", "./", &too_deep] {
            assert!(matcher(glob).is_none(), "{glob}");
        }
    }
}
