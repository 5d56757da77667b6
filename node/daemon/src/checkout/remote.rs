//! One spelling for all the addresses of a remote repository. `git help fetch` lists their forms.

/// `github.com/owner/repo`, without credentials. A path on this machine names no remote.
pub(super) fn normalise(url: &str) -> Option<String> {
    let url = url.trim().to_lowercase();
    let (has_scheme, address) = match url.split_once("://") {
        Some((scheme, _)) if scheme.ends_with("file") => return None,
        Some((_, address)) => (true, address),
        // The address of a remote helper is its own affair, and may be a command line.
        None if url.contains("::") && !url.contains('[') => return None,
        None => (false, url.as_str()),
    };
    if address.starts_with(['/', '.', '~']) {
        return None;
    }
    // From the last `@`, since passwords get pasted with their `/` and `@` unescaped.
    let address = address.rsplit('@').next()?.split(['?', '#']).next()?;
    let (host, rest) = match address.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once(']')?,
        None => address.split_at(address.find([':', '/'])?),
    };
    let path = if has_scheme { rest.split_once('/')?.1 } else { rest.strip_prefix(':')? };
    let path = path.trim_end_matches('/');
    let segments = path.strip_suffix(".git").unwrap_or(path).split('/');
    let path =
        segments.filter(|segment| !["", "~"].contains(segment)).collect::<Vec<_>>().join("/");
    // The big hosts answer ssh on port 443 under a name of its own.
    let host =
        ["ssh.", "altssh.", "www."].iter().find_map(|p| host.strip_prefix(p)).unwrap_or(host);
    let remote = format!("{host}/{path}");
    (!host.is_empty() && !path.is_empty() && !remote.contains(char::is_control)).then_some(remote)
}

#[cfg(test)]
mod tests {
    use super::normalise;

    #[test]
    fn every_spelling_gives_the_same_remote() {
        for url in [
            "git@github.com:owner/repo.git",
            "github.com:/Owner/Repo",
            "ssh://git@github.com/owner/repo.git/",
            "ssh://git@ssh.github.com:443/owner/repo",
            "git+ssh://git@github.com:22/owner/repo",
            "git://github.com/owner/repo/.git",
            "HTTPS://GitHub.com:443/owner/repo/",
            "https://me:secret@github.com/owner/repo.git",
            "https://me:se/cr@et@github.com/owner/repo.git",
            "https://github.com/owner/repo.git?token=secret",
        ] {
            assert_eq!(normalise(url).as_deref(), Some("github.com/owner/repo"), "{url}");
        }
        for url in ["ssh://git@[2001:db8::1]:22/repo", "git@[2001:db8::1]:repo.git"] {
            assert_eq!(normalise(url).as_deref(), Some("2001:db8::1/repo"), "{url}");
        }
    }

    #[test]
    fn a_local_path_is_no_remote() {
        for url in [
            "",
            "repo",
            "/srv/repo.git",
            "../repo",
            "old/a:b",
            "/home/me@work/a:b",
            "file:///srv/repo",
            "file://localhost/srv/repo",
            "ext::ssh -i key host %S repo",
            "https://github.com/",
        ] {
            assert_eq!(normalise(url), None, "{url}");
        }
    }
}
