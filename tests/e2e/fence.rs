//! What a job can reach. Every server is the test's own, on loopback, and no name server is asked.

use std::{io::Read, net::TcpListener};

use agents_harness::{
    Agent, Machine, Model, Repo, Site, Turn, Vendor, World, eventually, field, world,
};

/// `get ARGS...` prints one line: the page, or `refused`.
const GET: &str = r#"get() { curl --silent --fail "$@" || printf refused; echo; }"#;

/// A machine on which `names` lead to loopback, and no other name resolves.
fn resolving(world: &World, name: &str, names: &str) -> Machine {
    let mut machine = world.machine(name);
    let hosts = world.file("hosts", format!("127.0.0.1 localhost {names}\n"));
    let switch = world.file("nsswitch.conf", "hosts: files\n");
    let words = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", &hosts, "/etc/hosts"];
    let words = words.into_iter().chain(["--ro-bind", &switch, "/etc/nsswitch.conf"]);
    machine.wrapper = words.map(Into::into).collect();
    machine
}

/// Runs a script, and returns what it printed apart from what the node said about it.
fn run(machine: &Machine, repo: Option<&Repo>, options: &[&str], script: &str) -> (String, String) {
    let options = [&["--approve"], options].concat();
    let script = format!("{GET}; {{ {script}\n}} | sed 's/^/>/'");
    let id = machine.propose(machine, repo, &options, &script);
    machine.await_job(&id, "done");
    let logs = machine.ok(&["job", "logs", &id]);
    let printed: Vec<_> = logs.lines().filter_map(|line| line.strip_prefix('>')).collect();
    (printed.join(" "), logs)
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn a_job_reaches_what_is_listed_and_nothing_else() {
    let world = world!();
    let laptop = resolving(&world, "laptop", "named.test unlisted.test a.wild.test banned.test");
    let (site, other, repo) = (Site::saying("site"), Site::saying("other"), world.repo("project"));
    let (port, url, other_url) = (site.port, site.url(), other.url());
    laptop.enable(None);
    laptop.configure(&format!(
        "[jobs]\ndomains = ['named.test:{port}', '*.wild.test:{port}', 'banned.test:{port}', 'localhost:{port}']\n\
         [review]\nask_for = '0s'\ndeny = ['Network(domain:banned.test)']"
    ));
    let listed = format!(
        "get -H 'Host: unlisted.test' named.test:{port}; get --proxytunnel named.test:{port}; get {url}"
    );
    assert_eq!(run(&laptop, None, &[], &listed).0, "site site site");
    let heard = site.heard();
    assert!(!heard.contains("unlisted") && !heard.to_lowercase().contains("proxy-"), "{heard}");

    let unlisted = format!(
        "get unlisted.test:{port}; get --proxytunnel unlisted.test:{port}; get named.test:{}
         get a.wild.test:{port}; get banned.test:{port}; get {other_url}; get --noproxy '' {other_url}
         get -H \"Long: $(printf %070000d 0)\" named.test:{port}",
        other.port
    );
    let (printed, logs) = run(&laptop, None, &[], &unlisted);
    assert_eq!(printed, ["refused"; 8].join(" "));
    assert!(
        logs.contains("refused Network unlisted.test") && logs.contains("not public"),
        "{logs}"
    );
    assert_eq!(run(&laptop, None, &["--no-network"], &listed).0, "refused refused refused");
    assert_eq!((site.heard(), other.heard()), (heard, String::new()));

    let to_other = format!("get {other_url}");
    let signed = format!("--allow-domain=127.0.0.1:{}", other.port);
    assert_eq!(run(&laptop, None, &[&signed], &to_other).0, "other");
    assert_eq!(run(&laptop, None, &["--open-network"], &to_other).0, "other");

    // A repository gets to read from a registry that it names, and its list only narrows.
    repo.write(".npmrc", format!("registry={other_url}"));
    let methods =
        format!("{to_other}; get -X PUT {other_url}; get --noproxy '' --proxytunnel {other_url}");
    assert_eq!(run(&laptop, Some(&repo), &[], &methods).0, "other refused refused");
    let policy = format!("[jobs]\ndomains = ['localhost:{port}', 'unlisted.test:{port}']");
    world.file("project/.agents/policy.toml", policy);
    let script = format!("{listed}; get unlisted.test:{port}; {to_other}");
    assert_eq!(run(&laptop, Some(&repo), &[], &script).0, "refused refused site refused refused");

    world.file("project/.agents/policy.toml", "[jobs]\ndomains = ['https://named.test']");
    let id = laptop.propose(&laptop, Some(&repo), &["--approve"], "true");
    laptop.fails(&["job", "wait", &id], "is not a domain");
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn connections_that_wait_together_share_one_question_and_the_jobs_own_servers_need_none() {
    let world = world!();
    let (laptop, site) = (world.machine("laptop"), Site::saying("site"));
    laptop.enable(None);
    let script = format!(
        r#"{GET}
        node -e 'http.createServer((_, reply) => reply.end("own")).listen({port}, "127.0.0.1")' &
        get --retry 60 --retry-delay 1 --retry-connrefused {url}
        for _ in 1 2 3; do curl --verbose --silent --noproxy '' {url} >>pages 2>>sent & all="$all $!"; done
        until [ "$(grep -c '> GET' sent)" = 3 ]; do sleep 0.05; done; echo sent
        wait $all; cat pages"#,
        port = site.port,
        url = site.url(),
    );
    let id = laptop.propose(&laptop, None, &["--approve"], &script);
    let logs = || laptop.ok(&["job", "logs", &id]);
    eventually("it asks", || {
        Some(logs()).filter(|it| it.contains("sent\n") && it.contains("waiting"))
    });
    assert!(logs().starts_with("own\n") && site.heard().is_empty(), "{}", logs());
    laptop.ok(&["job", "allow", &id, "--yes"]);
    laptop.await_job(&id, "done");
    assert!(logs().ends_with("sitesitesite"), "{}", logs());
    assert_eq!(logs().matches("waiting").count(), 1);
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn the_fence_goes_through_the_daemons_own_proxy_and_keeps_its_password() {
    let world = world!();
    let mut laptop = resolving(&world, "laptop", "direct.test");
    let (proxy, site) = (Site::saying("proxied"), Site::saying("direct"));
    let address = format!("http://me:secret@127.0.0.1:{}", proxy.port);
    laptop.env.extend(["http_proxy", "HTTPS_PROXY"].map(|name| (name.into(), address.clone())));
    laptop.env.insert("no_proxy".into(), "direct.test".into());
    laptop.enable(None);
    let direct = format!("direct.test:{}", site.port);
    laptop.configure(&format!("[jobs]\ndomains = ['*.wild.test', '{direct}']"));
    let script = format!(
        "get a.wild.test; get --proxytunnel b.wild.test:443; get {direct}; env | grep -c secret"
    );
    assert_eq!(run(&laptop, None, &[], &script).0, "proxied proxied direct 0");
    let heard = proxy.heard();
    assert!(heard.contains("GET http://a.wild.test") && heard.contains("CONNECT b.wild.test:443"));
    assert_eq!(heard.matches("Basic bWU6c2VjcmV0").count(), 2, "{heard}");
}

/// No port of the sandbox leads to `model.test`, so only an agent that uses the proxy gets there.
#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn each_vendor_reaches_its_model_through_the_proxy_and_its_key_is_in_no_command_line() {
    let world = world!();
    let laptop = resolving(&world, "laptop", "model.test");
    laptop.enable(None);
    let config = std::fs::read(laptop.home.join("config.toml")).unwrap();
    for vendor in [Vendor::Claude, Vendor::Codex, Vendor::Gemini, Vendor::Grok] {
        let key = format!("key-{}", rand::random::<u64>());
        let start = |model: &Model| {
            std::fs::write(laptop.home.join("config.toml"), &config).unwrap();
            Agent::for_jobs(&laptop, vendor, model);
            let settings = std::fs::read_to_string(laptop.home.join("config.toml")).unwrap();
            std::fs::write(laptop.home.join("config.toml"), settings.replace("dummy", &key))
                .unwrap();
            let provider = format!("--provider={vendor}");
            let propose =
                ["job", "propose", "--node=laptop", "--no-network", "--approve", &provider, "Hi"];
            field(&laptop.json(&propose), "id")
        };
        let mut model = Model::playing([
            Turn::Run("printenv https_proxy | tr h H".into()),
            Turn::Say("Hello."),
        ]);
        model.url = model.url.replace("127.0.0.1", "model.test");
        assert_eq!(laptop.await_job(&start(&model), "done")["answer"], "Hello.");
        assert!(model.heard().contains("Http://127.0.0.1:"), "{vendor}'s commands find the proxy");

        // A real model is behind TLS, for which a client reads another variable and sends CONNECT.
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        model.url = format!("https://model.test:{}", listener.local_addr().unwrap().port());
        let id = start(&model);
        let (mut stream, _) = eventually(&format!("{vendor} connects"), || listener.accept().ok());
        let mut record = [0];
        stream.read_exact(&mut record).unwrap();
        assert_eq!(record, [22], "a TLS handshake");
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        let mut lines = processes.filter_map(|it| std::fs::read(it.path().join("cmdline")).ok());
        assert!(!lines.any(|line| String::from_utf8_lossy(&line).contains(&key)));
        laptop.ok(&["job", "cancel", &id]);
    }
}

#[test]
#[ignore = "needs bubblewrap and Node.js"]
fn a_job_with_too_many_connections_is_told_and_gets_more_once_it_closes_some() {
    let world = world!();
    let (mut laptop, site) = (world.machine("laptop"), Site::saying("site"));
    laptop.wrapper = vec!["prlimit".into(), "--nofile=1024:4096".into()];
    laptop.enable(None);
    let script = format!(
        r#"node -e 'let closed = 0
            for (let n = 0; n < 520; n++) net.connect(process.env.http_proxy.split(":")[2], "127.0.0.1")
                .on("error", () => {{}}).on("close", () => ++closed == 8 && process.exit()).resume()'
        get --retry 60 --retry-delay 1 --retry-all-errors {}"#,
        site.url()
    );
    let allowed = format!("--allow-domain=127.0.0.1:{}", site.port);
    let (printed, logs) = run(&laptop, None, &[&allowed], &script);
    assert!(printed == "site" && logs.contains("512 connections"), "{logs}");
}
