//! Where the main window may go.

use tauri::Url;

/// One console: a port, and the secret folder that all of its paths start with.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Site {
    origin: String,
    folder: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Destination {
    Inside,
    /// For the user's browser or mail program.
    Outside,
    Refused,
}

impl Site {
    pub(super) fn of(url: &Url) -> Self {
        let folder = url.path_segments().and_then(|mut path| path.next()).map(Into::into);
        Self { origin: url.origin().ascii_serialization(), folder }
    }

    pub(super) fn judge(&self, url: &Url) -> Destination {
        let there = Self::of(url);
        match url.scheme() {
            "http" if there == *self => Destination::Inside,
            "http" | "https" | "mailto" if there.origin != self.origin => Destination::Outside,
            _ => Destination::Refused,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Destination::*, *};

    #[test]
    fn only_its_own_pages_are_inside_and_only_web_and_mail_links_go_out() {
        let site = Site::of(&"http://127.0.0.1:4000/f00/enter/c0de".parse().unwrap());
        for (url, destination) in [
            ("http://127.0.0.1:4000/f00/#/tasks", Inside),
            ("http://127.0.0.1:4000/f00/../other", Refused),
            ("http://127.0.0.1:4001/f00/", Outside),
            ("http://127.0.0.1:4000@example.org/f00/", Outside),
            ("https://example.org/", Outside),
            ("mailto:someone@example.org", Outside),
            ("blob:http://127.0.0.1:4000/f00/", Refused),
            ("tauri://localhost/signing.html", Refused),
            ("file:///etc/passwd", Refused),
            ("data:text/html,hello", Refused),
        ] {
            assert_eq!(site.judge(&url.parse().unwrap()), destination, "{url}");
        }
    }
}
