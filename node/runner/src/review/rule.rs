//! One rule in Claude Code's permission syntax: `Tool` or `Tool(specifier)`.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use super::{
    call::{self, Call, Family, Ground, NETWORK, Subject},
    shell,
};

#[derive(Debug)]
pub(super) struct Rule {
    pub(super) text: String,
    tool: String,
    specifier: Specifier,
}

#[derive(Debug)]
enum Specifier {
    Any,
    Words(String),
    File(Anchor, GlobMatcher),
    Host(String, Option<u16>),
    /// `name:value`, for any argument but the main one.
    Argument(String, String),
}

#[derive(Debug)]
enum Anchor {
    Root,
    Home,
    Clone,
}

/// The job is refused, since the rule may have been meant to stop something.
#[derive(Debug, thiserror::Error)]
#[error("the review rule `{rule}` cannot be used: {why}")]
pub struct BadRule {
    pub(super) rule: String,
    pub(super) why: String,
}

impl Rule {
    pub(super) fn parse(text: &str) -> Result<Self, BadRule> {
        let parts = || -> Result<_, String> {
            let (tool, inner) = match text.trim().split_once('(') {
                Some((tool, rest)) => (tool, rest.strip_suffix(')').ok_or("it must end in `)`")?),
                None => (text.trim(), "*"),
            };
            let is_name = |c: char| c.is_ascii_alphanumeric() || "_-.*".contains(c);
            if tool.is_empty() || !tool.chars().all(is_name) {
                return Err("write it as `Tool` or `Tool(specifier)`".into());
            }
            if let Some(name) = Family::respell(tool) {
                return Err(format!("the tool is called `{name}`"));
            }
            Ok((tool.to_owned(), Specifier::parse(tool, inner.trim())?))
        };
        let (tool, specifier) = parts().map_err(|why| BadRule { rule: text.into(), why })?;
        Ok(Self { text: text.trim().into(), tool, specifier })
    }

    /// One argument says nothing of the others, so such a rule can only restrict.
    pub(super) fn can_vouch(&self) -> bool {
        !matches!(self.specifier, Specifier::Argument(..))
    }

    /// Whether the call may be what the rule names. This is the test for holding something back.
    pub(super) fn touches(&self, call: &Call<'_>, ground: &Ground) -> bool {
        // One agent writes a file where another edits it.
        let both_edit = call.family == Some(Family::Edit) && Family::of(&self.tool) == call.family;
        (self.names(call) || both_edit)
            && match (&self.specifier, &call.subject) {
                (Specifier::Argument(name, pattern), _) => match &call.input[name] {
                    Value::Null => false,
                    Value::String(text) => wildcard(pattern, text),
                    other => wildcard(pattern, &other.to_string()),
                },
                // Some agents do not say what they list, and a listing shows only names.
                (Specifier::File(..), None) if call.tool == "Glob" => false,
                (_, None) => true,
                (Specifier::Words(pattern), Some(Subject::Words(line))) if call.acts() => {
                    shell::any_command(line, |command| words_match(pattern, command))
                }
                (Specifier::File(anchor, glob), Some(Subject::File(paths))) => {
                    paths.iter().any(|path| anchor.holds(glob, path, ground))
                }
                (Specifier::Host(pattern, only), Some(Subject::Host(host, port))) => {
                    let address = call.input["address"].as_str().and_then(call::host);
                    address.iter().chain([host]).any(|it| host_matches(pattern, it))
                        && (only.is_none() || only == port)
                }
                _ => self.covers(call, ground),
            }
    }

    /// Whether all of the call is what the rule names. This is the test for letting something pass.
    pub(super) fn covers(&self, call: &Call<'_>, ground: &Ground) -> bool {
        self.names(call)
            && match (&self.specifier, &call.subject) {
                (Specifier::Any, _) => true,
                (Specifier::Words(pattern), Some(Subject::Words(line))) => {
                    words_match(pattern, line)
                        && !(pattern.contains('*') && shell::has_syntax(line))
                }
                (Specifier::File(anchor, glob), Some(Subject::File(paths))) => {
                    paths.iter().all(|path| anchor.holds(glob, path, ground))
                }
                (Specifier::Host(pattern, only), Some(Subject::Host(host, port))) => {
                    // Anyone with a subdomain can point it into the owner's own network.
                    let is_private = !call.input["address"].is_null();
                    host_matches(pattern, host)
                        && (only.is_none() || only == port)
                        && !(is_private && pattern.contains('*'))
                }
                _ => false,
            }
    }

