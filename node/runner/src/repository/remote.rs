//! The address that a job's machine may push to. `git help push` lists the forms.

use super::Checkout;

/// The transports that git has built in. Any other names a program.
pub(crate) const PROTOCOLS: &str = "https:http:ssh:git:file";

impl Checkout {
    /// Where `git push` would go from here, if that can be said without a secret or a command.
    pub(super) fn remote(&self) -> Option<String> {
        let branch = self.git.run(&["symbolic-ref", "--quiet", "HEAD"]).ok();
        let chosen = branch.and_then(|branch| {
            self.git.run(&["for-each-ref", "--format=%(push:remotename)", &branch]).ok()
        });
        let mut names = chosen.into_iter().chain(["origin".into()]);
        let url = names
            .find_map(|name| self.git.run(&["remote", "get-url", "--push", "--", &name]).ok())?;
        let is_relative =
            !url.split('/').next()?.contains(':') && !url.starts_with(['/', '~', '-']);
        match is_relative {
            true => clean(self.top.join(url).canonicalize().ok()?.to_str()?),
            false => clean(&url),
        }
    }
}

/// The address without its credentials, or nothing if it is not one to push to.
pub(crate) fn clean(url: &str) -> Option<String> {
    if url.contains(char::is_control) {
        return None;
    }
    if let Some(path) = url.strip_prefix("file://") {
        return (path.starts_with('/') && !path.contains('%')).then(|| path.into());
    }
    if url.starts_with('/') {
        return Some(url.into());
    }
    let (scheme, address) = url.split_once("://").unwrap_or(("", url));
    // From the last `@`, since passwords get pasted with their `/` and `@` unescaped.
    let (user, place) = address.rsplit_once('@').unwrap_or(("", address));
    let place = place.split(['?', '#']).next()?;
    let user = match (scheme, user.split(':').next()?) {
        ("https" | "http" | "git", _) | ("ssh" | "", "") => String::new(),
        ("ssh" | "", user) if is_word(user) => format!("{user}@"),
        _ => return None,
    };
    let (host, rest) = match place.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once(']')?,
        None => place.split_at(place.find([':', '/'])?),
    };
    let is_host = is_word(&host.replace(':', "")) && !place.contains(' ');
    match scheme {
        _ if !is_host || rest.starts_with("::") || rest.starts_with(":-") => None,
        "" => (rest.starts_with(':') && !url.split('[').next()?.contains("::"))
            .then(|| format!("{user}{place}")),
        _ => Some(format!("{scheme}://{user}{place}")),
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
}

#[cfg(test)]
mod tests {
    use super::clean;

    #[test]
    fn an_address_loses_its_credentials_and_nothing_else() {
        for (url, cleaned) in [
            ("git@example.org:owner/repo.git", "git@example.org:owner/repo.git"),
            ("example.org:Repo", "example.org:Repo"),
            ("git@[2001:db8::1]:repo", "git@[2001:db8::1]:repo"),
            ("ssh://git:secret@example.org:2222/repo", "ssh://git@example.org:2222/repo"),
            ("https://token@example.org/repo", "https://example.org/repo"),
            ("https://me:se/cr@et@example.org/repo", "https://example.org/repo"),
            ("https://example.org/repo?token=secret", "https://example.org/repo"),
            ("file:///srv/my repo.git", "/srv/my repo.git"),
        ] {
            assert_eq!(clean(url).as_deref(), Some(cleaned));
            assert_eq!(clean(cleaned).as_deref(), Some(cleaned));
        }
    }

    #[test]
    fn a_command_or_an_option_is_no_address() {
        for url in [
            "",
            "ext::sh -c true",
            "ext::me@example.org:repo",
            "fd::3",
            "helper://example.org/repo",
            "--receive-pack=true",
            "-oProxyCommand=true:repo",
            "ssh://-oProxyCommand=true/repo",
            "ssh://-x@example.org/repo",
            "example.org:-repo",
            "relative/repo",
            "https://example.org/a\nb",
        ] {
            assert_eq!(clean(url), None, "{url}");
        }
    }
}
