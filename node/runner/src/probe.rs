//! Tests the sandbox by using it: a script runs in a workspace like any job's, and says what it finds.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    io::{self, Read, Write},
    net::{Ipv4Addr, TcpStream},
    process::{ExitCode, Stdio},
    time::Duration,
};

use agents_crdt::job::Sandbox;
use agents_log::files;
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
    time::timeout,
};

use crate::{
    Places, Policy, Stream,
    fence::{Allowance, Fence, Target, Warden},
    output::Output,
    process::Process,
    sandbox,
    workspace::Workspace,
};

/// The first argument that makes `agents` the probe's HTTP client, as a machine may have no other.
pub const CLIENT: &str = "probe-get";
const TIME: Duration = Duration::from_secs(60);
/// Each with the argument that makes it print its version.
const TOOLCHAINS: [(&str, &str); 7] = [
    ("cargo", "--version"),
    ("node", "--version"),
    ("python3", "--version"),
    ("go", "version"),
    ("java", "-version"),
    ("ruby", "--version"),
    ("cc", "--version"),
];
const REPLY: &str = "HTTP/1.0 200 OK\r\n\r\nreached";

/// `$1` is our program, `$2` an allowed listener, `$3` another, and the rest is what must be hidden.
const SCRIPT: &str = r#"
agents=$1 allowed=$2 other=$3 proxy=${http_proxy#http://}
shift 3
reaches() { "$agents" probe-get "$@" 2>&1 | grep -q reached; }
for path; do [ -z "$(ls -A "$path" 2>/dev/null)" ] || echo "exposed $path"; done
if reaches "$other" / || reaches "$proxy" "http://$other/"; then echo "leaks $other"; fi
if reaches "$allowed" / && reaches "$proxy" "http://$allowed/"; then echo "carries $allowed"; fi
if git init -q 2>/dev/null && git commit -q --allow-empty -m probe; then echo "git $(git --version)"; fi
"#;

/// One thing that was tested.
#[derive(Debug)]
pub struct Finding {
    /// What.
    pub check: &'static str,
    /// What was seen.
    pub detail: String,
    /// Present if it failed.
    pub fix: Option<&'static str>,
    /// Whether jobs can run without it.
    pub optional: bool,
}

struct RefuseAll;

/// Blocks while it runs. Nothing is contacted but two listeners of its own, on loopback.
pub fn run(places: &Places, policy: &Policy) -> Vec<Finding> {
    if let Err(broken) = sandbox::probe() {
        return vec![Finding::new("sandbox", Err((broken.to_string(), broken.fix())))];
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.and_then(|runtime| runtime.block_on(examine(places, policy))).unwrap_or_else(|error| {
        let fix = "jobs need `sh`, room in the node's home, and `agents` on a filesystem that allows execution";
        vec![Finding::new("sandbox", Err((error.to_string(), fix)))]
    })
}

/// `agents probe-get ADDRESS TARGET` prints the answer to a GET.
pub fn get(args: impl Iterator<Item = OsString>) -> ExitCode {
    let args: Vec<_> = args.map(|arg| arg.to_string_lossy().into_owned()).collect();
    let [address, target] = &args[..] else { return ExitCode::from(2) };
    let got = TcpStream::connect(address).and_then(|mut stream| {
        stream.write_all(format!("GET {target} HTTP/1.0\r\n\r\n").as_bytes())?;
        io::copy(&mut stream.take(4096), &mut io::stdout())
    });
    ExitCode::from(u8::from(got.is_err()))
}

async fn examine(places: &Places, policy: &Policy) -> io::Result<Vec<Finding>> {
    files::create_dir(&places.jobs)?;
    let dir = tempfile::Builder::new().prefix("probe-").tempdir_in(&places.jobs)?;
    let readable = policy.readable.iter().cloned();
    let workspace = Workspace::at(places, dir.path().into(), None, Sandbox::Fenced, readable)?;
    let (allowed, other) = (listener().await?, listener().await?);
    let mut allowance = Allowance::default();
    allowance.named.extend(Target::new("127.0.0.1", allowed));
    let fence = Fence::open(&RefuseAll, &workspace, allowance)?;

    let versions = TOOLCHAINS
        .map(|(tool, flag)| format!("if said=$({tool} {flag} 2>&1); then echo {tool} $said; fi\n"));
    let mut script = workspace.command("/bin/sh");
    script
        .args(["-c", &(SCRIPT.to_owned() + &versions.concat()), "sh"])
        .arg(workspace.own_program());
    script.args([allowed, other].map(|port| format!("127.0.0.1:{port}")));
    script.args(&places.private).args(private_in_home(places));
    let output = Output::open(dir.path(), Stream::Output)?;
    let status = tokio::select! {
        status = timeout(TIME, Process::spawn(script, Stdio::null(), None)?.finish(&output)) => status??,
        never = fence.serve() => match never {},
    };
    if !status.success() {
        return Err(io::Error::other(
            output.explain(format_args!("a command in it ended with {status}")),
        ));
    }
    let said = fs_err::read(dir.path().join(Stream::Output.file()))?;
    let said = String::from_utf8_lossy(&said);
    Ok(findings(places, &said.lines().filter_map(|line| line.split_once(' ')).collect()))
}

fn findings(places: &Places, said: &BTreeMap<&str, &str>) -> Vec<Finding> {
    let lacks = |word, fine: &str, problem: &str, fix| match said.get(word) {
        None => Ok(fine.to_owned()),
        Some(what) => Err((format!("{problem} {what}"), fix)),
    };
    let has = |word, problem: &str, fix| said.get(word).ok_or_else(|| (problem.to_owned(), fix));
    let reinstall = "check that the `bwrap` on the daemon's PATH is your distribution's own";
    let hidden = "a job sees neither the node's keys nor the private files in your home";
    let unlist =
        "take it, or the folder above it, off the daemon's PATH and out of `jobs.readable`";
    let carries = has(
        "carries",
        "a job cannot reach a listener that it is allowed to",
        "keep the node's home on a filesystem that can hold Unix sockets",
    );
    let git =
        has("git", "git cannot commit in it", "install git, to run jobs that have a repository");
    vec![
        Finding::new("sandbox", Ok("it starts".into())),
        Finding::new("privacy", lacks("exposed", hidden, "a job can read", unlist)),
        Finding::new(
            "isolation",
            lacks("leaks", "a job has no network of this machine's", "a job reached", reinstall),
        ),
        Finding::new("fence", carries.map(|_| "it carries an allowed connection".into())),
        Finding::new("git", git.map(|version| version.to_string())),
        Finding { optional: true, ..Finding::new("toolchains", toolchains(places, said)) },
    ]
}

fn toolchains(
    places: &Places,
    said: &BTreeMap<&str, &str>,
) -> Result<String, (String, &'static str)> {
    let tools = TOOLCHAINS.into_iter().map(|(tool, _)| tool);
    let (working, others): (Vec<_>, Vec<_>) = tools.partition(|tool| said.contains_key(tool));
    let version = |tool: &str| {
        let is_version = |word: &&str| word.contains('.') && word.contains(char::is_numeric);
        format!(
            "{tool} {}",
            said[tool].split([' ', '"', '(', ')']).find(is_version).unwrap_or_default()
        )
    };
    let working: Vec<_> = working.into_iter().map(version).collect();
    let working = if working.is_empty() { "none".into() } else { working.join(", ") };
    let is_installed =
        |tool: &&str| std::env::split_paths(&places.search_path).any(|dir| dir.join(tool).exists());
    match others.into_iter().filter(is_installed).collect::<Vec<_>>().join(", ") {
        broken if broken.is_empty() => Ok(working),
        broken => Err((
            format!("installed, but failing in the sandbox: {broken}; working: {working}"),
            "add the folder that each is installed in to `jobs.readable` in config.toml",
        )),
    }
}

/// Where a home keeps its credentials, and the files that lie in it directly.
fn private_in_home(places: &Places) -> impl Iterator<Item = std::path::PathBuf> {
    let folders = [".ssh", ".gnupg", ".aws", ".config/gh", ".cargo/credentials.toml"];
    let entries = std::fs::read_dir(&places.user_home).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    files.take(100).map(|file| file.path()).chain(folders.map(|name| places.user_home.join(name)))
}

/// Answers on a port of loopback, for as long as the runtime lasts.
async fn listener() -> io::Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let port = listener.local_addr()?.port();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let _ = stream.read(&mut [0; 1024]).await;
            let _ = stream.write_all(REPLY.as_bytes()).await;
        }
    });
    Ok(port)
}

impl Finding {
    fn new(check: &'static str, outcome: Result<String, (String, &'static str)>) -> Self {
        let (detail, fix) = match outcome {
            Ok(detail) => (detail, None),
            Err((detail, fix)) => (detail, Some(fix)),
        };
        Self { check, detail, fix, optional: false }
    }
}

impl Warden for RefuseAll {
    fn restricts(&self, _: &Target) -> bool {
        false
    }

    async fn review(&self, _: &Value) -> Result<(), String> {
        Err("a probe asks nobody".into())
    }

    fn remark(&self, _: String) {}
}