    fn names(&self, call: &Call<'_>) -> bool {
        let is_of_server = self.tool.starts_with("mcp__")
            && call.tool.strip_prefix(&self.tool).is_some_and(|rest| rest.starts_with("__"));
        let is_of_family = Family::is_led_by(&self.tool)
            && Family::of(&self.tool) == call.family
            && (call.tool != NETWORK || matches!(self.specifier, Specifier::Host(..)));
        wildcard(&self.tool, call.tool) || is_of_server || is_of_family
    }
}

impl Specifier {
    fn parse(tool: &str, inner: &str) -> Result<Self, String> {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let argument = inner.split_once(':').filter(|(name, _)| !name.is_empty() && is_name(name));
        let argument = argument.map(|(name, value)| (name, value.trim()));
        match (Family::of(tool), argument) {
            _ if inner == "*" => Ok(Self::Any),
            _ if inner.is_empty() => Err("its brackets are empty".into()),
            (Some(Family::Host), Some(("domain", host))) => Self::host(host),
            (Some(Family::Host), _) => Err(format!("write it as `{tool}(domain:example.org)`")),
            (_, Some(("command" | "file_path" | "path" | "notebook_path", value)))
                if value != "*" && Family::of(tool).is_some() =>
            {
                Err(format!("write it as `{tool}({value})`"))
            }
            (Some(Family::Read | Family::Edit), _) => Self::file(inner),
            (
                Some(Family::Command),
                Some((name @ ("run_in_background" | "dangerouslyDisableSandbox"), value)),
            )
            | (None | Some(Family::Helper), Some((name, value))) => {
                Ok(Self::Argument(name.into(), value.into()))
            }
            (None, None) => Err(format!("`{tool}` takes no specifier but `argument:value`")),
            _ => Ok(Self::Words(match inner.strip_suffix(":*") {
                Some(prefix) => format!("{} *", prefix.trim_end()),
                None => inner.into(),
            })),
        }
    }

    fn host(text: &str) -> Result<Self, String> {
        let with_port =
            text.rsplit_once(':').and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
        let (host, port) = with_port.unwrap_or((text, None));
        let host = call::host(host).ok_or("give a host's name, with no scheme and no path")?;
        Ok(Self::Host(host, port))
    }

    /// As in `.gitignore`, a name without a slash is found at any depth.
    fn file(text: &str) -> Result<Self, String> {
        if text.starts_with('!') || text.split('/').any(|part| part == "..") {
            return Err("a path can have neither `!` nor `..`".into());
        }
        let starts = [
            ("//", Anchor::Root),
            ("~/", Anchor::Home),
            ("/", Anchor::Clone),
            ("./", Anchor::Clone),
        ];
        let anchored = starts
            .into_iter()
            .find_map(|(start, anchor)| Some((anchor, format!("/{}", text.strip_prefix(start)?))));
        let (anchor, pattern) = anchored.unwrap_or_else(|| {
            let depth = if text.trim_end_matches('/').contains('/') { "" } else { "/**" };
            (Anchor::Clone, format!("{depth}/{text}"))
        });
        // A folder covers what is in it anyway, and a search names the folder itself.
        let pattern = pattern.trim_end_matches('/').trim_end_matches("/**").trim_start_matches('/');
        let glob = GlobBuilder::new(pattern).literal_separator(true).build();
        Ok(Self::File(anchor, glob.map_err(|error| error.kind().to_string())?.compile_matcher()))
    }
}

impl Anchor {
    fn holds(&self, glob: &GlobMatcher, path: &Path, ground: &Ground) -> bool {
        let bases = match self {
            Self::Root => &[PathBuf::from("/")][..],
            Self::Home => &ground.homes,
            Self::Clone => std::slice::from_ref(&ground.clone),
        };
        let mut within = bases.iter().filter_map(|base| path.strip_prefix(base).ok());
        within.any(|path| path.ancestors().any(|it| glob.is_match(it)))
    }
}

/// `ls *` also matches a bare `ls`.
fn words_match(pattern: &str, words: &str) -> bool {
    wildcard(pattern, words) || pattern.strip_suffix(" *") == Some(words)
}

/// A leading `*.` stands for subdomains of any depth. Any other star stays within its label, so that
/// `example.*` does not match `example.attacker.org`.
fn host_matches(pattern: &str, host: &str) -> bool {
    let (wanted, labels) = (pattern.rsplit('.'), host.rsplit('.'));
    let (least, count) = (wanted.clone().count(), labels.clone().count());
    let is_open = pattern == "*" || pattern.starts_with("*.");
    (count == least || (is_open && count > least))
        && wanted.zip(labels).all(|(pattern, label)| wildcard(pattern, label))
}

/// A star stands for any text, and nothing else is special.
fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.is_some_and(|between| {
        let mut parts = middle.split('*');
        parts.try_fold(between, |text, part| Some(text.split_once(part)?.1)).is_some()
    })
}
